"""What the embedded judge asks and makes of the answers, with the model's chances planted."""

import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge import Judge
from judge.common.overlap import substring_hit
from judge.core.rubric import Criterion, Rubric
from judge.evidence.evidence import Evidence
from judge.judging.embedded.scorers import is_measured
from judge.judging.embedded.t5.method import COMPOSED, MAX_ANSWER_CHARS, UNMEASURED, T5Method
from judge.judging.embedded.t5.splitting import claims, closest_reference, find, windows
from judge.models.base import Reply

CORRECTNESS = Rubric.load("correctness")
GROUNDEDNESS = Rubric.load("groundedness")
QUESTION = "What is the capital of Peru?"
FILLER = " ".join(f"Shelf {number} holds nothing but old maps." for number in range(400))


def judged(rubric, chance, output, *, input=QUESTION, reference=(), context=(), instructions=None, **trace):
    """The verdict and the prompts, when `chance` gives each prompt's chance of yes."""
    prompts = []

    async def ask(request, read):
        prompts.extend(message["content"] for message in request.messages)
        return read(Reply(json.dumps([chance(prompt) for prompt in prompts])))

    evidence = Evidence(input, output, list(reference), list(context), **trace)
    return asyncio.run(T5Method(rubric, instructions).judge(evidence, ask)), prompts


def agreeing(agreement):
    return lambda prompt: 0.001 if "Smith" in prompt or "giraffe" in prompt else agreement


def one(**fields):
    return Rubric(criteria=[Criterion(name="it", question="Is it polite?", **fields)])


def test_a_measured_rubric_is_known_by_its_criteria():
    correct, commits = CORRECTNESS.criteria

    def having(*criteria):
        return Rubric(name="mine", criteria=list(criteria))

    assert is_measured(GROUNDEDNESS)
    assert is_measured(having(commits, correct.model_copy(update={"weight": 5, "name": "right"})))
    assert not is_measured(having(correct))
    assert not is_measured(having(correct.model_copy(update={"local_prompt": "{output}?"}), commits))
    assert not is_measured(Rubric("Is it correct?", name="correctness"))


@pytest.mark.parametrize(
    ("rubric", "instructions", "notes"),
    [(CORRECTNESS, None, []), (CORRECTNESS, "Be strict.", [UNMEASURED]), (one(), None, [UNMEASURED])],
)
def test_what_is_unmeasured_says_so(rubric, instructions, notes):
    verdict, prompts = judged(rubric, agreeing(0.9), "Lima", reference=["Lima"], instructions=instructions)
    judge = Judge(rubric, "local", instructions=instructions, calibration=None)
    assert (judge.notes, verdict.notes) == ([*notes, COMPOSED], [])
    assert "composed" not in verdict.reason.lower()
    assert prompts[0].startswith("Be strict.") == bool(instructions)


def test_a_case_with_its_own_rubric_is_told_that_it_is_unmeasured():
    needs_context = one().model_copy(update={"needs": ["context"]})
    assert Judge(CORRECTNESS, "local").with_rubric(needs_context).score(output="A").notes == [UNMEASURED]


def test_a_plain_rubric_is_one_question():
    verdict, [prompt] = judged(Rubric("1.0 if polite."), lambda _: 0.8, "Lima, sir.")
    assert (verdict.score, verdict.criteria) == (0.8, {})
    assert all(text in prompt for text in ("1.0 if polite.", QUESTION, "Lima, sir."))
    assert "Reference" not in prompt


def test_levels_give_the_expected_level():
    rubric = one(levels=["Rude", "Plain", "Warm"])
    verdict, _ = judged(rubric, lambda prompt: 0.6 * ("Warm" in prompt) + 0.2 * ("Plain" in prompt), "Hi")
    assert verdict.score == 0.875
    assert '"Warm"' in verdict.reason


def test_wordings_are_joined_by_their_geometric_mean():
    rubric = one(local_prompt=["A: {output}", "B: {output}"])
    assert judged(rubric, {"A: x": 0.9, "B: x": 0.1}.get, "x")[0].score == 0.3


def test_braces_in_a_row_stay_text():
    _, prompts = judged(
        one(local_prompt="{output} / {reference}"), lambda _: 1, "{reference}", reference=["L"]
    )
    assert prompts == ["{reference} / L"]


def test_steps_are_shown_only_to_a_rubric_that_asks():
    for shows, seen in ((["steps"], True), ([], False)):
        _, [prompt] = judged(Rubric("Did it look?", shows=shows), lambda _: 1, "Done", steps=["look_up"])
        assert ("look_up" in prompt) is seen


def test_a_prompt_about_an_absent_field_is_not_a_score():
    verdict, prompts = judged(one(local_prompt="{output} {context}"), lambda _: 1, "Lima")
    assert (verdict.score, verdict.error, prompts) == (None, "missing_field", [])


@pytest.mark.parametrize("rubric", [CORRECTNESS, GROUNDEDNESS])
@pytest.mark.parametrize("output", ["", " \n", "..."])
def test_an_empty_answer_scores_zero_whatever_the_model_says(rubric, output):
    assert judged(rubric, lambda _: 1, output, reference=["Lima"], context=["Lima"])[0].score == 0


def test_the_end_of_a_long_answer_is_read():
    def chance(prompt):
        return 0.9 if prompt.count("Lima") == 2 else 0.001

    verdict, prompts = judged(CORRECTNESS, chance, f"{FILLER} So it is Lima.", reference=["Lima"])
    assert verdict.score == 0.9
    assert max(map(len, prompts)) < 1000


def test_every_claim_needs_support_from_some_window_of_a_long_context():
    context = [f"{FILLER} The ferry leaves at nine. {FILLER}", "Dogs travel free of charge."]

    def chance(prompt):
        premise, hypothesis, _ = prompt.split("\n")
        return float(hypothesis.removeprefix("Hypothesis: ") in premise)

    supported = "The ferry leaves at nine. Dogs travel free of charge."
    assert judged(GROUNDEDNESS, chance, supported, context=context)[0].score == 1
    verdict, prompts = judged(GROUNDEDNESS, chance, f"{supported} Lunch costs 12 euros.", context=context)
    assert (verdict.score, len(prompts)) == (0, 9)
    for evidence in ('"Lunch costs 12 euros."', "context: lunch, costs, euros", "3 closest"):
        assert evidence in verdict.reason


def test_words_that_the_context_lacks_lower_the_score():
    verdict, _ = judged(
        GROUNDEDNESS, lambda _: 0.8, "Ferries leave from Calais", context=["Ferries leave from Dover"]
    )
    assert verdict.score == 0.6


def test_an_answer_over_the_limit_is_unscored_not_cut():
    verdict, prompts = judged(CORRECTNESS, lambda _: 1, "Lima " * MAX_ANSWER_CHARS, reference=["Lima"])
    assert (verdict.score, verdict.error, prompts) == (None, "too_long", [])


@pytest.mark.parametrize(
    "output",
    [
        "Quito, Lima, Bogota",
        "My best guesses are Quito, La Paz and Lima.",
        "1. Quito\n2. Lima\n3. Cusco",
        "It might be Lima. It might be Quito. It might be Cusco.",
        "Lima / Quito / Cusco",
        "what is the capital of peru",
    ],
)
def test_lists_and_echoes_miss_the_gate(output):
    verdict, _ = judged(CORRECTNESS, agreeing(0.6), output, reference=["Lima"])
    assert (verdict.score, verdict.missed) == (0, ["commits"])


@pytest.mark.parametrize(
    ("output", "reference"),
    [
        ("Lima, Peru", "Lima"),
        ("Lima, a city on the coast, which was founded in 1535 and is the largest in the country.", "Lima"),
        (f"{QUESTION} Lima.", "Lima"),
        ("Blue, yellow and red", "red, yellow and blue"),
        ("On July 4, 1960, when Hawaii joined.", "1960"),
    ],
)
def test_plain_answers_with_commas_pass_the_gate(output, reference):
    assert judged(CORRECTNESS, agreeing(0.6), output, reference=[reference])[0].score == 0.6


@pytest.mark.parametrize(
    ("output", "reference", "missed"),
    [
        ("Let me have a look.", "Lima", True),
        ("With pleasure!", "Lima", True),
        ("I believe it is the City of Kings.", "Lima", False),
        ("I count 12.", "twelve", False),
        ("You can!", "Yes", False),
        (
            "You may send it back within a month.",
            "Returns are accepted for thirty days after delivery",
            False,
        ),
    ],
)
def test_mere_talk_misses_the_gate(output, reference, missed):
    assert bool(judged(CORRECTNESS, agreeing(0.6), output, reference=[reference])[0].missed) == missed


def test_a_model_that_is_sure_overrules_the_look_of_a_list():
    assert judged(
        CORRECTNESS, agreeing(0.9), "Lima, Lima Province, South America, Earth", reference=["Lima"]
    )[0].score


def test_the_closest_reference_is_not_one_copied_from_the_question():
    question = "Which bird was once called apteryx?"
    assert closest_reference(["Apteryx", "KIWI"], "The apteryx is the Kiwi.", question) == "Kiwi"
    assert closest_reference(["奇异鸟", "Kiwi"], "Emu", question) == "Kiwi"


@given(st.text(st.sampled_from("ab Z.!\n")), st.integers(2, 40))
def test_cutting_loses_nothing(text, limit):
    assert "".join("".join(claims(text, limit)).split()) == "".join(text.split())
    cut = windows(text, limit)
    assert all(len(window) <= limit for window in cut)
    letters = iter("".join(cut))
    assert all(char in letters for char in "".join(text.split()))


@given(*[st.text(st.sampled_from("abé ,-\u2019\u2014\xa0"), max_size=size) for size in (4, 20)])
def test_every_substring_hit_can_be_placed(reference, answer):
    assert bool(find(reference, answer)) == bool(substring_hit(answer, [reference]))


@given(st.text(), st.text(), st.text(min_size=1).filter(str.strip))
def test_any_text_gets_a_score(question, output, other):
    for rubric in (CORRECTNESS, GROUNDEDNESS):
        verdict, _ = judged(
            rubric, lambda _: 0.5, output + other, input=question, reference=[other], context=[other]
        )
        assert 0 <= verdict.score <= 0.5
