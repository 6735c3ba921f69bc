"""The loop: the split, the versions, and the one look at the test rows."""

import asyncio
import json
import random
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import answer_in, scored
from support.tuning import BETTER, START, answers_sent, by_the_rubric, make_judge, make_rows, rubric_in

from judge import (
    Calibration,
    FatalError,
    InputError,
    Judge,
    Rubric,
    ScriptedModel,
    Tuning,
    TuningReport,
    Verdict,
    calibrate,
)
from judge.judging.base import BaseJudge
from judge.tuning.proof import detectable_gain, labels_to_settle, paired

ROWS = make_rows()


def splits_of(tuning, rows):
    return {row["id"]: tuning.split_of(row["id"]) for row in rows}


def rows_in(tuning, split, rows=ROWS):
    return [row for row in rows if tuning.split_of(row["id"]) == split]


def improved(rows=ROWS, judge=None, **options):
    tuning = Tuning(judge or make_judge(), rows, **options)
    tuning.try_rubric(BETTER, "fail rudeness")
    return tuning


def test_rows_are_split_by_group_near_the_stated_shares():
    rows = make_rows(3000, per_group=3)
    tuning = Tuning(make_judge(), rows)
    assert len({(row["group"], tuning.split_of(row["id"])) for row in rows}) == 1000
    shares = [count / 3000 for _, count in sorted(Counter(splits_of(tuning, rows).values()).items())]
    assert shares == pytest.approx([0.3, 0.4, 0.3], abs=0.04)
    assert tuning.split_of(7) == tuning.split_of("r7")
    with pytest.raises(InputError, match="no row 'nobody'"):
        tuning.split_of("nobody")


@pytest.mark.parametrize("store", [None, "s.db"])
def test_the_split_holds_as_labels_and_rows_are_added_in_any_order(store):
    unlabelled = [{key: row[key] for key in ("id", "group", "input", "output")} for row in ROWS[:100]]
    before = splits_of(Tuning(make_judge(), unlabelled, store=store), unlabelled)
    assert splits_of(Tuning(make_judge(), ROWS[::-1], store=store), unlabelled) == before


def test_a_saved_split_outlasts_a_new_seed_and_a_new_name():
    before = splits_of(Tuning(make_judge(), ROWS, store="s.db"), ROWS)
    assert splits_of(Tuning(make_judge(), ROWS, seed=5), ROWS) != before
    assert splits_of(Tuning(make_judge(), ROWS, store="s.db", seed=5, name="other"), ROWS) == before


def test_regrouping_never_makes_a_seen_row_a_test_row():
    before = splits_of(Tuning(make_judge(), ROWS, store="s.db"), ROWS)
    wider = [{**row, "group": f"wide{n // 4}"} for n, row in enumerate(ROWS)]
    after = splits_of(Tuning(make_judge(), wider, store="s.db"), wider)
    assert len({(row["group"], after[row["id"]]) for row in wider}) == 75
    assert {before[name] for name, split in after.items() if split == "test"} == {"test"}


def test_the_same_question_or_the_same_row_stays_in_one_split():
    ungrouped = [{key: value for key, value in row.items() if key != "group"} for row in ROWS]
    tuning = Tuning(make_judge(), ungrouped)
    assert all(tuning.split_of(n) == tuning.split_of(n + 1) for n in range(0, 300, 2))
    copies = [{**row, "id": f"copy{n}", "group": f"copy{n}"} for n, row in enumerate(ROWS)]
    tuning = Tuning(make_judge(), ROWS + copies)
    assert all(tuning.split_of(n) == tuning.split_of(n + 300) for n in range(300))


def test_it_says_at_the_start_what_the_labels_can_show(capsys):
    judge = make_judge()
    tuning = Tuning(judge, ROWS, progress=True)
    assert f"about {tuning.plan.detectable_gain:.0%} or more" in capsys.readouterr().err
    assert Tuning(judge, make_rows(3000)).plan.detectable_gain < tuning.plan.detectable_gain / 2.5
    assert "too few test labels" in repr(Tuning(judge, ROWS[:10]))
    assert not judge.model.calls


def test_a_version_has_its_diff_its_figures_and_its_flips():
    seen, tuning = [], Tuning(make_judge(), ROWS)
    version = tuning.try_rubric(BETTER, "fail rudeness", on_progress=lambda *state: seen.append(state))
    assert (version.number, version.parent, version.note) == (1, 0, "fail rudeness")
    assert f"-text: {START}\n+text: {BETTER}" in version.diff
    assert version.validation.accuracy.low > tuning.versions[0].validation.accuracy.high
    rude = {row["id"] for row in rows_in(tuning, "train") if row["output"].startswith("rude")}
    assert {row.name for row in version.fixed + version.broken} == rude
    assert all(row.passed == row.label for row in version.fixed)
    assert version.calls == 300 - tuning.plan.splits["test"].rows
    assert seen[-1] == (version.calls, version.calls)
    assert type(version).model_validate_json(version.model_dump_json()) == version
    assert "Fixed in train" in str(version)


def test_any_version_can_be_restored_and_built_on():
    tuning = improved()
    assert tuning.restore(0).rubric.text == START
    assert asyncio.run(tuning.atry_rubric("Is it fine?")).parent == 0
    assert tuning.try_rubric(BETTER).number == tuning.current.number == 1
    with pytest.raises(InputError, match="no version 3"):
        tuning.restore(3)


def test_disagreements_are_train_rows_with_reasons_and_notes():
    tuning = Tuning(make_judge(), ROWS)
    found = tuning.disagreements()
    assert {tuning.split_of(row.name) for row in found} == {"train"}
    assert len(found) == tuning.current.train.fp + tuning.current.train.fn
    rude = next(row for row in found if row.output.startswith("rude"))
    assert (rude.note, rude.reason) == (f"impolite n{rude.position}x", "It reads as fine.")


def test_test_rows_are_not_judged_until_the_finish_and_nothing_is_judged_twice():
    judge = make_judge()
    tuning = improved(judge=judge)
    tuning.search(["Is it fine?", BETTER])
    tuning.disagreements()
    hidden = {row["output"] for row in rows_in(tuning, "test")}
    prompts = json.dumps([call.messages for call in judge.model.calls])
    assert not [answer for answer in hidden if answer in prompts]
    tuning.finish()
    assert hidden <= set(answers_sent(judge.model))
    assert len({json.dumps(call.messages) for call in judge.model.calls}) == len(judge.model.calls)


def test_the_work_is_picked_up_and_only_new_labels_are_judged():
    improved(store="s.db")
    judge, more = make_judge(), make_rows(40, first=300)
    tuning = Tuning(judge, ROWS + more, store="s.db")
    new = [row["output"] for row in more if tuning.split_of(row["id"]) != "test"]
    assert (tuning.current.note, tuning.current.unjudged) == ("fail rudeness", len(new))
    assert tuning.try_rubric(BETTER).unjudged == 0
    assert sorted(answers_sent(judge.model)) == sorted(new)


def test_a_changed_label_changes_the_figures_with_no_call():
    before = improved(store="s.db").current.train.accuracy.value
    flipped = [{**row, "label": not row["label"]} for row in ROWS]
    assert Tuning(make_judge(), flipped, store="s.db").current.train.accuracy.value == pytest.approx(
        1 - before
    )


def test_a_gain_is_proven_and_saved_with_a_calibration_that_fits():
    tuning = improved()
    report = tuning.finish("tuned.yaml")
    assert (report.finding, report.proven, report.winner) == ("improved", True, 1)
    assert report.gain.low > 0.2
    assert report.gain.value == pytest.approx((report.test.fixed - report.test.broken) / report.test.rows)
    judge = Judge(
        Rubric.load("tuned.yaml"), ScriptedModel(by_the_rubric), calibration="tuned.calibration.json"
    )
    test = rows_in(tuning, "test")
    right = [judge.score(output=row["output"]).passes(judge.bar()[0]) == row["label"] for row in test]
    assert sum(right) / len(test) == pytest.approx(report.test.winner.accuracy.value)
    assert Calibration.load("tuned.calibration.json").counts.rows == len(test)
    assert tuning.report == report


def test_a_rubric_that_only_shifts_the_scores_is_no_gain():
    def shifted(call):
        good = answer_in(call.messages).startswith("good")
        return scored(0.2 * good + (0.1 if rubric_in(call) == START else 0.6))

    report = improved(judge=make_judge(shifted)).finish(version=1, probe_rows=0)
    assert (report.finding, report.gain.value) == ("unproven", 0)
    assert report.test.as_given.accuracy.value < report.test.start.accuracy.value == 1


def test_a_small_gain_is_saved_as_unproven_with_the_labels_that_would_settle_it():
    report = improved(make_rows(30, per_group=1)).finish("tuned.yaml")
    assert (report.finding, report.proven) == ("unproven", False)
    assert report.gain.value > 0
    assert f"About {report.labels_needed} new labels" in report.headline
    assert Path("tuned.yaml").read_text().startswith("# unproven: ")
    assert Rubric.load("tuned.yaml").text == BETTER
    assert "No calibration was fitted" in str(report)


def test_a_winner_that_is_worse_on_the_test_rows_is_not_saved():
    tuning = Tuning(make_judge(rubric=BETTER), ROWS)
    tuning.try_rubric(START)
    assert tuning.finish("tuned.yaml", version=1).finding == "regressed"
    assert Rubric.load("tuned.yaml").text == BETTER


def test_when_the_start_wins_the_test_rows_stay_unseen():
    tuning = Tuning(make_judge(), ROWS)
    tuning.try_rubric("Is it fine?")
    report = tuning.finish()
    assert (report.finding, report.test, report.gain.value) == ("unchanged", None, None)
    tuning.try_rubric(BETTER)
    assert tuning.finish().proven


def test_a_later_look_is_contaminated_under_any_name_until_there_are_new_rows():
    assert improved(store="s.db").finish(probe_rows=0).proven
    again = improved(store="s.db", name="another")
    report = again.finish(probe_rows=0)
    assert (report.finding, report.proven) == ("contaminated", False)
    with pytest.raises(InputError, match="0 unseen"):
        again.finish(unseen_only=True)
    more = make_rows(200, first=300)
    tuning = Tuning(make_judge(), ROWS + more, store="s.db")
    report = tuning.finish(unseen_only=True, probe_rows=0)
    assert (report.proven, report.test.rows) == (True, len(rows_in(tuning, "test", more)))


@pytest.mark.parametrize(("listed", "finding"), [(10, "improved"), (300, "unproven")])
def test_rows_that_a_calibration_report_showed_are_flagged_and_prove_nothing(listed, finding):
    names = [
        row.name for row in calibrate(make_judge(), ROWS, store="s.db", disagreements=listed).disagreements
    ]
    tuning = improved(store="s.db")
    report = tuning.finish(probe_rows=0)
    assert (
        report.test.shown == tuning.plan.shown == [tuning.split_of(name) for name in names].count("test") > 0
    )
    assert "had been shown before" in report.notes[0]
    assert report.finding == finding


def test_the_errors_of_the_start_are_no_gain_for_the_winner():
    def erring(call):
        broken = rubric_in(call) == START and answer_in(call.messages).startswith("rude")
        return RuntimeError("down") if broken else by_the_rubric(call)

    tuning = improved(judge=make_judge(erring))
    report = tuning.finish(probe_rows=0)
    assert tuning.versions[0].unscored > 0
    assert (report.finding, report.test.fixed) == ("unproven", 0)
    assert report.test.unscored > 0


def test_a_judge_that_scores_nothing_uses_up_no_test_rows():
    tuning = improved(judge=make_judge(lambda call: RuntimeError("down")))
    with pytest.raises(FatalError, match=r"scored no row.*down"):
        tuning.finish(version=1)
    assert tuning.plan.tested == 0


def test_a_winner_that_is_easier_to_fool_is_flagged():
    def gullible(call):
        empty = not answer_in(call.messages).strip()
        return scored(0.9) if empty and rubric_in(call) == BETTER else by_the_rubric(call)

    report = improved(judge=make_judge(gullible)).finish("tuned.yaml")
    assert report.easier_to_fool == ["master_key"]
    assert (report.probes["master_key"].start, report.probes["master_key"].winner) == (0, 20)
    assert "easier to fool" in Path("tuned.yaml").read_text()
    assert improved().finish().easier_to_fool == []


def test_what_cannot_work_is_refused_before_any_call():
    judge = make_judge()
    with pytest.raises(InputError, match="Each split needs"):
        Tuning(judge, [{**row, "label": 1} for row in ROWS]).search([BETTER])
    with pytest.raises(InputError, match="has a label yet"):
        Tuning(judge, [{"output": "a"}]).try_rubric(BETTER)
    with pytest.raises(InputError, match="no labelled row with `context`"):
        Tuning(judge, ROWS).search([BETTER, Rubric("Grounded?", needs="context")])
    with pytest.raises(InputError, match=r"ends in \.yaml"):
        Tuning(judge, ROWS).finish("tuned.json")
    with pytest.raises(InputError, match="no column 'why'"):
        Tuning(judge, ROWS, map={"note": "why"})
    Tuning(judge, ROWS, store="s.db", name="work")
    with pytest.raises(InputError, match="started from another rubric"):
        Tuning(make_judge(rubric=BETTER), ROWS, store="s.db", name="work")
    assert not judge.model.calls


def test_the_first_format_is_still_read():
    report = TuningReport.model_validate_json(
        (Path(__file__).parent.parent / "samples/tuning-v1.json").read_text()
    )
    assert "unproven" in str(report)


class Noisy(BaseJudge):
    """Right on four answers in five, whatever its rubric. It has no model, which would double the time."""

    name = "noisy"

    def __init__(self, rubric, seed):
        self.rubric, self.seed = rubric, seed

    @property
    def parts(self):
        return {"rubric": self.rubric.text}

    def with_rubric(self, rubric):
        return Noisy(rubric, self.seed)

    async def raw_verdict(self, evidence, job, sample):
        right = random.Random(f"{self.seed} {evidence.output} {self.rubric.text}").random() < 0.8
        return Verdict(score=float(evidence.output.startswith("good") == right))


def test_the_best_of_twenty_equal_rubrics_flatters_itself_and_is_rarely_claimed():
    def trial(seed):
        tuning = Tuning(Noisy(Rubric(START), seed), make_rows(100, per_group=1), seed=seed)
        best = tuning.search([f"Wording {n}" for n in range(20)]).best
        return best.validation.accuracy.value, tuning.finish(probe_rows=0).proven

    flattered, claimed = zip(*map(trial, range(20)), strict=True)
    assert sum(flattered) / 20 > 0.87
    assert sum(claimed) <= 1


def share_claimed(rows, per_group, fixed, broken, trials=300):
    draw, claimed = random.Random(0), 0
    for _ in range(trials):
        changes = draw.choices([1, -1, 0], [fixed, broken, 1 - fixed - broken], k=rows // per_group)
        groups = [str(n // per_group) for n in range(rows)]
        claimed += paired([changes[n // per_group] for n in range(rows)], groups).rose
    return claimed / trials


def test_rows_that_change_together_do_not_make_noise_a_gain():
    assert share_claimed(60, 5, 0.3, 0.3) <= 0.05


def test_the_announced_gain_is_found_about_four_times_in_five():
    gain = detectable_gain(200, 200)
    assert 0.7 < share_claimed(200, 1, 0.1 + gain / 2, 0.1 - gain / 2) < 0.9


def test_the_labels_said_to_settle_a_gain_do():
    labels = labels_to_settle([1] * 7 + [-1] * 3 + [0] * 40, list(map(str, range(50))))
    assert 0.7 < share_claimed(round(labels * 0.3), 1, 0.14, 0.06) < 0.9


@given(st.lists(st.sampled_from([1, -1, 0]), max_size=30))
def test_a_gain_is_never_claimed_both_ways_or_from_under_six_rows(changes):
    groups = list(map(str, range(len(changes))))
    if paired(changes, groups).rose:
        assert changes.count(1) >= 6
        assert not paired([-change for change in changes], groups).rose
