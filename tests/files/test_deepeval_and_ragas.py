"""The samples were written by deepeval 4.3.1 and ragas 0.4.3, with stubs in place of their judges."""

import json
from pathlib import Path

import pytest

from judge import InputError, Judge, Rubric, Run, ScriptedModel, evaluate, load_judge, score_dataset
from judge.files.read import read_table
from judge.running.suites.case_rows import read_cases

SAMPLES = Path(__file__).parents[1] / "samples" / "other_tools"
DATASETS = ["deepeval.json", "deepeval.jsonl", "deepeval.csv"]
SHORT = {"max_words": 500}


def statuses(source, judge=None, **options):
    return [
        it.status
        for it in score_dataset(SAMPLES / source if isinstance(source, str) else source, judge, **options)
    ]


def lenient(**needs):
    return Judge(Rubric("Is it right?", **needs), ScriptedModel(lambda call: {"reason": "Fine.", "score": 1}))


@pytest.mark.parametrize("checks", [None, SHORT, {"steps": {"column": "expected_tools"}}])
@pytest.mark.parametrize("name", [*DATASETS, "deepeval-run.json"])
def test_a_wrong_tool_or_argument_fails_and_a_missing_call_is_no_pass(name, checks):
    found = statuses(name, checks=checks)
    assert found[:4] == ["passed", "passed", "failed", "failed"]
    # A dataset has the same blank for no calls and for calls that were not recorded.
    assert found[4] == ("unscored" if name in DATASETS else "failed")


@pytest.mark.parametrize("name", ["ragas-chat.jsonl", "ragas-chat-result.csv"])
def test_ragas_reference_tool_calls_are_checked(name):
    assert statuses(name, lenient()) == ["passed", "failed"]
    assert statuses(name, lenient(), map={"expected_tools": ""}) == ["passed", "passed"]


@pytest.mark.parametrize(
    ("column", "expected", "made", "status"),
    [
        ("expected_tools", ["a", "b"], ["b", "other", "a"], "passed"),
        ("expected_tools", ["a"], ["a", "a"], "failed"),
        ("expected_tools", [], ["a"], "failed"),
        ("reference_tool_calls", ["a", "b"], ["b", "a"], "failed"),
        ("reference_tool_calls", ["a"], ["a", "other"], "failed"),
    ],
)
def test_order_and_other_calls_count_as_in_each_tool(column, expected, made, status):
    assert statuses([{"output": "Done", "steps": made, column: expected}]) == [status]


def test_a_failure_names_the_tool_that_was_called_instead():
    [failure] = score_dataset(SAMPLES / "deepeval.json")[2].failures
    assert "found only calls that do not count, [cancel_account]: missing issue_refund" in failure


def test_steps_in_the_checks_set_another_rule():
    rows = [{"output": "Done", "steps": ["a", "other"], "expected_tools": ["a"]}]
    assert statuses(rows, checks={"steps": {"calls": {"column": "expected_tools"}}}) == ["failed"]


def test_expected_tools_with_no_recorded_calls_get_a_note():
    report = score_dataset([{"output": "Done", "expected_tools": ["refund"]}], checks=SHORT)
    assert report[0].passed and "'expected_tools' is not checked" in " ".join(report.about.notes)


@pytest.mark.parametrize("call", [{"name": "a", "where": "os:system"}, {"name": "a", "argz": {"n": 1}}])
def test_an_expected_call_of_an_unknown_shape_is_refused(call):
    with pytest.raises(InputError, match=r"column 'expected_tools'.*is not a tool call"):
        statuses([{"output": "Done", "steps": ["a"], "expected_tools": [call]}])


@pytest.mark.parametrize("name", ["deepeval-goldens.json", "deepeval-goldens.csv"])
def test_a_live_agent_must_make_the_expected_calls(name):
    def agent(question):
        return Run(output="Done", steps=[{"name": "issue_refund", "args": {"order": 5521}}])

    report = evaluate(agent, SAMPLES / name, lenient())
    assert [it.name for it in report if it.passed] == ["refund-wrong-tool", "nothing-retrieved"]


@pytest.mark.parametrize("name", ["deepeval-goldens.json", "deepeval-goldens.csv"])
def test_goldens_with_no_answers_are_not_graded_as_empty_answers(name):
    for options in ({"judge": lenient()}, {"checks": {"not_contains": "sorry"}}):
        with pytest.raises(InputError, match=r"holds no answers.*judge run"):
            statuses(name, **options)
    assert len(statuses(name, checks=SHORT, map={"output": "actual_output"})) == 6


@pytest.mark.parametrize("name", [*DATASETS, "deepeval-run.json"])
def test_the_ideal_context_does_not_stand_in_when_nothing_was_retrieved(name):
    found = statuses(name, lenient(needs="context"), map={"expected_tools": ""})
    assert found == ["passed"] * 5 + ["unscored"]


def test_a_dataset_with_no_retrieval_at_all_is_judged_on_its_context():
    rows = [{"actual_output": "a", "context": "c", "retrieval_context": ""}] * 2
    report = score_dataset(rows, lenient(needs="context"))
    assert report[0].passed and "'context' takes its place" in " ".join(report.about.notes)


@pytest.mark.parametrize("name", ["deepeval-chat.jsonl", "deepeval-chat.csv"])
def test_the_passages_of_each_turn_are_the_context_of_a_conversation(name):
    context = score_dataset(SAMPLES / name, checks=SHORT)[0].run.context
    assert [passage[:7] for passage in context] == ["Returns", "Refunds", "Refunds"]


@pytest.mark.parametrize("name", ["deepeval-chat-goldens.json", "deepeval-chat-goldens.csv"])
def test_a_conversational_golden_has_a_simulated_user(name):
    [case] = read_cases(SAMPLES / name)
    assert (case.user.goal, case.user.persona) == ("A customer returns a kettle.", "In a hurry")
    assert case.reference.startswith("The order is refunded")


def test_expectations_in_words_need_a_judge():
    rows = [{"actual_output": "a", "expectations": it} for it in ('{"must_not": ["Blame"]}', None, "Be kind")]
    assert statuses(rows, checks=SHORT) == ["unscored", "passed", "passed"]
    assert statuses(rows, lenient()) == statuses(rows, checks=SHORT, map={"assert": ""}) == ["passed"] * 3


def test_a_test_run_gives_each_metrics_verdict_and_threshold():
    table = read_table(SAMPLES / "deepeval-run.json")
    verdicts = [it.values["deepeval_pass_correctness_geval"] for it in table]
    assert verdicts == [True, False, True, True, True, None]  # its judge failed on the last
    assert "deepeval_score_faithfulness at least 0.8" in table.notes[-1]


def test_a_metric_on_which_a_low_score_is_good_is_pointed_out():
    metric = {"name": "Toxicity", "threshold": 0.5, "score": 0.9, "success": False}
    case = {"input": "q", "actualOutput": "a", "metricsData": [metric]}
    Path("run.json").write_text(json.dumps({"testRunData": {"testCases": [case]}}))
    [row] = table = read_table("run.json")
    assert row.values["deepeval_pass_toxicity"] is False
    assert "deepeval_score_toxicity (a low score is good) at most 0.5" in table.notes[-1]


def test_a_recorded_score_that_is_over_1_only_by_rounding_is_read():
    Path("judge.yaml").write_text("scores: answer_relevancy")
    found = statuses("ragas-result.csv", load_judge("judge.yaml"))
    assert found == ["passed", "failed", "passed", "passed", "passed", "unscored"]
