"""Whether the scores in a report are raw or calibrated."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

from judge.core.verdict import Verdict
from judge.reports.report import Report

ScoreKind = Literal["raw", "calibrated"]


def is_calibrated(verdict: Verdict) -> bool:
    return verdict.raw_score not in (None, verdict.score)


def score_kind(report: Report, judge: str) -> ScoreKind:
    calibrations = {it.name: it.calibration for it in report.about.judges}
    calibrated = calibrations[judge] if judge in calibrations else judge in _with_calibrated_verdicts(report)
    return "calibrated" if calibrated else "raw"


def shared_kind(reports: Iterable[Report], judge: str | None = None) -> ScoreKind | None:
    """Of one judge, or of all of them. None if there are both kinds, or neither."""
    kinds = {score_kind(it, name) for it in reports for name in it.summary.judges if judge in (None, name)}
    return kinds.pop() if len(kinds) == 1 else None


@lru_cache(maxsize=2)
def _with_calibrated_verdicts(report: Report) -> set[str]:
    """A scenario's own judge is not listed in the report, so only its verdicts tell."""
    return {name for result in report for name, verdict in result.verdicts.items() if is_calibrated(verdict)}
