"""Stored files with the fields that only the package writes: a rubric's `tuned`, and a case's `imported`."""

from pathlib import Path

from pytest import approx
from support.tuning import make_judge

from judge import Report, Rubric, Run, evaluate

SAMPLES = Path(__file__).parent.parent / "samples"


def test_a_tuned_rubric_keeps_its_calibration_and_its_min_score():
    rubric = Rubric.load(SAMPLES / "rubric-v1-tuned.yaml")
    judge = make_judge(rubric=rubric)
    assert (judge.fingerprint, judge.bar()[0]) == (rubric.tuned.fingerprint, 0.5)
    verdict = judge.score(output="good answer")
    assert (verdict.raw_score, verdict.score) == (0.9, approx(0.926, abs=0.001))
    Path("copy.yaml").write_text(rubric.to_yaml())
    assert Rubric.load("copy.yaml") == rubric


def test_a_stored_case_keeps_the_assertions_that_stop_it_from_passing():
    (result,) = Report.load(SAMPLES / "report-v1-imported.json")
    stored = {"unchecked": ["perplexity"], "for_a_judge": ["llm-rubric"], "equals": ["Lima"]}
    assert result.case.imported.model_dump() == stored
    case = result.case.model_copy(update={"input": "What is the capital of Peru?"})
    assert evaluate(lambda _: Run(output="Lima"), [case])[0].status == "unscored"
