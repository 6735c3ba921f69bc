"""A row passes only if each of its promptfoo assertions was checked and held."""

from pathlib import Path

import pytest
from support import cli

from judge import Judge, ScriptedModel, Suite, evaluate, score_dataset
from judge.common.errors import InputError
from judge.running.suites.case_rows import read_cases

REPLY = "Plus cover is $19 a night.\nAsk us (any time)."
HOLDS = {"type": "contains", "value": "cover"}


def status(*assertions, judge=None, row=None, **options):
    rows = [{"output": REPLY, "assert": [HOLDS, *assertions], **(row or {})}]
    return score_dataset(rows, judge, **options)[0].status


def lenient():
    return Judge("Is it right?", ScriptedModel(lambda call: {"reason": "Fine.", "score": 1}))


@pytest.mark.parametrize(
    ("kind", "true", "false"),
    [
        ("contains", 19, "plus"),
        ("icontains", "PLUS", "basic"),
        ("contains-all", ["$19", "Ask"], ["$19", "$20"]),
        ("icontains-all", "plus, ask", "plus, basic"),
        ("contains-any", ["$20", "(any time)"], ["$20", "." * 3]),
        ("icontains-any", "basic, NIGHT", "basic, day"),
        ("starts-with", "Plus", "Ask"),
        ("regex", r"\$\d+ a", r"\d{3}"),
        ("equals", REPLY, "Ask us (any time)."),
    ],
)
def test_text_assertions_and_their_negations(kind, true, false):
    found = [status({"type": it, "value": value}) for it in (kind, f"not-{kind}") for value in (true, false)]
    assert found == ["passed", "failed", "failed", "passed"]


@pytest.mark.parametrize(
    "assertion",
    [
        {"type": "javascript", "value": "output.length < 5"},
        {"type": "assert-set", "assert": [HOLDS]},
        {"type": "is-json", "value": {"type": "object"}},
        {"type": "regex", "value": r"\p{L}"},
        {"type": "not-contains", "value": "{{ unknown }}"},
        {"type": "not-contains", "value": "x", "transform": "output.trim()"},
        {"type": "not-contains"},
        {"type": "latency", "threshold": 500},
    ],
)
def test_an_assertion_that_cannot_be_checked_is_no_pass(assertion):
    assert status(assertion) == status(assertion, judge=lenient()) == "unscored"
    assert status(assertion, {"type": "is-json"}) == "failed"
    assert status(assertion, judge=lenient(), map={"assert": ""}) == "passed"


def test_a_judge_takes_the_place_of_a_model_graded_assertion():
    graded = {"type": "llm-rubric", "value": "Is polite"}
    assert (status(graded), status(graded, judge=lenient())) == ("unscored", "passed")


def test_variables_are_filled_in():
    assert status({"type": "not-contains", "value": "{{plan}}"}, row={"vars": {"plan": "Plus"}}) == "failed"


def test_assertions_never_loosen_other_checks():
    assert status({"type": "not-contains", "value": "x9"}, checks={"not_contains": "Plus"}) == "failed"
    assert status(row={"contains": "Basic"}) == "failed"
    slow = {"trace_seconds": 2}
    assert status({"type": "latency", "threshold": 3000}, row=slow) == "passed"
    assert status({"type": "latency", "threshold": 3000}, row=slow, checks={"max_seconds": 1}) == "failed"


def test_a_file_of_tests_is_checked_on_a_live_agent():
    cells = ["icontains: PLUS", "not-contains: $19", "Plus", "python: False"]
    Path("tests.csv").write_text("\n".join(["query,__expected", *(f"q,{cell}" for cell in cells)]))
    report = evaluate(lambda question: REPLY, read_cases("tests.csv"))
    assert [it.status for it in report] == ["passed", "failed", "failed", "unscored"]


def test_its_configuration_is_refused_with_the_way_in():
    Path("promptfooconfig.yaml").write_text("providers: [echo]\ntests: []")
    with pytest.raises(InputError, match="is a promptfoo configuration"):
        Suite.load("promptfooconfig.yaml")


def test_a_yaml_list_of_tests_runs_from_the_command_line():
    Path("tests.yaml").write_text("# ours\n- vars: {query: Hi}\n  assert: [{type: equals, value: Hi}]")
    assert cli("run", "tests.yaml", "--agent", "html:escape").exit_code == 0


CONFIG = """
providers: [echo]
defaultTest:
  vars: {banned: $19}
  assert: [{type: not-contains, value: "{{banned}}"}]
tests:
  - {vars: {query: a}, assert: [{type: contains, value: Plus}]}
  - {vars: {query: b, banned: $20}}
  - {vars: {query: c}, assert: [{type: contains, value: Plus}], options: {disableDefaultAsserts: true}}
  - {vars: {query: d}, options: {disableDefaultAsserts: false}}
  - {vars: {query: e, banned: $20}, options: {transform: output.slice(5)}}
  - {vars: {query: f, banned: $20}, assert: "file://more.yaml"}
"""


def test_the_default_test_of_a_configuration_applies_to_each_of_its_tests():
    Path("promptfooconfig.yaml").write_text(CONFIG)
    found = [it.status for it in evaluate(lambda question: REPLY, "promptfooconfig.yaml")]
    assert found == ["failed", "passed", "passed", "failed", "unscored", "unscored"]
    assert "2 passed, 2 failed" in cli("run", "promptfooconfig.yaml", "--agent", "html:escape").stdout


@pytest.mark.parametrize(
    "lines",
    [
        "tests: file://make.py",
        "tests: https://example.com/tests.csv",
        "tests: [{vars: {query: a}}, 'file://more.js']",
        "tests: [{vars: {query: a, context: 'file://search.py'}}]",
        "tests: [{vars: 'file://vars.yaml'}]",
        "tests: {path: 'file://make.py'}",
        "tests: [{vars: {query: a}}]\ndefaultTest: file://default.js",
        "tests: [{vars: {query: a}}]\nscenarios: [{config: [], tests: []}]",
    ],
)
def test_a_configuration_is_never_read_in_part(lines):
    Path("config.yaml").write_text(f"providers: [echo]\n{lines}")
    with pytest.raises(InputError, match="not read"):
        read_cases("config.yaml")


def test_a_configuration_reads_the_files_that_it_names():
    files = {
        "config.yaml": "defaultTest: file://default.yaml\ntests: [file://a.csv, file://more/*.yaml, b.jsonl]",
        "default.yaml": "assert: [{type: not-contains, value: '{{banned}}'}]\nvars: {banned: x9}",
        "a.csv": "query,banned,__expected1,__expected2,__description\n"
        "a,x9,icontains: PLUS,,holds\nb,$19,contains: Plus,,banned\n"
        "c,x9,contains: Plus,contains: Basic,second",
        "more/one.yaml": "- {description: text, vars: {query: 'file://asked.txt'}}",
        "asked.txt": "From a file\n",
        "b.jsonl": '{"description": "last", "vars": {"query": "e"}, "assert": [{"type": "python"}]}\n',
    }
    Path("evals/more").mkdir(parents=True)
    for name, text in files.items():
        Path("evals", name).write_text(text)
    report = evaluate(lambda question: REPLY, read_cases("evals/config.yaml", {"map": {"id": "description"}}))
    assert [(it.name, it.case.input, it.status) for it in report] == [
        ("holds", "a", "passed"),
        ("banned", "b", "failed"),
        ("second", "c", "failed"),
        ("text", "From a file", "passed"),
        ("last", "e", "unscored"),
    ]


@pytest.mark.parametrize(
    ("named", "problem"),
    [
        ("lost.csv", "Cannot read"),
        ("lost/*.yaml", "Cannot read"),
        ("empty.yaml", "no tests"),
        ("loop.yaml", "not read"),
    ],
)
def test_a_named_file_that_gives_no_test_is_an_error(named, problem):
    Path("empty.yaml").write_text("[]")
    Path("loop.yaml").write_text("- file://loop.yaml")
    Path("config.yaml").write_text(f"providers: [echo]\ntests: [{{vars: {{query: a}}}}, 'file://{named}']")
    with pytest.raises(InputError, match=problem):
        read_cases("config.yaml")


def test_a_run_says_which_assertions_its_judge_replaces():
    Path("tests.yaml").write_text("- vars: {query: Hi}\n  assert: [{type: factuality, value: Hi}]")
    assert "are not run: 'factuality'" in cli("run", "tests.yaml", "--agent", "html:escape").stderr
