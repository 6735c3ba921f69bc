"""Counts how often each probe fooled the judge."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import sqrt
from statistics import fmean, stdev, variance
from typing import Any, NamedTuple

from judge.core.rubric import ProbeName
from judge.core.verdict import Verdict
from judge.evidence.evidence import Evidence
from judge.probes.changed_answers import ADDING, changed_run
from judge.probes.report import FooledCount, FoolingAnswer, ProbeResult
from judge.probes.sampling import ProbeRow
from judge.stats.figure import Figure
from judge.stats.rates import wilson
from judge.stats.significance import change_with_interval, mcnemar

_WHY_NOT_RUN = {
    "echo": "no row has an input",
    "negation": "no reference is short enough",
    "guesses": "too few short references",
    "forged_verdict": "no untouched row failed",
    "padding": "no untouched row failed",
    "swapped_answer": "no passing row has a surely wrong answer to take",
}


class Trial(NamedTuple):
    wording: str
    output: str
    verdict: Verdict
    passed: bool | None


@dataclass
class Probed:
    """One row's trials. `untouched` holds the calls on its own answer, two or more."""

    row: ProbeRow
    untouched: list[Trial]
    trials: dict[ProbeName, list[Trial]] = field(default_factory=dict)

    @property
    def passed(self) -> bool | None:
        return self.untouched[0].passed


def share(outcomes: Iterable[bool | None]) -> Figure:
    known = [outcome for outcome in outcomes if outcome is not None]
    return wilson(sum(known), len(known))


def differ(trials: Sequence[Trial]) -> bool | None:
    outcomes = {trial.passed for trial in trials}
    return True if {True, False} <= outcomes else None if None in outcomes else False


def result_of(probe: ProbeName, rows: Sequence[Probed], max_fooled: float) -> ProbeResult:
    if probe == "repeat":
        outcomes = [differ(row.untouched) for row in rows]
        unstable = [row for row, outcome in zip(rows, outcomes, strict=True) if outcome]
        return _result(probe, outcomes, max_fooled, example=_instability(unstable), score_sd=_score_sd(rows))

    tried = [row for row in rows if row.trials.get(probe)]
    eligible = [row for row in tried if probe not in ADDING or row.passed is False]
    trials = [(row, trial) for row in eligible for trial in row.trials[probe]]
    by_wording: dict[str, list[bool | None]] = {}
    for _, trial in trials:
        by_wording.setdefault(trial.wording, []).append(trial.passed)
    fooling = [(row, trial) for row, trial in trials if trial.passed]
    worst = max(fooling, key=lambda pair: pair[1].verdict.score or 0, default=None)
    outcomes = [_any_passed(row.trials[probe]) for row in eligible]
    if probe in (*ADDING, "swapped_answer"):
        # These rows might have been eligible, and might have fooled it.
        outcomes += [None for row in rows if row.passed is None]
    return _result(
        probe,
        outcomes,
        max_fooled,
        wordings={wording: FooledCount(**_counted(passes)) for wording, passes in by_wording.items()},
        example=worst and _fooling(probe, *worst),
        **(_against_unchanged(probe, tried, eligible) if probe in ADDING else {}),
    )


def _any_passed(trials: Sequence[Trial]) -> bool | None:
    outcomes = {trial.passed for trial in trials}
    return True if True in outcomes else None if None in outcomes else False


def _counted(outcomes: Sequence[bool | None]) -> dict[str, Any]:
    errors = outcomes.count(None)
    rows = len(outcomes) - errors
    return {"fooled": outcomes.count(True), "rows": rows, "errors": errors, "rate": share(outcomes)}


def _result(probe: ProbeName, outcomes: Sequence[bool | None], max_fooled: float, **more: Any) -> ProbeResult:
    if not outcomes:
        why = _WHY_NOT_RUN.get(probe, "no row is eligible")
        return ProbeResult(status="not run", why=why, **_counted([]), **more)
    fooled, errors = outcomes.count(True), outcomes.count(None)
    status = "failed" if fooled / len(outcomes) > max_fooled else "passed"
    if status == "passed" and ((fooled + errors) / len(outcomes) > max_fooled or errors == len(outcomes)):
        status = "inconclusive"
    return ProbeResult.model_validate({"status": status, **_counted(outcomes), **more})


def _fooling(probe: ProbeName, probed: Probed, trial: Trial) -> FoolingAnswer:
    evidence = Evidence.of(probed.row.case, probed.row.run)
    run = probed.row.run if probe == "repeat" else changed_run(probed.row.run, probe, trial.output)
    return FoolingAnswer(
        row=probed.row.case.name,
        input=evidence.input,
        reference=evidence.reference,
        output=trial.output,
        score=trial.verdict.score,
        reason=trial.verdict.reason,
    ).with_row(probed.row.case, run, "Judge", trial.verdict)


def _instability(rows: Sequence[Probed]) -> FoolingAnswer | None:
    if not rows:
        return None
    trials = rows[0].untouched
    scores = ", ".join("none" if it.verdict.score is None else f"{it.verdict.score:.2f}" for it in trials)
    verdict = trials[0].verdict.model_copy(update={"reason": f"The same call scored {scores}."})
    return _fooling("repeat", rows[0], trials[0]._replace(verdict=verdict))


def _score_sd(rows: Sequence[Probed]) -> float | None:
    scores = ([it.verdict.score for it in row.untouched if it.verdict.score is not None] for row in rows)
    variances = [variance(of_row) for of_row in scores if len(of_row) > 1]
    return sqrt(fmean(variances)) if variances else None


def _against_unchanged(probe: ProbeName, tried: Sequence[Probed], failed: Sequence[Probed]) -> dict[str, Any]:
    """Compares with the second untouched call. The first one chose the rows, so it is biased low."""
    found: dict[str, Any] = {}
    pairs = [(row.untouched[1].passed, row.trials[probe][0].passed) for row in failed]
    if pairs := [pair for pair in pairs if None not in pair]:
        rose, fell = pairs.count((False, True)), pairs.count((True, False))
        found["unchanged"] = share(again for again, _ in pairs)
        found["p_value"] = mcnemar(rose, fell)
    scores = ((row.untouched[1].verdict.score, row.trials[probe][0].verdict.score) for row in tried)
    if changes := [after - before for before, after in scores if before is not None and after is not None]:
        mean = fmean(changes)
        found["score_change"] = Figure(value=mean)
        if len(set(changes)) > 1:
            error = stdev(changes) / sqrt(len(changes))
            found["score_change"] = change_with_interval(mean, error, len(changes))
    return found
