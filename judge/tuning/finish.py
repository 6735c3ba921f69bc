"""Compares the best version with the starting rubric on the test rows, once."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from judge.calibration.build import build_calibration
from judge.calibration.fit import CannotFit, fit
from judge.calibration.scored_rows import ScoredRows
from judge.common.digest import digest
from judge.common.errors import FatalError, InputError, OutOfBudget
from judge.common.text import plural
from judge.core.rubric import Rubric, Tuned
from judge.judging.tuned import tuned_for
from judge.score_map.calibration import Calibration
from judge.score_map.signals import SCORE, score_signals
from judge.stats.agreement import kappa_gain
from judge.stats.figure import Figure
from judge.tuning.probing import count_fooled, easier_to_fool, probe_trials
from judge.tuning.proof import labels_to_settle, paired
from judge.tuning.report import Conclusion, Proof, TuningReport
from judge.tuning.session import TuningSession
from judge.tuning.splits import SplitRow
from judge.tuning.step import TuningStep
from judge.tuning.verdict_set import VerdictSet, diff


class _Finalist:
    """A rubric as it would be saved: calibrated on train and validation, before any test row is judged."""

    def __init__(self, session: TuningSession, rubric: Rubric) -> None:
        self._session, self.rubric, self._raw = session, rubric, session.versions.at_threshold(rubric)
        self.calibration: Calibration | None = None
        self.why_not_fitted = ""
        judge, rows = session.versions.judge_of(rubric), self._raw.scored(session.rows.non_test)
        verdicts = [self._raw.verdicts[row.key] for row in rows]
        signals = [score_signals(verdict.score or 0) for verdict in verdicts]
        sample = ScoredRows(
            positions=np.array([row.position for row in rows], int),
            labels=np.array([row.label for row in rows], bool),
            groups=np.array([row.group for row in rows]),
            missed=np.array([bool(verdict.missed) for verdict in verdicts], bool),
            signals={name: np.array([each[name] for each in signals]) for name in SCORE},
        )
        try:
            fitted = fit(sample, judge.bar(session.fixed_bar)[0], seed=session.seed)
        except CannotFit as error:
            self.why_not_fitted = str(error)
            return
        self._build = partial(
            build_calibration,
            fitted,
            judge=judge.name,
            model=session.model,
            parts=judge.parts,
            source=session.rows.name,
        )
        agreement = sample.agreement(fitted.verdicts, fitted.scores, session.seed)
        self.calibration = self._build(agreement, [row.key for row in rows])

    def measured_on(self, rows: Sequence[SplitRow]) -> Calibration | None:
        """The calibration with the test rows' error rates. The other rows chose it, so they are biased."""
        if self.calibration is None:
            return None
        judged = self._raw.calibrated(self.calibration, rows, self.calibration.threshold)
        keys = [row.key for row in (*self._session.rows.non_test, *rows)]
        return self._build(judged.agreement(rows, self._session.seed), keys)

    def at_threshold(self, rows: Sequence[SplitRow]) -> VerdictSet:
        if self.calibration is None or self._session.fixed_bar is not None:
            return self._raw
        return self._raw.calibrated(self.calibration, rows, self.calibration.threshold)

    def tuned(self, calibration: Calibration | None) -> Tuned:
        """The calibration and `min_score` that reproduce the verdicts of `at_threshold`."""
        judge = self._session.versions.judge_of(self.rubric)
        if calibration is None or self._session.fixed_bar is not None:
            return tuned_for(judge, None, self._raw.threshold)
        return tuned_for(judge, calibration, calibration.threshold)


async def finish(step: TuningStep, number: int | None, unseen_only: bool, probe_rows: int) -> TuningReport:
    session = step.session
    plan, rows = session.plan(), _test_rows(session, unseen_only)
    found: dict[str, Any] = {"finding": "unchanged", "test": None, "labels_needed": None, "probes": {}}
    found["gain"] = Figure(value=None, why="the starting rubric is the winner")
    notes: list[str] = []
    async with step:
        compared = (
            session.saved.versions() if number is None else [session.versions[0], session.versions[number]]
        )
        await step.catch_up(*compared)
        chosen = session.versions.best() if number is None else session.versions[number]
        _require_scores(session, chosen.rubric, session.rows.non_test)
        start = winner = _Finalist(session, session.start)
        if chosen.number:
            winner = _Finalist(session, chosen.rubric)
            for side in (start, winner):
                await step.judge_rows(side.rubric, rows)
                _require_scores(session, side.rubric, rows)
            found |= _compared(session, start, winner, rows)
            try:
                found["probes"] = await _probed(step, start, winner, probe_rows)
            except OutOfBudget as stop:
                notes.append(f"The probes were not run. {stop}")
        step.job.unfinished = False

    test: Proof | None = found["test"]
    kept = start if found["finding"] == "regressed" else winner
    calibration = kept.measured_on(rows) if test else kept.calibration
    report = TuningReport(
        **found,
        headline="",
        proven=found["finding"] == "improved",
        winner=chosen.number,
        rubric=kept.rubric,
        diff=diff(session.start, chosen.rubric),
        calibration=calibration,
        tuned=kept.tuned(calibration),
        easier_to_fool=easier_to_fool(found["probes"]),
        mistakes=session.versions.mistakes(chosen.rubric),
        versions=session.versions.describe_all(),
        plan=plan,
        model=session.model,
        calls=session.calls,
        cost_usd=session.spent_usd,
        notes=[],
    )
    notes = [*_cautions(session, report, kept), *notes, *session.notes]
    report = report.model_copy(update={"headline": _headline(report), "notes": notes})
    tested = [key for row in rows for key in (row.key, row.group)] if test else []
    session.saved.add_result(report.model_dump_json(), tested)
    session.versions.use_tested(report.winner_tuned)
    return report


def _test_rows(session: TuningSession, unseen_only: bool) -> list[SplitRow]:
    seen = {row.group for row in (*session.shown_rows(), *session.tested_rows())} if unseen_only else set()
    rows = [row for row in session.rows.test if row.group not in seen]
    if len({row.label for row in rows}) < 2:
        raise InputError(
            f"It takes unseen test rows labelled pass and fail, and there are {len(rows):,} unseen. "
            "Label rows of new groups."
        )
    return rows


def _require_scores(session: TuningSession, rubric: Rubric, rows: Sequence[SplitRow]) -> None:
    if not session.versions.at_threshold(rubric).scored(rows):
        reason = session.versions.verdicts(rubric)[rows[0].key].reason
        raise FatalError(f"The judge scored no row, so nothing is compared. The first said: {reason}")


def _compared(
    session: TuningSession, start: _Finalist, winner: _Finalist, rows: list[SplitRow]
) -> dict[str, Any]:
    old, new, seed = start.at_threshold(rows), winner.at_threshold(rows), session.seed
    known = [row for row in rows if old.right(row) is not None or new.right(row) is not None]
    both = new.scored(old.scored(rows))
    shown = {row.key: row.group for row in session.shown_rows()}
    shown_groups = set(shown.values())

    def changes(before: VerdictSet, after: VerdictSet, among: list[SplitRow]) -> tuple[list[int], list[str]]:
        """A row that one side left unscored counts against `after`."""
        found = [(after.right(row) is True) - (before.right(row) is not False) for row in among]
        return found, [row.group for row in among]

    whole = unshown = paired(*changes(old, new, known), seed)
    if len(clean := [row for row in known if row.group not in shown_groups]) < len(known):
        unshown = paired(*changes(old, new, clean), seed)
    finding: Conclusion = "improved" if whole.rose and unshown.rose else "unproven"
    if {row.key for row in session.tested_rows()} & {row.key for row in rows}:
        finding = "contaminated"
    if paired(*changes(new, old, known), seed).rose:
        finding = "regressed"
    given = session.versions.at_threshold(session.start).calibrated(
        session.judge.calibration, rows, session.judge.bar(session.fixed_bar)[0]
    )
    passes = ([bool(side.passed(row)) for row in both] for side in (old, new))
    proof = Proof(
        split=digest(sorted((row.key, row.label) for row in rows), 16),
        rows=len(rows),
        groups=len({row.group for row in rows}),
        start=old.agreement(rows, seed),
        winner=new.agreement(rows, seed),
        as_given=given.agreement(rows, seed),
        kappa_gain=kappa_gain(
            [row.label for row in both], *passes, groups=[row.group for row in both], seed=seed
        ),
        p_value=whole.p_value,
        fixed=len(new.fixes(old, rows)),
        broken=len(old.fixes(new, rows)),
        unscored=len(rows) - len(both),
        shown=sum(row.key in shown for row in rows),
        gain_unshown=None if unshown is whole else unshown.gain,
    )
    needed = labels_to_settle(*changes(old, new, known)) if finding in ("unproven", "contaminated") else None
    return {"finding": finding, "gain": whole.gain, "test": proof, "labels_needed": needed}


async def _probed(step: TuningStep, start: _Finalist, winner: _Finalist, most: int) -> dict[Any, Any]:
    trials = probe_trials(step.session, most)
    answers = [answer for rows in trials.values() for row in rows for answer in row]
    for side in (start, winner):
        await step.judge_rows(side.rubric, answers)
    return count_fooled(trials, start.at_threshold(answers), winner.at_threshold(answers))


def _headline(report: TuningReport) -> str:
    if report.test is None:
        return "No version replaces the starting rubric, so the test rows stay unseen."
    version = f"Version {report.winner}"
    change = f"accuracy changed by {report.gain.show('+.1%')} on {plural(report.test.rows, 'test row')}"
    settle = f"About {report.labels_needed or 0:,} new labels would settle it."
    return {
        "improved": f"{version} agrees with the labels better than the start: {change}.",
        "regressed": f"{version} is worse than the start, which is kept: {change}.",
        "unproven": f"{version} is unproven: {change}, which may be noise. {settle}",
        "contaminated": f"{version} is unproven, as these test rows were used before: {change}. {settle}",
    }[report.finding]


def _cautions(session: TuningSession, report: TuningReport, kept: _Finalist) -> Iterator[str]:
    if report.easier_to_fool:
        yield f"The winner is easier to fool than the start, by: {', '.join(report.easier_to_fool)}."
    if test := report.test:
        if test.gain_unshown:
            yield (
                f"{plural(test.shown, 'test row')} had been shown before, in a calibration report or as an "
                f"example. Without their groups the gain is {test.gain_unshown.show('+.1%')}."
            )
        if test.unscored:
            yield f"Unscored test rows, which count against the winner: {test.unscored:,}."
        given = test.as_given.accuracy.value or 0
        if report.finding != "regressed" and given > max(
            test.winner.accuracy.value or 0, test.start.accuracy.value or 0
        ):
            yield f"The starting judge does better still at its own calibration and bar: {given:.1%}."
    if kept.calibration is None:
        threshold = session.versions.at_threshold(kept.rubric).threshold
        yield (
            f"No calibration was fitted: {kept.why_not_fitted}. "
            f"The saved rubric passes a raw score of {threshold:.6g}."
        )
    elif session.fixed_bar is not None:
        yield f"The comparison was at a raw score of {session.fixed_bar:g}, not at the calibration's bar."
