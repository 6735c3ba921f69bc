"""Measuring and fitting, from Python."""

import json

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit
from support import answer_in, echo_judge, scored

from judge import (
    Calibration,
    CalibrationReport,
    GateError,
    InputError,
    Judge,
    Price,
    Rubric,
    ScriptedModel,
    calibrate,
    compare_judges,
    score_dataset,
)
from judge.evidence.evidence import Evidence, row_key
from judge.store.database import Store
from judge.store.shown import shown_keys


def lenient(count=300, seed=0, skill=2.5):
    """Rows whose scores rank well, but nearly all lie above 0.7. The answer spells its score."""
    random = np.random.default_rng(seed)
    labels = random.random(count) < 0.5
    scores = 0.7 + 0.3 * expit(skill * (labels - 0.5) + random.normal(size=count))
    return [
        {"input": f"{seed}-{n}", "output": f"{score:.4f}", "score": round(score, 4), "label": int(label)}
        for n, (label, score) in enumerate(zip(labels, scores, strict=True))
    ]


def of_scores(rows, **options):
    return calibrate(None, rows, scores="score", **options)


def pairs(*counts):
    """Rows from (how many, label, score)."""
    return [{"label": label, "score": score} for count, label, score in counts for _ in range(count)]


def kept(report):
    return [step.name for step in report.steps if step.kept]


def test_the_known_answers_for_gpt_4(shared_data):
    report = calibrate(None, shared_data / "nq301.jsonl", scores="gpt4_score")
    found = [report.raw.accuracy, report.raw.kappa, report.raw.tpr, report.raw.tnr, report.raters.alpha]
    assert [figure.value for figure in found] == approx([0.8487, 0.6964, 0.8321, 0.8689, 0.7318], abs=5e-5)
    assert report.baselines["substring"].kappa.value == approx(0.517, abs=0.002)
    assert (report.rows, report.groups) == (1487, 301)


def test_a_lenient_judge_is_mended():
    judge = echo_judge()
    report = calibrate(judge, lenient())
    assert report.raw.kappa.value == 0
    assert report.calibrated.kappa.low > 0.6
    assert report.calibrated.brier.value < report.raw.brier.value / 2
    report.save("fit.json")

    fresh = lenient(1000, seed=1)
    results = score_dataset(fresh, judge.with_calibration("fit.json"))
    right = np.mean([result.passed == row["label"] for result, row in zip(results, fresh, strict=True)])
    # The classes lie 2.5 standard deviations apart, so the best threshold is right on 89.4% of rows.
    assert right == approx(0.894, abs=0.025)
    assert report.calibrated.accuracy.value == approx(0.894, abs=0.04)
    assert results[0].verdict.raw_score == fresh[0]["score"] != results[0].verdict.score


def test_the_report_is_plain_data_that_adds_up():
    report = of_scores(lenient())
    assert CalibrationReport.model_validate(json.loads(report.model_dump_json())) == report
    for measured in (report.raw, report.calibrated):
        assert sum(each.passes for each in measured.bins) == measured.tp + measured.fn
        assert sum(each.fails for each in measured.bins) == measured.tn + measured.fp
        assert (measured.sweep[0].fn, measured.sweep[-1].fp) == (0, 0)
    assert next(cut.fp for cut in report.raw.sweep if cut.threshold == 0.7) == report.raw.fp
    assert report.calibration.counts.tp == report.calibrated.tp
    assert report.headline[0] in " ".join(str(report).split())


def test_the_headline_gives_the_error_rates_and_the_labels_needed():
    counts = [(40, 1, 1), (10, 1, 0), (45, 0, 0), (5, 0, 1)]
    report = of_scores(pairs(*counts))
    assert "passes 10% (4% to 21%) of bad answers and fails 20% (11% to 33%) of good" in report.headline[0]
    assert f"about {report.labels_needed} more rows" in report.headline[2]

    def with_more(share):
        times = 1 + share * report.labels_needed / 100
        return of_scores(pairs(*((round(n * times), label, score) for n, label, score in counts)))

    assert with_more(1.05).labels_needed == 0
    assert with_more(0.6).labels_needed > 0


def test_the_figures_are_out_of_sample_by_group():
    """Each group has a score of its own and a label drawn by lot, which only a leak could predict."""
    random = np.random.default_rng(1)
    groups = zip(np.sort(random.random(60)), random.random(60) < np.linspace(0.45, 0.55, 60), strict=True)
    rows = [
        {"group": n, "score": s, "label": label} for n, (s, label) in enumerate(groups) for _ in range(20)
    ]
    leaked, honest = of_scores(rows, map={"group": ""}), of_scores(rows)
    assert honest.groups == 60
    assert honest.calibrated.brier.value > 0.25 > leaked.calibrated.brier.value


def test_rows_with_the_same_question_are_one_group_unless_nearly_all_share_it():
    rows = lenient(120)
    assert of_scores([row | {"input": f"q{n // 4}"} for n, row in enumerate(rows)]).groups == 30
    assert of_scores([row | {"input": "Write a poem."} for row in rows]).groups == 120


def test_scores_that_are_already_chances_are_left_as_they_are():
    report = of_scores(pairs((45, 1, 0.9), (5, 0, 0.9), (5, 1, 0.1), (45, 0, 0.1)))
    assert (report.calibration.map, report.calibration.threshold) == (None, 0.7)
    assert kept(report) == ["threshold in use"]


def test_a_bent_curve_gets_an_isotonic_map_from_1000_labels():
    random = np.random.default_rng(0)
    scores = random.random(1500)
    labels = random.random(1500) < np.select([scores < 0.1, scores < 0.9], [0.02, 0.5], 0.98) + 0.3 * (
        (scores > 0.3) & (scores < 0.9)
    )
    rows = [{"score": score, "label": label} for score, label in zip(scores, labels, strict=True)]
    fitted = of_scores(rows).calibration
    assert fitted.map.kind == "isotonic"
    assert [fitted.score(raw) for raw in (0.05, 0.2, 0.6)] == approx([0.02, 0.5, 0.8], abs=0.12)
    assert of_scores(rows[:999]).calibration.map.kind == "logistic"


def test_the_cost_of_a_false_pass_sets_the_threshold():
    even, strict = of_scores(lenient()), of_scores(lenient(), false_pass_cost=9)
    assert strict.calibration.threshold == 0.9
    assert strict.calibrated.fp < even.calibrated.fp


def with_hint(rows, agrees):
    """The answer holds the reference if it is good, or on the other rows if it is bad."""
    random = np.random.default_rng(5)
    hits = [bool(row["label"]) == (random.random() < agrees) for row in rows]
    return [
        row | {"reference": "Lima", "output": f"{row['output']} {'Lima' if hit else 'Cusco'}"}
        for row, hit in zip(rows, hits, strict=True)
    ]


def first_word_judge():
    return Judge("Score it.", ScriptedModel(lambda call: scored(float(answer_in(call.messages).split()[0]))))


def test_a_signal_is_fused_only_if_it_helps():
    assert of_scores(with_hint(lenient(skill=1), 0.5)).calibration.fusion is None
    rows = with_hint(lenient(skill=1), 0.9)
    report = of_scores(rows)
    assert {"substring", "recall"} < set(report.calibration.fusion.weights)
    assert report.calibrated.brier.value < report.baselines["signals"].brier.value
    assert report.baselines["substring"].judge_gain.high < 0
    assert of_scores(rows, fuse=[]).calibration.fusion is None


def test_the_criterion_that_matters_gets_the_weight():
    rubric = Rubric(criteria=[{"name": name, "question": "Is it?"} for name in ("right", "long", "kind")])

    def reply(call):
        grades = zip(("right", "long", "kind"), answer_in(call.messages).split(), strict=True)
        return {"criteria": {name: {"reason": "so", "grade": grade} for name, grade in grades}}

    random = np.random.default_rng(0)
    answers = random.choice(["yes", "no"], (200, 3))
    rows = [{"output": " ".join(it), "label": (it[0] == "yes") != (random.random() < 0.05)} for it in answers]
    judge = Judge(rubric, ScriptedModel(reply))
    report = calibrate(judge, rows)
    assert report.calibrated.kappa.low > report.raw.kappa.high
    fitted = judge.with_calibration(report.calibration)
    assert fitted.score(output="yes no no").score > 0.8 > 0.2 > fitted.score(output="no yes yes").score


def test_fused_checks_apply_later_and_other_checks_get_the_plain_map():
    rows = [row | {"reference": None} for row in with_hint(lenient(skill=1), 0.9)]
    judge, checks = first_word_judge(), {"contains": "Lima"}
    report = calibrate(judge, rows, checks=checks)
    assert "check:outcome" in report.calibration.fusion.weights
    assert report.baselines["checks"].kappa.value > 0.7

    def verdict(checks):
        fitted = judge.with_calibration(report.calibration)
        return score_dataset([{"output": "0.85 Lima"}], fitted, checks=checks)[0].verdict

    assert (verdict(checks).score, verdict(checks).notes) == (approx(0.9, abs=0.07), [])
    for other in (None, {"contains": "a"}, {**checks, "max_words": 9}):
        assert verdict(other).score == report.calibration.score(0.85) < 0.7
        assert "the same checks (contains)" in verdict(other).notes[0]


def test_only_labelled_rows_are_judged_and_the_others_are_counted():
    rows = [
        *lenient(60),
        {"output": "never judged", "label": ""},
        {"output": "never judged", "labels": [1, 0]},
        {"output": "never judged", "label": 0, "status": "timeout"},
        {"output": "7", "label": 1},
    ]
    report = calibrate(echo_judge(), rows)
    assert (report.rows, report.unlabelled, report.incomplete, report.unscored) == (60, 2, 1, 1)
    assert report.unscored_causes == {"bad_reply": 1}


@pytest.mark.parametrize(
    ("last", "options", "message"),
    [
        ({"label": "unsure"}, {}, "row 31.*'unsure' is not a label"),
        ({"label": 1}, {"by": "topik"}, "--by: .* no column 'topik'"),
        ({"label": 1}, {"map": {"label": ""}}, "no label column"),
        ({"label": 1}, {"fuse": "words"}, "fuse"),
        ({"label": 1}, {"min_kappa": 0.5}, "no option 'min_kappa'"),
    ],
)
def test_bad_input_costs_no_call(last, options, message):
    with pytest.raises(InputError, match=message):
        calibrate(Judge("Score it.", ScriptedModel([])), [*lenient(30), {"output": "x", **last}], **options)


@pytest.mark.parametrize(
    ("rows", "explanation"),
    [
        (pairs((30, 1, 0.9), (5, 1, 0.1)), "every scored row is labelled pass"),
        (pairs((30, 1, 0.9), (3, 0, 0.1)), "there are 30 and 3"),
        (pairs((1, 0, 0.1)), "every scored row is labelled fail"),
        (pairs((30, 1, 0.8), (30, 0, 0.8)), "every score is 0.8"),
        (pairs((30, 1, 0.1), (30, 0, 0.9)), "no better than chance"),
        (pairs((30, 1, None), (30, 0, "")), "no labelled row has a score"),
        ([row | {"group": "one"} for row in lenient(40)], "there are 1 and 1"),
    ],
)
def test_what_cannot_be_fitted_is_explained(rows, explanation):
    report = of_scores(rows, by="label")
    assert explanation in report.headline[0]
    assert report.calibration is None and report.calibrated.kappa.value is None
    assert "nan" not in (json.dumps(report.model_dump(), allow_nan=False) + str(report)).lower()
    assert report.check(min_kappa=0.5)[0] != "passed"
    with pytest.raises(InputError, match=explanation):
        report.save("fit.json")


def test_a_judge_that_guesses_is_not_called_better_than_chance():
    for seed in range(3):
        assert "chance" in " ".join(of_scores(lenient(100, seed, skill=0), min_score=0.85).headline)


def test_grades_and_scores_on_other_scales():
    rows = [{"label": grade, "score": score} for grade, score in zip(range(1, 6), "14497", strict=True)]
    with pytest.raises(InputError, match=r"row 2, column 'score': 4 is not a score.*--score-scale"):
        of_scores(rows, scale="1-5")
    report = of_scores(rows, scale="1-5", score_scale="0-10")
    assert report.raw.spearman.value == approx(0.8721, abs=1e-4)
    assert (report.raw.tp, report.raw.tn) == (2, 3)


def test_slices():
    good, bad = pairs((20, 1, 1), (20, 0, 0)), pairs((10, 1, 0), (10, 0, 1))
    report = of_scores([row | {"Topic": "sums"} for row in good] + bad, by="topic")
    found = [(each.value, each.rows, each.in_use.kappa.value) for each in report.slices]
    assert found == [("sums", 40, 1), ("", 20, -1)]


def test_the_most_confident_disagreements_are_listed_and_remembered():
    rows = [
        {"output": score, "label": label} for score, label in [("0.8", 0), ("0.1", 1), ("1", 0), ("1", 1)]
    ]
    report = calibrate(echo_judge(), rows, disagreements=2, store="judge.db")
    assert [(row.name, row.score, row.reason) for row in report.disagreements] == [
        ("3", 1, "because"),
        ("2", 0.1, "because"),
    ]
    assert shown_keys(Store("judge.db")) == {row_key(Evidence("", text, [], [])) for text in ("1", "0.1")}


def test_a_calibrated_judge_is_measured_both_ways():
    judge = echo_judge()
    fitted = judge.with_calibration(calibrate(judge, lenient()).calibration)
    report = calibrate(fitted, lenient(seed=2))
    assert report.raw.kappa.value == 0 < 0.6 < report.current.kappa.value
    assert not any("flatter" in note for note in report.notes)
    assert any("about 300 of these rows" in note for note in calibrate(fitted, lenient()).notes)


def test_the_gate():
    rows = pairs((45, 1, 1), (5, 1, 0), (40, 0, 0), (10, 0, 1))
    report = of_scores(rows)
    report.assert_passed(min_kappa=0.7, min_tpr=0.9, min_tnr=0.8)
    with pytest.raises(GateError, match=r"failed: TNR is 0\.800"):
        report.assert_passed(min_kappa=0.7, min_tnr=0.81)
    with pytest.raises(InputError, match="NaN"):
        report.assert_passed(min_kappa=float("nan"))
    unsure = of_scores(rows + pairs((10, 0, None)))
    gates = [unsure.check(min_tnr=bar)[0] for bar in (0.6, 0.8, 0.82, 0.9)]
    assert gates == ["passed", "inconclusive", "inconclusive", "failed"]


def test_judges_are_compared_on_the_rows_that_all_scored():
    random = np.random.default_rng(0)
    rows = [row | {"noisy": np.clip(row["score"] + random.normal(0, 0.2), 0, 1)} for row in lenient()]
    rows[0]["noisy"] = None
    comparison = compare_judges(echo_judge(name="echo"), rows, scores=["noisy", "score"])
    assert (comparison.rows, comparison.best, comparison.calibrated) == (299, "score", True)
    assert comparison.behind["noisy"].low > 0
    assert comparison.headline[1] == "Its lead over echo on scripted cannot be told from noise."


def test_one_cap_holds_for_all_the_judges():
    def priced():
        reply = ScriptedModel.reply(scored(1), usage={"input_tokens": 300})
        return Judge("Score it.", ScriptedModel(lambda call: reply, price=Price(10, 0)))

    one = calibrate(priced(), lenient(30)).cost_usd
    reports = compare_judges([priced(), priced()], lenient(30), max_cost_usd=1.5 * one).judges.values()
    assert [report.unscored > 0 for report in reports] == [False, True]
    assert one < sum(report.spent_usd for report in reports) <= 1.5 * one


def test_a_calibration_knows_the_rows_that_it_was_fitted_on():
    of_scores(rows := lenient(400)).save("fit.json")
    fitted = Calibration.load("fit.json")

    def among(rows):
        return fitted.fitted_among(row_key(Evidence(row["input"], row["output"], [], [])) for row in rows)

    assert (among(rows[::-1]), among(lenient(seed=9))) == (400, 0)
    assert among(rows[:200]) == approx(200, abs=50)
