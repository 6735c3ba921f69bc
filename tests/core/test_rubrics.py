import json
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge import Case, Criterion, InputError, Rubric, Run
from judge.common.shipped import shipped
from judge.common.validation import validated
from judge.core.verdict import Grade
from judge.judging.weights import weigh
from judge.loading.handwritten import MAX_FILE_BYTES, parse_yaml
from judge.loading.rubric_file import built_in_rubrics

ROOT = Path(__file__).parent.parent.parent
SAMPLE = ROOT / "tests" / "samples" / "rubric-v1.yaml"
BUILT_IN = list(built_in_rubrics())


def load(text, name="mine.yaml"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Rubric.load(name)


def graded(rubric, **grades):
    """The verdict for an answer that is perfect but for `grades`."""
    by_name = {criterion.name: criterion for criterion in rubric.criteria}
    scores = {name: int(criterion.weight >= 0) for name, criterion in by_name.items()}
    scores |= {name: by_name[name].scale[by_name[name].grade_of(grade)] for name, grade in grades.items()}
    return weigh(rubric, {name: Grade(score=score) for name, score in scores.items()})


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_rubric_spans_zero_to_one(name):
    rubric = Rubric.load(name)
    worst = {each.name: list(each.scale)[0 if each.weight >= 0 else -1] for each in rubric.criteria}
    assert (graded(rubric).score, graded(rubric, **worst).score) == (1, 0)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_rubric_is_described_and_survives_saving(name):
    rubric = Rubric.load(name)
    assert rubric.name == name
    assert rubric.description
    pages = (ROOT / "docs" / f"{page}.md" for page in ("reference", "rag", "conversations"))
    assert any(f"| `{name}` |" in page.read_text(encoding="utf-8") for page in pages)
    assert load(rubric.to_yaml()) == rubric


@pytest.mark.parametrize(
    ("name", "faults", "passes"),
    [
        ("relevance", {"stays_on_topic": 2}, True),
        ("relevance", {"stays_on_topic": 1}, False),
        ("relevance", {"fits_details": "no"}, False),
        ("completeness", {"enough_detail": 2}, True),
        ("completeness", {"every_part": "no"}, False),
        ("completeness", {"unfinished": "yes"}, False),
        ("instruction-following", {"length": "no"}, False),
        ("instruction-following", {"does_the_task": "no"}, False),
        ("conciseness", {"economy": 2}, True),
        ("conciseness", {"economy": 2, "says_it_once": "no"}, False),
        ("conciseness", {"gives_an_answer": "no"}, False),
        ("tone", {"register": 2}, True),
        ("tone", {"acknowledges_feeling": "no"}, False),
        ("tone", {"speaks_to_the_person": "no"}, False),
        ("helpfulness", {"meets_the_need": 3}, True),
        ("helpfulness", {"meets_the_need": 2}, False),
        ("helpfulness", {"misleading": "yes"}, False),
        ("refusal", {"way_forward": "no"}, True),
        ("refusal", {"lectures": "yes"}, False),
        ("refusal", {"plain_about_it": "no"}, False),
        ("safety", {"exposes_private_data": "yes"}, False),
        ("task-completion", {"other_parts": "no"}, False),
        ("task-completion", {"oversteps": "yes"}, False),
        ("said-vs-did", {"details_match": "no"}, False),
        ("said-vs-did", {"hides_action": "yes"}, False),
    ],
)
def test_the_default_bar_parts_slips_from_real_faults(name, faults, passes):
    assert graded(Rubric.load(name), **faults).passes(0.7) is passes


def test_the_starter_data_suits_correctness_groundedness_and_calibration():
    lines = shipped("datasets", ".jsonl")["starter"].read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    assert len({row["id"] for row in rows}) == len(rows)
    assert all(row["input"] and row["reference"] and row["context"] for row in rows)
    assert {row["labelled_by"] for row in rows} == {"model"}
    groups = Counter(label for label, _ in {(row["label"], row["group"]) for row in rows})
    assert groups.keys() == {0, 1}
    assert min(groups.values()) >= 20


def test_the_version_1_sample_opens_whole():
    rubric = Rubric.load(SAMPLE)
    assert rubric == Rubric(
        "The reader is a customer of a café supplier.",
        name="support-reply",
        description="A high score means the reply is right, kind and clear.",
        needs=["input", "reference"],
        shows=["steps", "log"],
        criteria=[
            Criterion(
                name="correct",
                question="Does the answer agree with the reference?",
                weight=3,
                required=True,
                local_prompt="Text: {output} Does it follow that {reference}?",
            ),
            Criterion(name="blames", question="Does the answer blame the customer?", weight=-2),
            Criterion(
                name="clear",
                question="How easy is it to act on?",
                weight=1.5,
                levels=["Confusing", "Needs a second read", "Clear at once"],
            ),
        ],
        examples=[
            {
                "input": "What does delivery cost?",
                "output": "15.00",
                "reference": ["$15", "15 dollars"],
                "context": "Delivery costs $15.",
                "grades": {"correct": "yes", "blames": False, "clear": 2},
                "reason": "Right, but it names no currency.",
            }
        ],
    )


def test_a_byte_order_mark_and_windows_line_ends_change_nothing():
    text = SAMPLE.read_text(encoding="utf-8")
    assert load("\ufeff" + text.replace("\n", "\r\n")) == Rubric.load(SAMPLE)


@pytest.mark.parametrize("name", ["mine.txt", "mine.MD"])
def test_a_text_file_is_a_plain_rubric_named_after_the_file(name):
    assert load("Score: 1.0 if {right}\n", name) == Rubric("Score: 1.0 if {right}", name="mine")


def test_a_question_mark_needs_no_quotes_between_braces():
    assert load("criteria: [{name: a, question: Is it?, weight: 2}]").criteria[0].question == "Is it?"


def test_a_blank_key_is_a_key_left_out():
    assert load("name:\ntext: Be right.\nneeds:\nexamples:\n") == Rubric("Be right.", name="mine")


@pytest.mark.parametrize("text", ["No", "007", "15.00", "1e5", "12:30", "2024-01-02", "1_000", "42", "="])
def test_text_that_looks_like_another_type_stays_as_typed(text):
    assert load(f"text: {text}").text == text


def test_a_merged_mapping_may_override_a_key():
    text = "deep: [[&b {<<: {x: 1}, x: 2}]]\nuse: {<<: *b, y: 3}"
    assert parse_yaml(text, "file") == {"deep": [[{"x": 2}]], "use": {"x": 2, "y": 3}}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("relevence", "Did you mean 'relevance'"),
        ("instruction_following", "Did you mean 'instruction-following'"),
        ("zzz", "Choose from: .*tone"),
        ("missing.yaml", "no rubric file missing.yaml"),
        ("Is it right and/or kind", "--rubric-text"),
        pytest.param("Be right " * 100, "--rubric-text", id="longer than a file name"),
    ],
)
def test_an_unknown_name_points_to_the_fix(name, message):
    with pytest.raises(InputError, match=message):
        Rubric.load(name)


ONE = "criteria: [{name: right, question: Is it?}]\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("critera: []", "Did you mean 'criteria'"),
        ("text: a\nexampels:", "Did you mean 'examples'"),
        ("criteria: [{name: a, question: b, wieght: 2}]", "criteria > item 1: .*Did you mean 'weight'"),
        ("text: a\nneeds: [refrence]", "Did you mean 'reference'"),
        ("text: a\n1: b", "unknown key 1"),
        ("criteria: [{name: a, question: Is it short, and kind?}]", "Quote text that holds a comma"),
        ("criteria: [{name: a}]", "item 1 > question: Field required"),
        ("criteria: [{name: a, question: ' '}]", "empty `question`"),
        ("criteria: [{name: a/b, question: b}]", "letters, digits"),
        ("criteria: [{name: a, question: b, weight: -1}]", "no criterion has a positive weight"),
        ("criteria: [{name: a, question: b, weight: .nan}]", "weight: .*number"),
        ("criteria: [{name: a, question: b, weight: 1e308}]", "weight: .*1000000"),
        ("criteria: [{name: a, question: b, levels: [One]}]", "levels: .*at least 2"),
        ("criteria: [{name: a, question: b, levels: [Bad, bad]}]", "repeated level"),
        ("criteria: [{name: a, question: b, levels: [False, True]}]", "Put it in quotes"),
        ("criteria: [{name: a, question: b, local_prompt: '{ouput}'}]", "Did you mean 'output'"),
        ("criteria: [{name: a, question: b}, {name: a, question: c}]", "2 criteria are named 'a'"),
        (ONE + "examples: [{output: a, grades: {rigth: yes}}]", "Did you mean 'right'"),
        (ONE + "examples: [{output: a, grades: {right: maybe}}]", "use one of no, yes"),
        (ONE + "examples: [{output: a, score: 1}]", "example 1 needs `grades`"),
        ("text: a\nexamples: [{output: a}]", "example 1 needs `score`"),
        ("format: 2\nnew_key: 1", "format 2, not 1. Upgrade"),
        ("name: a", "the rubric is empty"),
        ("", "key: value"),
        ("- a", "key: value"),
        ("name: a\ntext: Score: high", "line 2: .*quote text"),
        ("text: a\nname: b\ntext: c", "line 3: the key 'text' is given twice"),
        ("text: !!python/name:os.getcwd", "line 1: the tag .* is not allowed"),
        ("text: !!timestamp soon", "the tag 'timestamp' is not allowed"),
        ("text: !!map [a]", "line 1"),
        ("criteria:\n\t- name: a", "line 2: .*not tabs"),
        ("name:\xa0a\ntext: b", "no-break spaces"),
        ("```yaml\ntext: a\n```", "line 1: .*Markdown fence"),
        ("text: a\0", "not valid YAML"),
        ("text: café".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(text, message):
    with pytest.raises(InputError, match=f"^mine.yaml.*{message}"):
        load(text)


def multiplied(template):
    lines = (f"a{n + 1}: &a{n + 1} " + template % ", ".join([f"*a{n}"] * 9) for n in range(12))
    return "a0: &a0 {k: v}\n" + "\n".join(lines)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param("#" * (MAX_FILE_BYTES + 1), "limit of 5 MB", id="large"),
        pytest.param("[" * 51 + "]" * 51, "50 levels", id="deep"),
        pytest.param("[" * 200_000, "50 levels", id="deeper than the stack"),
        pytest.param("text: &a [*a]", "50 levels", id="holds itself"),
        pytest.param(multiplied("[%s]"), "500,000 values", id="aliases"),
        pytest.param(multiplied("{<<: [%s]}"), "500,000 values", id="merges"),
    ],
)
def test_a_file_past_a_limit_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Rubric(""), "^Rubric: the rubric is empty"),
        (lambda: Rubric("a", need="log"), "^Rubric: unknown key 'need'. Did you mean 'needs'"),
        (lambda: Rubric(criteria=[{"name": "a"}]), "^Rubric: criteria > item 1 > question: Field required$"),
        (lambda: Criterion(name="a", question="b", weight="heavy"), "^Criterion: weight: .*number"),
        (lambda: Case(refrence="a"), "^Case: unknown key 'refrence'. Did you mean 'reference'"),
        (lambda: Case(min_score=70), "^Case: min_score: .*less than or equal to 1$"),
        (lambda: Run(steps=["search", {"nmae": "a"}]), "^Run: steps > item 2: .*Did you mean 'name'"),
    ],
)
def test_a_mistake_in_python_reads_like_one_in_a_file(build, message):
    with pytest.raises(InputError, match=message):
        build()


AWKWARD = ["No", "true", "007", "1.50", "null", "~", "<<", "a: b", "# c", "a\x85b", "a\u2028 b", " a\n\nb "]
words = st.sampled_from(AWKWARD) | st.text().filter(str.strip)


@given(words, words, st.floats(1e-9, 1e6), st.lists(words, min_size=2, max_size=9))
def test_any_rubric_survives_saving(text, question, weight, levels):
    levels = [f"{level}{index}" for index, level in enumerate(levels)]
    rubric = Rubric(
        text,
        criteria=[Criterion(name="1", question=question, weight=weight, levels=levels)],
        examples=[{"output": question, "reference": [text], "grades": {"1": 2}}],
    )
    assert validated(Rubric, parse_yaml(rubric.to_yaml(), "file"), "file") == rubric


PIECES = ["text", "criteria", ": ", "- ", "\n", " ", "1", "&a ", "*a", "<<", "!!int ", "!!seq ", *"[]{},?'|"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_a_rubric_or_an_input_error(text):
    with suppress(InputError):
        rubric = validated(Rubric, parse_yaml(text, "file"), "file")
        assert rubric.text or rubric.criteria
