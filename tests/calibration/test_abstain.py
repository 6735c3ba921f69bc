import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from support import cli, read_csv, write_jsonl

from judge import Calibration, InputError, RecordedScores, Verdict, calibrate, score_dataset
from judge.calibration.band import certainties, fit_with_band
from judge.calibration.band_options import BandOptions
from judge.calibration.fit import Curve, Fit
from judge.calibration.scored_rows import ScoredRows
from judge.stats import error_bound

SAMPLE = Path(__file__).parent.parent / "samples" / "calibration-v1-band.json"
JUDGE = RecordedScores("chance")


def rows(count, seed=0, size=1):
    """The scores are true chances, and the rows of a group are copies."""
    random = np.random.default_rng(seed)
    chances = random.beta(0.25, 0.25, count)
    made = zip(chances.tolist(), (random.random(count) < chances).tolist(), strict=True)
    return [
        {"group": n, "output": f"{seed} {n}", "chance": chance, "label": label}
        for n, (chance, label) in enumerate(made)
        for _ in range(size)
    ]


def test_the_worked_example_keeps_the_second_step():
    wrong, answered = np.array([0, 1, 4, 4]), np.array([40, 60, 80, 400])
    assert error_bound.upper_bound(wrong, answered, 0.05)[:3] == pytest.approx(
        [0.0722, 0.0766, 0.1108], abs=1e-4
    )
    assert error_bound.steps_passed(wrong, answered, 0.1, 0.05) == 2


def test_a_first_step_that_fails_ends_the_search():
    assert error_bound.steps_passed(np.array([0, 0]), np.array([28, 500]), 0.1, 0.05) == 0
    assert error_bound.steps_passed(np.array([0, 0]), np.array([29, 500]), 0.1, 0.05) == 2
    assert error_bound.upper_bound(0, 0, 0.05) == 1


@given(st.integers(0, 50), st.integers(0, 500), st.floats(0.01, 0.5))
def test_the_bound_is_scipys(wrong, right, risk):
    if wrong + right:
        exact = binomtest(wrong, wrong + right, alternative="less").proportion_ci(1 - risk, "exact").high
        assert error_bound.upper_bound(wrong, wrong + right, risk) == pytest.approx(exact, abs=1e-7)


def test_a_row_counts_at_its_own_certainty_and_below():
    counted = error_bound.totals(certainties(np.array([1, 0.1, 0.9, 0.5])), np.ones(4))
    at = dict(zip(error_bound.GRID.tolist(), counted, strict=True))
    assert (at[0.999], at[0.91], at[0.9], at[0.51], at[0.5]) == (1, 1, 3, 3, 4)


def test_the_bound_is_broken_no_more_often_than_promised():
    """With an overconfident judge, and groups of five copies that would fool a test on rows."""
    random = np.random.default_rng(0)

    def draw(count, size):
        chance = np.repeat(random.beta(0.25, 0.25, count), size)
        labels = np.repeat(random.random(count), size) < chance
        scores = chance**2 / (chance**2 + (1 - chance) ** 2)
        places = np.arange(count * size)
        return ScoredRows(places, labels, places // size, np.zeros(count * size, bool), {"score": scores})

    def as_it_is(sample):
        return Fit(Curve(), 0.5, sample.scores, sample.scores >= 0.5, [])

    future = draw(200_000, 1)
    sure, wrong = certainties(future.scores), (future.scores >= 0.5) != future.labels
    fit = partial(fit_with_band, band_options=BandOptions(0.08, 0.9), fit=as_it_is)
    cuts = [fit(draw(600, 5), seed=seed).band.min_certainty for seed in range(200)]
    found = [cut for cut in cuts if cut]
    assert len(found) > 150
    assert 0 < sum(wrong[sure >= cut].mean() > 0.08 for cut in found) <= 20


def test_the_test_uses_one_row_of_each_group_that_the_fit_never_saw():
    seen = []

    def spy(sample):
        seen.append(set(sample.groups.tolist()))
        return Fit(Curve(), 0.5, sample.scores, sample.labels, [])

    places = np.arange(900)
    labels = places % 2 == 0
    sample = ScoredRows(places, labels, places // 3, np.zeros(900, bool), {"score": labels.astype(float)})
    found = fit_with_band(sample, BandOptions(0.05), spy).band
    assert ([len(it) for it in seen], found.tested, found.wrong, found.answered) == ([60], 240, 0, 1)


def test_the_judge_answers_where_the_bound_holds_and_the_rest_go_to_people():
    Path("j.yaml").write_text("scores: chance")
    write_jsonl("old.jsonl", rows(900))
    fitted = cli("calibrate", "old.jsonl", "--judge", "j.yaml", "--max-error", 0.08, "--save", "c.json")
    assert "with 90% confidence, at most 8% of those" in " ".join(fitted.output.split())

    flags = [write_jsonl("new.jsonl", rows(1500, seed=1)), "--judge", "j.yaml", "--calibration", "c.json"]
    done = cli("score", *flags, "--out", "ask.csv", "--only", "abstained", "--json")
    summary, asked = json.loads(done.stdout), read_csv("ask.csv")
    assert (done.exit_code, summary["corrected"]) == (3, None)
    assert summary["judges"]["chance"]["unscored"] == {"abstained": len(asked)}
    assert 100 < len(asked) < 750
    assert {(it["judge_result"], it["judge_score"]) for it in asked} == {("unscored", "")}

    cli("show", "last", "--out", "all.csv")
    answered = [it for it in read_csv("all.csv") if it["judge_score"]]
    assert np.mean([(it["judge_result"] == "passed") != (it["label"] == "true") for it in answered]) < 0.08


def test_with_too_few_labels_it_abstains_on_everything_and_says_why():
    report = calibrate(JUDGE, rows(120, size=4), max_error=0.01, confidence=0.95)
    assert "with none wrong it takes 299" in report.headline[-1]
    assert score_dataset(rows(20), JUDGE.with_calibration(report.calibration)).summary.unscored == 20
    assert "at least 10 rows" in calibrate(JUDGE, rows(15), max_error=0.1).why_not_fitted


def test_the_fit_takes_more_groups_when_one_label_is_rare():
    rare = [{"output": str(n), "chance": float(n >= 25), "label": n >= 25} for n in range(300)]
    assert 100 < calibrate(JUDGE, rare, max_error=0.05).calibration.band.tested < 240


def test_a_band_holds_the_share_that_was_asked_for():
    assert calibrate(JUDGE, rows(1200), send_on=0.25).calibration.band.answered == 0.75


def test_a_saved_band_withholds_all_but_sure_scores_and_missed_requirements():
    withhold = Calibration.load(SAMPLE).withhold
    assert [withhold(Verdict(score=it)).score for it in (0.2, 0.21, 0.79, 0.8)] == [0.2, None, None, 0.8]
    unsure = withhold(Verdict(score=0.6, raw_score=0.9))
    assert (unsure.error, unsure.raw_score, unsure.passes(0)) == ("abstained", 0.9, None)
    assert withhold(Verdict(score=0, missed=["safe"])).passes(0) is False
    assert withhold(Verdict(score=None, error="bad_reply", bounds=(0.6, 0.7))).passes(0.3) is None


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"max_error": 0}, "max_error"),
        ({"max_error": 0.1, "confidence": 1}, "confidence"),
        ({"confidence": 0.9}, "Give --max-error"),
        ({"max_error": 0.1, "send_on": 0.2}, "Give one"),
        ({"stage": 1}, "not one"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(InputError, match=words):
        calibrate(JUDGE, rows(5), **options)
