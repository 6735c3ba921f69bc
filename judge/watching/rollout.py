"""Whether a new version may take the place of the old."""

from typing import Any

from judge.common.text import plural
from judge.stats.figure import Figure
from judge.stats.rates import wilson
from judge.stats.sequential import difference
from judge.watching.report import Decision, VersionRate
from judge.watching.state import Counts, State, VersionCounts

MAX_ROWS_NEEDED = 100_000_000
_USUAL_RATE = 0.9
_START_AGAIN = (
    "More rows will not change that. Fix the cause, then start again with another --name. "
    "First move the watched files away, if there are any, or they are read again."
)


def rollout_fields(
    state: State, column: str, names: tuple[str, str], margin: float, unfinished: str | None
) -> dict[str, Any]:
    """The fields of a WatchReport that are about the roll-out. `unfinished` holds a promotion."""
    old, new = state.old, state.new
    figure = Figure(value=None, why="a version has no scored rows")
    if old.units and new.units:
        low, high = difference(_passes_and_units(old), _passes_and_units(new), margin)
        figure = Figure(value=new.passes / new.units - old.passes / old.units, low=low, high=high)
    said, needed = decision(state, margin, unfinished), None
    points = _points(figure) if figure.value is not None else ""
    found = f"{names[1]} against {names[0]}: {points}." if points else _missing_version(state, column, names)
    if new.forbidden:
        reason = f"{names[1]} did something forbidden in {plural(new.forbidden, 'row')}."
    elif said == "roll back":
        reason = f"{names[1]} passes less often than {names[0]}: {points}."
    elif said == "promote":
        reason = f"{names[1]} is no more than {margin * 100:.3g} points below {names[0]}: {points}."
    elif state.counts.rows and not (old.rows or new.rows or new.over_cap or state.other_versions):
        reason = f"{found} Check the column's name."
    elif unverified := _unverified(state):
        reason = f"{found} A forbidden action cannot be ruled out in {unverified}. {_START_AGAIN}"
    elif new.units and not _has_passed(new):
        reason = f"No row of {names[1]} has passed. If {names[0]} fails too, look at the checks and judges."
    elif unfinished and decision(state, margin, None) == "promote":
        reason = f"{found} But {unfinished}. Ask again."
    elif new.over_cap:
        reason = (
            f"{found} But {plural(new.over_cap, 'row')} of {names[1]} came after a spending cap was reached, "
            "and could hide failures. Lower --sample-rate, or raise the cap and give another --name."
        )
    elif _decision(old, new, margin, 0) == "promote":
        skipped = plural(state.counts.bad_records, "bad record")
        reason = f"{found} But {skipped} could hide failures of {names[1]}."
    else:
        needed = _rows_needed(old, new, margin)
        more = f"About {needed:,} more rows are needed" if needed else "More rows are unlikely to decide it"
        if _hidden_failures(old, new) / max(new.units, 1) > margin / 2:
            found += f" {names[1]} has more unscored rows than {names[0]}, and they could hide failures."
        reason = f"{found} {more}, if the rates stay as they are."
    versions = {
        name: VersionRate(rows=it.rows, pass_rate=wilson(*_passes_and_units(it)))
        for name, it in zip(names, (old, new), strict=True)
    }
    return {
        "rollout": said,
        "rollout_reason": reason,
        "difference": figure,
        "rows_needed": needed,
        "versions": versions,
    }


def _passes_and_units(version: VersionCounts) -> tuple[float, float]:
    return min(max(version.passes, 0), version.units), version.units  # sums of shares drift in the last digit


def _points(figure: Figure) -> str:
    value, low, high = ((it or 0) * 100 for it in (figure.value, figure.low, figure.high))
    return f"{value:+.1f} points ({low:+.1f} to {high:+.1f})"


def _missing_version(state: State, column: str, names: tuple[str, str]) -> str:
    absent = " or ".join(
        repr(name) for name, it in zip(names, (state.old, state.new), strict=True) if not it.units
    )
    others = (
        f" Other values there: {', '.join(map(repr, state.other_versions))}." if state.other_versions else ""
    )
    return f"No decided row has {absent} in {column!r}.{others}"


def _hidden_failures(old: VersionCounts, new: VersionCounts) -> float:
    """The new version's unscored units beyond the old one's share. To promote it, they count as failures."""
    if not (old.rows and new.units):
        return 0
    excess = max(new.unscored - new.rows * old.unscored / old.rows, 0)
    return excess * new.units / (new.rows - new.unscored)


def _unverified(state: State) -> str | None:
    """Where the new version may have done something forbidden without it being seen."""
    shown = f"(see `judge show {state.failing_report}`)"
    if state.new.unverified:
        return f"{plural(state.new.unverified, 'row')} of the new version {shown}"
    if rows := state.no_version.unverified + state.no_version.forbidden:
        return f"{plural(rows, 'row')} with no version {shown}"
    return unread_input(state.counts, Counts()) if state.forbids else None


def unread_input(counts: Counts, before: Counts) -> str | None:
    """What could not be read since the counts were as `before`."""
    if bad := counts.bad_records - before.bad_records:
        return plural(bad, "bad record")
    lost = counts.unread_bytes - before.unread_bytes
    return f"{plural(lost, 'byte')} of removed files" if lost else None


def _has_passed(version: VersionCounts) -> bool:
    return version.passes > 1e-9  # sums of shares drift in the last digit


def decision(state: State, margin: float, unfinished: str | None) -> Decision:
    """To promote the new version, each of its rows over a cap and each bad record counts as a failure."""
    said = _decision(state.old, state.new, margin, state.counts.bad_records + state.new.over_cap)
    return "hold" if said == "promote" and (unfinished or _unverified(state)) else said


def _decision(old: VersionCounts, new: VersionCounts, margin: float, unseen_rows: int) -> Decision:
    if new.forbidden:
        return "roll back"
    if not (old.units and new.units):
        return "hold"
    unseen = unseen_rows * new.units / max(new.rows - new.unscored, 1)
    said = decide(_passes_and_units(old), _passes_and_units(new), margin, _hidden_failures(old, new) + unseen)
    return "hold" if said == "promote" and not _has_passed(new) else said


def decide(old: tuple[float, float], new: tuple[float, float], margin: float, hidden: float = 0) -> Decision:
    """Each side is (passes, count). A version that is surely worse is rolled back, even within the margin."""
    if difference(old, new, margin)[1] < 0:
        return "roll back"
    return "promote" if difference(old, (new[0], new[1] + hidden), margin)[0] > -margin else "hold"


def _rows_needed(old: VersionCounts, new: VersionCounts, margin: float) -> int | None:
    """With the traffic split as it has been, or evenly while a version has had none."""
    units, hidden = old.units + new.units, _hidden_failures(old, new) / max(new.units, 1)
    pooled = (old.passes + new.passes) / units if units else _USUAL_RATE
    rates = [it.passes / it.units if it.units else pooled for it in (old, new)]
    share = new.units / units if old.units and new.units else 0.5
    more = 10.0
    while more < MAX_ROWS_NEEDED:
        olds, news = old.units + more * (1 - share), new.units + more * share
        if decide((rates[0] * olds, olds), (rates[1] * news, news), margin, hidden * news) != "hold":
            rows = more * ((old.rows + new.rows) / units if units else 1)
            return int(float(f"{rows:.2g}"))
        more *= 1.1
    return None
