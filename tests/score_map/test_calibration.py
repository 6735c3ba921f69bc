"""A saved calibration, and how judges apply it."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import echo_judge

from judge import Calibration, InputError, Judge, Rubric, ScriptedModel, Verdict, score_dataset
from judge.evidence.evidence import Evidence

SAMPLE = Path(__file__).parent.parent / "samples" / "calibration-v1.json"


def fitted_for(judge):
    return Calibration.load(SAMPLE).model_copy(
        update={"parts": judge.parts, "fingerprint": judge.fingerprint}
    )


def test_the_first_format_is_read_and_written():
    calibration = Calibration.load(SAMPLE)
    assert [calibration.score(raw) for raw in (0, 0.2, 0.5, 0.9, 1)] == approx([0.1, 0.1, 0.25, 0.9, 0.9])
    calibration.save("copy.json")
    assert Calibration.load("copy.json") == calibration


@given(st.floats(0, 1), st.floats(0, 1))
def test_a_map_keeps_the_order(one, other):
    low, high = map(Calibration.load(SAMPLE).score, sorted([one, other]))
    assert 0 <= low <= high <= 1


def test_a_row_that_lacks_a_signal_gets_the_plain_map_and_a_note():
    calibration, verdict = Calibration.load(SAMPLE), Verdict(score=0.5)
    hit, miss, unknown = (
        calibration.apply(verdict, Evidence("", "It is Lima.", reference, []))
        for reference in (["Lima"], ["Cusco"], [])
    )
    assert [each.score for each in (hit, miss, unknown)] == approx([0.8808, 0.2689, 0.25], abs=1e-4)
    assert (hit.raw_score, hit.notes) == (0.5, [])
    assert "substring" in unknown.notes[0]


def test_a_missed_criterion_or_a_failed_judge_is_not_lifted():
    calibration = Calibration.load(SAMPLE)
    for verdict in (Verdict(score=0, missed=["safe"]), Verdict(score=None, error="timeout")):
        assert calibration.apply(verdict) == verdict
    assert calibration.apply(Verdict(score=None, bounds=(0.5, 0.9))).bounds == (0.25, 0.9)
    assert calibration.apply(Verdict(score=None, bounds=(0, 0.9))).passes(0.05) is None


def test_the_fitted_threshold_is_the_last_resort_but_one():
    judge = echo_judge()
    fitted = judge.with_calibration(fitted_for(judge))
    assert (fitted.bar(), fitted.bar(0.9), judge.bar()) == (
        (0.3, "calibration"),
        (0.9, "call"),
        (0.7, "default"),
    )
    report = score_dataset([{"output": "0.65"}, {"output": "0.5"}], fitted)
    assert [result.status for result in report] == ["passed", "failed"]
    assert "measured on 100 labels from labels.csv" in report.about.notes[0]


def test_a_copy_leaves_the_judge_as_it_was():
    judge = echo_judge()
    fitted = judge.with_calibration(fitted_for(judge)).with_calibration(fitted_for(judge))
    assert (judge.calibration, len(judge.notes), len(fitted.notes)) == (None, 0, 1)
    assert fitted.fingerprint == judge.fingerprint
    assert fitted.with_calibration(None).notes == []


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"rubric": "Is it short?"}, "the rubric"),
        ({"instructions": "Be strict."}, "the prompt changed"),
        ({"model": "openai/gpt-5-mini"}, "the model changed"),
        ({"model": "openai/gpt-5-mini", "settings": {"seed": 1}}, "the model and settings changed"),
    ],
)
def test_another_judge_is_refused_with_what_changed(change, named):
    arguments = {"rubric": "Is it right?", "model": "openai/gpt-5-nano"}
    fitted_for(Judge(**arguments)).save("fit.json")
    assert Judge(**arguments, name="renamed", min_score=0.2, calibration="fit.json").calibration
    with pytest.raises(InputError, match=f"fit.json does not fit .* and {named}"):
        Judge(**arguments | change, calibration="fit.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "has format 2, not 1"),
        ({"threshold": 7}, "threshold"),
        ({"map": None}, "needs a `map`"),
        ({"map": {"kind": "isotonic", "points": [[0, 1], [1, 0]]}}, "must rise"),
        ({"map": {"kind": "logistic", "intercept": 0, "weights": {"recall": 1}}}, "belong in `fusion`"),
        ({"fusion": {"intercept": 0, "weights": {"substrng": 1}}}, "Did you mean 'substring'"),
        ({"fusion": {"intercept": float("nan"), "weights": {}}}, "intercept"),
    ],
)
def test_a_damaged_file(change, message):
    Path("fit.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    with pytest.raises(InputError, match=f"fit.json.*{message}"):
        Calibration.load("fit.json")


@pytest.mark.parametrize("text", ["", "[1]", '{"rows": 3}', "[" * 100_000, "9" * 5000], ids=range(5))
def test_another_kind_of_file(text):
    Path("fit.json").write_text(text)
    with pytest.raises(InputError, match="is not a calibration"):
        Calibration.load("fit.json")


@pytest.mark.parametrize("name", ["correctness", "groundedness"])
def test_a_shipped_calibration_fits_its_judge_and_no_other(name):
    rubric = Rubric.load(name)
    assert Judge(rubric).calibration, "The judge has changed. Refit with its script in calibrations/."
    assert Judge(rubric, calibration=None).calibration is None
    assert Judge(rubric, instructions="Be strict.").calibration is None
    assert Judge(rubric, ScriptedModel([])).calibration is None
