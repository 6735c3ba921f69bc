"""Reads from a row which systems it is about, who won, and what the answers cost."""

from collections.abc import Mapping, Sequence
from typing import Any

from judge.common.digest import digest
from judge.common.errors import InputError, suggest
from judge.common.text import as_text
from judge.core.case import Case
from judge.files.cells import blank, cell, number
from judge.files.fields import find_column, folded
from judge.pairs.pair_judge import POINTS
from judge.pairs.sources import WINNER_WORDS
from judge.ranking.outcomes import SystemAnswer
from judge.reports.slicing import slice_names

_IN_SECONDS = ("seconds", "latency", "latency_s", "latency_seconds", "duration")
_NAMES = {
    "system": ("system", "candidate", "model", "model_name", "variant"),
    "cost_usd": ("cost_usd", "cost", "total_cost"),
    "seconds": (*_IN_SECONDS, "latency_ms", "duration_ms"),
}
SIDES = ("_a", "_b")
FIELDS = [field + side for field in _NAMES for side in ("", *SIDES)]
"""What --map takes for a ranking, besides the usual fields."""


class SystemColumns:
    def __init__(
        self, source: str, columns: Sequence[str], mapped: Mapping[str, str], system: str | None = None
    ) -> None:
        """`system` is that of every row, in place of a column."""
        self._source, self._known, self._system = source, columns, system
        self.used: dict[str, str] = {}
        for field, names in _NAMES.items():
            for side in ("", *SIDES):
                if field + side not in mapped:
                    found = next(filter(None, (find_column(name + side, columns) for name in names)), None)
                else:
                    found = mapped[field + side] and self.column(mapped[field + side], "--map")
                if found:
                    self.used[field + side] = found
        self.has_pairs = "system" not in mapped and all(f"system{side}" in self.used for side in SIDES)
        if not (system or self.has_pairs or "system" in self.used):
            raise InputError(
                f"{source} has no `system` column, nor `system_a` and `system_b`. "
                "Name yours with --map system=COLUMN, or --map system_a=COLUMN --map system_b=COLUMN."
            )

    def column(self, wanted: str, flag: str) -> str:
        if (found := find_column(wanted, self._known)) is None:
            raise InputError(
                f"{flag}: {self._source} has no column {wanted!r}. {suggest(wanted, self._known[:50])}"
            )
        return found

    def answer(self, cells: Mapping[str, Any], place: str, output: Any, side: str = "") -> SystemAnswer:
        column = self.used.get(f"system{side}", "system")
        if not (names := slice_names([self._system or cell(cells, column)])):
            raise InputError(f"{self._source}, {place}: {column!r} is blank. Name the system.")
        length = None if output is None else len(as_text(output))
        cost_usd, seconds = (self._figure(cells, place, it + side) for it in ("cost_usd", "seconds"))
        return SystemAnswer(names[0], length, cost_usd, seconds)

    def _figure(self, cells: Mapping[str, Any], place: str, field: str) -> float | None:
        if (column := self.used.get(field)) is None:
            return None
        given = cell(cells, column)
        try:
            value = number(given.removeprefix("$") if type(given) is str else given)
        except InputError as error:
            fix = f"Correct it, or ignore the column with --map {field}="
            raise InputError(f"{self._source}, {place}, column {column!r}: {error} {fix}") from None
        in_ms = field.startswith("seconds") and folded(column).endswith(("ms", "msa", "msb"))
        return value / 1000 if value and in_ms else value

    def points(
        self, cells: Mapping[str, Any], place: str, column: str, a: SystemAnswer, b: SystemAnswer
    ) -> float | None:
        """a's share of the win. A winner is a side, a tie, or one of the two systems by name."""
        if blank(value := cell(cells, column)):
            return None
        (name,) = slice_names([value])
        word = WINNER_WORDS.get(folded(name.partition("(")[0]))  # as in `tie (bothbad)`
        named = {a.system: 1.0, b.system: 0.0}.get(name)
        if named is not None and word and POINTS[word] != named and a.system != b.system:
            problem = f"{name!r} is both a system and a side. Rename the systems."
        elif named is not None or word:
            return POINTS[word] if word else named
        else:
            problem = (
                f"{name[:40]!r} is not a, b, tie or one of the row's two systems. Correct it, or blank it."
            )
        raise InputError(f"{self._source}, {place}, column {column!r}: {problem}")


def task_and_group(case: Case, *, by_name: bool = False) -> tuple[str, str]:
    """Answers to one task are compared. The tasks of one group are resampled together.

    `by_name` is for rows of separate files, where the id stands in for a missing input.
    """
    if case.input is None and by_name:
        asked: Any = case.name
    else:
        asked = [case.reference, case.context] if case.input is None and case.group is None else case.input
    task = digest([case.group, asked], 16)
    return task, case.group or task
