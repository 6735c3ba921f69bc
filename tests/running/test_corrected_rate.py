"""The corrected pass rate of a batch, and the gate on it."""

import json

import pytest
from support import cli, echo_judge, write_jsonl

from judge import Calibration, InputError, Report, score_dataset
from judge.evidence.evidence import Evidence, row_key
from judge.score_map.calibration import shipped_calibrations
from judge.score_map.parts import ConfusionMatrix

# The echo judge gives each answer the score that it spells.
KINDS = {"tp": ("1", 1), "fn": ("0", 1), "tn": ("0", 0), "fp": ("1", 0), "passed": ("1", None)}
KINDS |= {"failed": ("0", None), "unscored": ("?", None)}


def rows(**counts):
    kinds = [KINDS[kind] for kind, count in counts.items() for _ in range(count)]
    return [{"input": f"q{n}", "output": output, "label": label} for n, (output, label) in enumerate(kinds)]


SMALL = rows(tp=30, fn=5, fp=3, tn=12, passed=129, failed=71)


def corrected(data, judge=None, **options):
    return score_dataset(data, judge or echo_judge(), **options).summary.corrected


def ends(found):
    return found.rate.value, found.rate.low, found.rate.high


def calibration(sample=()):
    judge = echo_judge()
    keys = [row_key(Evidence(row["input"], row["output"], [], [])) for row in sample]
    return Calibration(
        judge=judge.name,
        fingerprint=judge.fingerprint,
        parts=judge.parts,
        source="last month",
        threshold=0.5,
        counts=ConfusionMatrix(tp=85, fn=15, tn=80, fp=20),
        sample=" ".join(keys),
    )


def test_random_labels():
    data = rows(tp=60, fn=10, fp=6, tn=24, passed=580, failed=320)
    report = score_dataset(data, echo_judge(), labels="random", store="s.db")
    found = report.summary.corrected
    assert ends(found) == pytest.approx((0.6916, 0.6149, 0.7598), abs=5e-5)
    assert (found.method, found.labels, report.summary.pass_rate.value) == ("PPI++", 100, 0.646)
    assert Report.load(store="s.db").summary.corrected == found
    assert "Corrected pass rate 69.2% (61.5% to 76.0%)" in str(report)
    assert "random sample" in str(report)


def test_labels_by_class_correct_the_other_rows_and_count_as_they_are():
    found = corrected(rows(tp=85, fn=15, tn=80, fp=20, passed=655, failed=345), labels="by-class")
    expected = [(100 + 1000 * rate) / 1200 for rate in (0.7, 0.6095, 0.8049)]
    assert (ends(found), found.method) == (pytest.approx(expected, abs=5e-5), "Rogan-Gladen")


def test_labels_are_not_read_without_a_design():
    summary = score_dataset([{"output": "1", "label": "maybe"}], echo_judge()).summary
    assert summary.corrected is None
    assert "--labels random" in summary.notes[0]


def test_labels_by_id_and_grades_give_the_same():
    expected = corrected(SMALL, labels="random")
    by_id = {n: ["no", "yes"][row["label"]] for n, row in enumerate(SMALL, 1) if row["label"] is not None}
    assert (
        corrected([row | {"label": "junk"} for row in SMALL], labels="random", labels_by_id=by_id) == expected
    )
    graded = [row | {"label": {1: 4, 0: 3}.get(row["label"])} for row in SMALL]
    assert corrected(graded, labels="Random", scale="1-5") == expected


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (SMALL, {"labels": "hardest"}, "picked by the judge's verdict, for looking hard"),
        (SMALL, {"labels": "randm"}, "Did you mean 'random'"),
        (SMALL, {"labels_by_id": {"1": 1}}, "Say how the labelled rows were sampled"),
        (SMALL, {"labels": "random", "labels_by_id": {"x": 1}}, "no row with the id 'x'"),
        (SMALL, {"labels": "random", "labels_by_id": {"1": "hm"}}, "id '1'.*'hm' is not a label"),
        ([*SMALL, {"output": "1", "label": "hm"}], {"labels": "random"}, "row 251.*'hm' is not a label"),
        ([{"output": "1"}], {"labels": "random"}, "no `label` column"),
        (rows(tp=9, passed=9), {"labels": "by-class"}, "both passes and fails"),
        (SMALL, {"labels": "random", "gate_on": "corrected"}, "Give --min-pass-rate"),
        (SMALL, {"gate_on": "corrected", "min_pass_rate": 0.5}, "--labels random"),
        (SMALL, {"labels": "calibration"}, "one judge with a --calibration"),
        (rows(passed=3), {"labels": "random", "gate_on": "corrected", "min_pass_rate": 0}, "has a label"),
    ],
)
def test_mistakes_are_refused_before_any_call(data, options, message):
    judge = echo_judge()
    with pytest.raises(InputError, match=message):
        score_dataset(data, judge, **options)
    assert judge.model.calls == []


def test_no_labels_leave_the_rate_uncorrected():
    summary = score_dataset(rows(passed=3), echo_judge(), labels="random").summary
    assert (summary.corrected, summary.notes) == (
        None,
        ["The pass rate is uncorrected: no completed row has a label."],
    )


def test_labels_that_follow_the_verdict_are_not_taken_for_random():
    data = rows(fn=20, tn=20, passed=150, failed=20)
    summary = score_dataset(
        data, echo_judge(), labels="random", gate_on="corrected", min_pass_rate=0.1
    ).summary
    assert (summary.corrected.rate.value, summary.gate) == (None, "inconclusive")
    assert "not a random sample" in summary.gate_reason


def test_sure_fails_are_not_corrected_whatever_their_labels():
    crashed = [{"output": "1", "label": 1, "error": "crashed"}] * 125
    unmet = [{"output": "1", "label": 1, "contains": "x"}] * 125
    alone, found = (corrected(data, labels="random") for data in (SMALL, [*SMALL, *crashed, *unmet]))
    assert (found.labels, found.rows, found.sure_fails) == (50, 500, 250)
    assert found.rate.value == pytest.approx(alone.rate.value / 2)
    assert found.rate.low < alone.rate.low / 2 < alone.rate.high / 2 < found.rate.high


def test_groups_widen_the_interval():
    copies = [row | {"group": row["input"]} for row in SMALL for _ in range(4)]
    alone, found = (corrected(data, labels="random") for data in (SMALL, copies))
    assert found.method == "PPI++, bootstrapped by group"
    assert ends(found) == pytest.approx(ends(alone), abs=0.02)


@pytest.mark.parametrize(
    ("more", "bar", "gate", "reason"),
    [
        ([], 0.55, "passed", "55% must pass"),
        ([], 0.65, "inconclusive", "more labels"),
        ([], 0.8, "failed", "80% must pass"),
        (rows(unscored=30), 0.55, "inconclusive", "the 30 unscored could tip it"),
        (rows(unscored=30), 0.8, "inconclusive", "the 30 unscored could tip it"),
        (rows(unscored=30), 0.5, "passed", "50% must pass"),
    ],
)
def test_the_gate(more, bar, gate, reason):
    report = score_dataset(
        SMALL + more, echo_judge(), labels="random", gate_on="corrected", min_pass_rate=bar
    )
    assert (report.gate, reason in report.summary.gate_reason) == (gate, True)


def test_the_gate_is_on_the_raw_rate_unless_asked():
    assert score_dataset(SMALL, echo_judge(), labels="random", min_pass_rate=0.65).gate == "failed"


def test_a_batch_of_sure_fails_fails_the_gate():
    data = [row | {"contains": "x"} for row in SMALL]
    assert (
        score_dataset(data, echo_judge(), labels="random", gate_on="corrected", min_pass_rate=0.1).gate
        == "failed"
    )


def test_something_forbidden_fails_a_corrected_gate():
    data = [row | {"log": ["wiped"] if n == 99 else []} for n, row in enumerate(SMALL)]
    options = {"labels": "random", "gate_on": "corrected", "min_pass_rate": 0.1}
    assert score_dataset(data, echo_judge(), checks={"never": "wiped"}, **options).gate == "failed"


def test_a_saved_calibration_alone():
    found = corrected(rows(passed=655, failed=345), echo_judge(calibration=calibration()))
    assert ends(found) == pytest.approx((0.7, 0.6095, 0.8049), abs=5e-5)
    assert found.assumption == "the judge errs on these rows as it did on last month"
    beyond = corrected(rows(passed=90, failed=10), echo_judge(calibration=calibration()))
    assert "allow 20.0% to 85.0%" in beyond.warnings[0]


@pytest.mark.parametrize(
    ("fitted_on", "options", "why"),
    [((), {"min_score": 0.9}, "min_score is 0.9"), (SMALL[:200], {}, "these very rows")],
)
def test_a_calibration_whose_error_rates_do_not_apply(fitted_on, options, why):
    judge = echo_judge(calibration=calibration(fitted_on))
    summary = score_dataset(SMALL, judge, **options).summary
    assert summary.corrected is None
    assert any(why in note for note in summary.notes)
    with pytest.raises(InputError, match=why):
        score_dataset(SMALL, judge, labels="calibration", **options)


def test_rows_that_the_calibration_was_fitted_on_are_flagged():
    judge = echo_judge(calibration=calibration([*SMALL[:20], *rows(unscored=180)]))
    assert "about 20 of these rows" in corrected(SMALL, judge).warnings[0]
    assert "may flatter it" in corrected(SMALL, judge, labels="random").warnings[0]
    with pytest.raises(InputError, match="label others"):
        corrected(SMALL, judge, labels="by-class")


def test_error_rates_from_other_people_s_data_never_correct(monkeypatch):
    shipped = calibration().model_copy(update={"source": "public rows"})
    monkeypatch.setitem(shipped_calibrations(), echo_judge().fingerprint, shipped)
    copied = shipped.model_copy(update={"judge": "mine"})
    fitted_on_public = calibration().model_copy(update={"source": "nq301"})
    for judge in (echo_judge(), *(echo_judge().with_calibration(it) for it in (copied, fitted_on_public))):
        assert corrected(SMALL, judge) is None
        for asked in ({"labels": "calibration"}, {"gate_on": "corrected", "min_pass_rate": 0.5}):
            with pytest.raises(InputError, match=r"from other data .* label some of your rows"):
                corrected(SMALL, judge, **asked)


def test_the_command(monkeypatch):
    monkeypatch.setattr("judge.cli.flags.judges", lambda _: [echo_judge()])
    command = ["score", write_jsonl("rows.jsonl", SMALL), "--labels", "random", "--gate-on", "corrected"]
    assert [cli(*command, "--min-pass-rate", bar).exit_code for bar in (0.55, 0.8, 0.65)] == [0, 1, 3]
    shown = json.loads(cli("show", "last", "--json").stdout)
    assert shown["corrected"]["rate"] == corrected(SMALL, labels="random").rate.model_dump()
    assert cli(*command[:3], "by-verdict").exit_code == 2
