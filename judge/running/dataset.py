"""A file of rows, checked whole before any call is paid for."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from judge.core.case import Case
from judge.core.errors import InputError, suggest
from judge.core.run import Run
from judge.files.cells import cell
from judge.files.fields import folded
from judge.files.layout import Survey
from judge.files.read import Record, Table
from judge.running.options import RowOptions
from judge.running.row_checks import RowChecks
from judge.store.database import Store
from judge.store.sheets import spool, spooled


class Row(NamedTuple):
    record: Record
    case: Case
    run: Run


class Dataset:
    """The rows are spooled into the store, so they can be read any number of times in flat memory."""

    def __init__(
        self, table: Table, store: Store, options: RowOptions, require: Sequence[str] = ("output",)
    ) -> None:
        self.name = table.name
        self.store = store
        self.checks: RowChecks | None = None
        self._carried: dict[str, str] = {}
        self._total = 0
        survey = Survey(table.name)
        self.sheet, self.digest = spool(store, self._surveyed(table, survey))
        self.columns = survey.columns
        self.layout = survey.layout(options.get("map"), options.get("completed", ()), require)
        self.notes = [*table.notes, *self.layout.notes]

        self._drawn = chosen_positions(self._total, options)
        sample = len(self._drawn) if self._drawn else self._total
        self._count = min(options.get("limit") or sample, sample)
        if self._count < self._total:
            which = f"a sample of {self._count:,}" if self._drawn else f"the first {self._count:,}"
            self.notes.append(f"Only {which} of {self._total:,} rows.")

    def _surveyed(self, table: Table, survey: Survey) -> Iterator[Record]:
        for record in table:
            survey.see(record)
            self._total += 1
            yield record

    def __len__(self) -> int:
        return self._count

    def records(self) -> Iterator[Record]:
        rows = spooled(self.store, self.sheet)
        chosen = (Record(*row) for row in rows if self._drawn is None or row[0] in self._drawn)
        return islice(chosen, self._count)

    def __iter__(self) -> Iterator[Row]:
        for record in self.records():
            case, run = self.layout.read(record)
            if self._carried:
                data = {name: cell(record.values, column) for name, column in self._carried.items()}
                run = run.model_copy(update={"data": data})
            yield Row(record, self.checks.applied(case, record) if self.checks else case, run)

    def column(self, wanted: str, flag: str) -> str:
        """A column or a dotted path, spelt as the file spells it."""
        fits = [column for column in self.columns if folded(column) == folded(wanted)]
        if wanted not in self.columns and len(fits) == 1:
            return fits[0]
        if wanted in self.columns or any(cell(row.values, wanted) is not None for row in self.records()):
            return wanted
        raise InputError(
            f"{flag}: {self.name} has no column {wanted!r}. {suggest(wanted, self.columns[:50])}"
        )

    def carry(self, readers: Mapping[str, Callable[[Any], object]]) -> None:
        """Puts these columns in each `Run.data`, once their readers have accepted every cell."""
        for name, read in readers.items():
            self._carried[name] = column = self.column(name, "Recorded scores")
            for record in self.records():
                try:
                    read(cell(record.values, column))
                except InputError as error:
                    raise InputError(f"{self.name}, {record.place}, column {column!r}: {error}") from None

    @property
    def whole(self) -> bool:
        return self._count == self._total


def chosen_positions(total: int, options: RowOptions) -> set[int] | None:
    """Those that `sample` draws, or None for all."""
    size = options.get("sample") or total
    return set(random.Random(options.get("seed", 0)).sample(range(total), size)) if size < total else None
