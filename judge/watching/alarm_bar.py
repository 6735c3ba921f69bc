"""The pass rate that the judges would show for an agent that just meets the bar."""

from collections.abc import Sequence
from typing import NamedTuple

from judge.judging.base import BaseJudge
from judge.running.correction import from_public_data
from judge.score_map.calibration import Calibration
from judge.stats.corrected import Cells, error_rates, unusable


class Bars(NamedTuple):
    pass_rate: float | None
    margin: float
    notes: list[str]


def as_judged(
    bar: float | None, margin: float, judges: Sequence[BaseJudge], min_score: float | None, has_checks: bool
) -> Bars:
    """A judge's errors move a rate, and shrink a difference between two rates."""
    rates, notes = [], []
    for judge in judges:
        if (calibration := judge.calibration) is None:
            continue
        cells = Cells(**calibration.counts.model_dump())
        if why := _mismatch(calibration, judge.bar(min_score)[0]) or unusable(cells):
            notes.append(f"The errors of {judge.name} are not allowed for: {why}.")
        else:
            rates.append(error_rates(cells))
    if not rates:
        return Bars(bar, margin, notes)
    # Judges may fail different good answers, and a check may fail a bad answer that a judge passes.
    kept = max(1 - sum(1 - tpr for tpr, _ in rates), 0)
    let_through = 1 - rates[0][1] if len(judges) == 1 and not has_checks else 0
    shrunk = margin * min(tpr + tnr - 1 for tpr, tnr in rates)
    if bar is None:
        return Bars(None, shrunk, notes)
    shown = bar * kept + (1 - bar) * let_through
    of_bad = f" and {let_through:.0%} of bad ones" if let_through else ""
    notes.append(
        f"By its calibration, the judge passes {kept:.0%} of good answers{of_bad}. A true pass rate of "
        f"{bar * 100:g}% would show as {shown:.1%}, so that is the alarm's bar. To keep {bar * 100:g}%, give "
        "--calibration none."
    )
    return Bars(shown, shrunk, notes)


def _mismatch(calibration: Calibration, min_score: float) -> str | None:
    """Why its error rates may not hold here. A bar that is lowered by mistake would hide a fall."""
    if from_public_data(calibration):
        return "they were measured on other data than yours; `judge calibrate` measures them on your labels"
    if calibration.band:
        return "they are of all rows, and the judge abstains on some"
    return "they were measured at another min_score" if min_score != calibration.threshold else None
