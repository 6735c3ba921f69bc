"""Labels that are kept in a file of their own, and joined to the rows by id."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from judge.common.errors import InputError
from judge.files.cells import blank
from judge.files.field_readers import READERS
from judge.files.fields import ALIASES, RANDOM_COLUMN, find_column
from judge.files.layout import Layout
from judge.files.read import Record, Table
from judge.files.survey import Survey
from judge.files.totals import heading

LABEL_FIELDS = ("label", "labels")


class JoinedLabels:
    """`mapped` is what `--map` says, and `taken` are the columns that the rows have of their own."""

    def __init__(self, table: Table, mapped: Mapping[str, str], taken: Sequence[str]) -> None:
        self.name = table.name
        records = list(table)
        self.notes = list(table.notes)
        layout = self._layout(records, mapped)
        self.columns = {it: f"joined_{it}" if it in taken else it for it in layout.columns if it != "id"}
        """For `label`, `labels` and `random_label`, the column that the rows get."""
        self._found: dict[str, tuple[str, dict[str, Any]]] = {}
        self._maybe_totals: set[str] = set()
        for record in records:
            cells = {column: layout.get(field, record) for field, column in self.columns.items()}
            if all(map(blank, cells.values())):
                continue
            place = f"{self.name}, {record.place}"
            if blank(given := layout.get("id", record)):
                raise InputError(f"{place}: the label has no id. Add it, or remove the row.")
            if (id := READERS["id"](given)) in self._found:
                raise InputError(
                    f"{place}: an earlier row has the id {id[:80]!r} too. "
                    "Keep one, or put several raters' labels in one `labels` cell."
                )
            self._found[id] = place, cells
            self._maybe_totals.update([id] if heading(record) else [])

    def _layout(self, records: list[Record], mapped: Mapping[str, str]) -> Layout:
        survey = Survey(self.name)
        for record in records:
            survey.see(record)
        # A row from a trace has the trace's id, which tracing tools export as `trace_id`.
        names = (mapped.get("id") or "id", "id", "trace_id")
        id_column = next(filter(None, (find_column(name, survey.columns) for name in names)), None)
        if id_column is None:
            raise InputError(f"{self.name} has no `id` column, by which its labels are joined. Add one.")
        # The other fields are unmapped, since those columns may hold anything.
        others = dict.fromkeys(READERS.keys() & ALIASES.keys(), "")
        own = {field: column for field, column in mapped.items() if field in LABEL_FIELDS}
        layout = survey.layout(others | own | {"id": id_column}, require=())
        columns = {field: layout.columns[field] for field in ("id", *LABEL_FIELDS) if layout.has(field)}
        if len(columns) == 1:
            raise InputError(
                f"{self.name} has no `label` column. Add one, or name it with --map label=COLUMN."
            )
        if random := find_column(RANDOM_COLUMN, survey.columns):
            columns[RANDOM_COLUMN] = random
        return Layout(self.name, columns, [])

    def onto(self, records: Iterable[Record], layout: Layout) -> Iterator[Record]:
        unmatched, nothing = set(self._found), dict.fromkeys(self.columns.values())
        for record in records:
            given = layout.get("id", record)
            unmatched.discard(id := str(record.position + 1) if blank(given) else READERS["id"](given))
            place, cells = self._found.get(id, ("", nothing))
            place = f"{record.place} (labelled in {place})" if place else record.place
            yield Record(record.position, place, record.values | cells)
        joined = len(self._found) - len(unmatched)
        by = "id" if layout.has("id") else "row number, from 1"
        self.notes.append(f"Labels joined from {self.name} by {by}: {joined:,}.")
        if stray := [id for id in self._found if id in unmatched and id not in self._maybe_totals]:
            problem = f"{self._found[stray[0]][0]}: {layout.name} has no row with the id {stray[0][:80]!r}"
            if not layout.has("id"):
                raise InputError(f"{problem}. It has no `id` column: name one with --map id=COLUMN.")
            if not joined:
                raise InputError(f"{problem}, or with any other id of that file. Check both `id` columns.")
            self.notes.append(f"{problem}. Labels left out for that reason: {len(stray):,}.")
