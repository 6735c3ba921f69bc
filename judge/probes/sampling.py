"""Chooses the rows to probe."""

from collections.abc import Iterable, Sequence
from heapq import nsmallest
from typing import NamedTuple

from judge.common.digest import digest
from judge.core.case import Case
from judge.core.run import Run
from judge.evidence.evidence import Evidence


class ProbeRow(NamedTuple):
    position: int
    case: Case
    run: Run
    group: str | None
    """With none, rows that have the same question are one group."""
    preferred: bool = False


def choose_rows(rows: Iterable[ProbeRow], needs: Sequence[str], most: int, seed: int) -> list[ProbeRow]:
    """A random row from each of `most` random groups, preferred rows first, in flat memory.

    It skips the rows that a judge with these `needs` could not score.
    """
    kept: dict[str, ProbeRow] = {}

    def rank(row: ProbeRow) -> tuple[bool, str]:
        return not row.preferred, digest([seed, row.position])

    def first_groups() -> dict[str, ProbeRow]:
        return dict(nsmallest(most, kept.items(), key=lambda item: (not item[1].preferred, item[0])))

    for row in rows:
        evidence = Evidence.of(row.case, row.run)
        if row.run.completed and not row.run.unread and all(map(evidence.has, needs)):
            question = [evidence.input, evidence.context] if evidence.input else [row.position]
            group = digest([seed, row.group or question])
            kept[group] = min(kept.get(group, row), row, key=rank)
            if len(kept) > 2 * most:
                kept = first_groups()
    return list(first_groups().values())
