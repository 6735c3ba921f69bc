"""Sorts the rows or scenarios of two reports into regressions, fixes and the other kinds of change."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from judge.reports.comparison import KINDS, MAX_WITH_TURNS, Change, ChangeKind
from judge.reports.pairing import ReportItems
from judge.reports.turn_differences import TurnDifference, first_differences
from judge.stats.rates import Gate
from judge.stats.significance import Test

_Names = tuple[str | None, str | None]
"""An item's name in the old report and in the new, or None in the one that lacks it."""
_BY_STATUSES: dict[tuple[Gate, Gate], ChangeKind] = {
    ("passed", "failed"): "regressions",
    ("failed", "passed"): "fixed",
    ("failed", "failed"): "old_failures",
    ("passed", "passed"): "still_passing",
}


class _StoredChanges(Sequence[Change]):
    """Holds only names. A change is read from the store when it is asked for."""

    def __init__(self, names: Sequence[_Names], read: Callable[[_Names], Change]) -> None:
        self._names, self._read = names, read

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return list(map(self._read, self._names[index]))
        return self._read(self._names[index])


def changes_by_kind(
    old: ReportItems,
    new: ReportItems,
    joined: Mapping[str, str],
    tests: Mapping[str, Test],
    absent: ChangeKind,
) -> dict[str, Sequence[Change]]:
    """`absent` is the kind of an item that only the old report has."""
    names: dict[ChangeKind, list[_Names]] = {kind: [] for kind in KINDS}
    for name, item in new.items.items():
        kind: ChangeKind = "new"
        if name in joined:
            statuses = old.items[joined[name]].result.status, item.result.status
            kind = _BY_STATUSES.get(statuses, "inconclusive")
        names[kind].append((joined.get(name), name))
    taken = set(joined.values())
    names[absent] += [(name, None) for name in old.items if name not in taken]
    failing: tuple[ChangeKind, ...] = ("regressions", "inconclusive", "fixed", "old_failures")
    turns = _turns_that_differ(old, new, [it for kind in failing for it in names[kind][:MAX_WITH_TURNS]])

    def read(pair: _Names) -> Change:
        was, now = pair
        return Change(
            name=now or was or "",
            old=None if was is None else old.full_result(was),
            new=None if now is None else new.full_result(now),
            test=None if now is None else tests.get(now),
            old_name=None if now in (None, was) else was,
            partings=turns.get(pair, []),
        )

    return {kind: _StoredChanges(names[kind], read) for kind in KINDS}


def _turns_that_differ(
    old: ReportItems, new: ReportItems, names: list[_Names]
) -> dict[_Names, list[TurnDifference]]:
    pairs = [(was, now) for was, now in names if was is not None and now is not None]
    after = new.report.saved.chats_named([now for _, now in pairs]) if pairs else {}
    before = old.report.saved.chats_named([was for was, _ in pairs]) if after else {}
    return {(was, now): first_differences(before.get(was, []), after.get(now, [])) for was, now in pairs}
