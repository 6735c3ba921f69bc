"""Copies a table into the store: finds its layout, leaves out its totals and joins its labels."""

from collections.abc import Iterable, Iterator, Sequence

from judge.common.errors import InputError
from judge.files.formats import ReadState
from judge.files.joined_labels import LABEL_FIELDS, JoinedLabels
from judge.files.layout import Layout
from judge.files.read import Record, Table, no_sheets, read_table
from judge.files.survey import Survey
from judge.files.totals import heading, totals_among
from judge.files.trace_rows import with_traces_as_rows
from judge.jobs.options import RowOptions
from judge.store.database import Store
from judge.store.sheets import spool, spooled


class StoredTable:
    """Its rows can be read any number of times in flat memory."""

    sheet: int
    digest: str
    columns: list[str]
    layout: Layout

    def __init__(self, table: Table, store: Store, options: RowOptions, require: Sequence[str]) -> None:
        self.name, self.path, self.store = table.name, table.path, store
        self.joined: dict[str, str] = {}
        """The columns that came from the `labels_file`, by field."""
        self.other_sheets = ""
        self._completed = options.get("completed", ())
        mapped = {field.strip().lower(): column for field, column in (options.get("map") or {}).items()}
        labels_file = options.get("labels_file")
        own = mapped | dict.fromkeys(LABEL_FIELDS if labels_file else (), "")
        notes = self._read(table, options, own, require)
        if labels_file:
            labels_table = read_table(labels_file, encoding=options.get("encoding", "utf-8"))
            labels = JoinedLabels(labels_table, mapped, self.columns)
            self.joined, digest = labels.columns, self.digest
            own |= {field: column for field, column in self.joined.items() if field in LABEL_FIELDS}
            self._load(labels.onto(self._all(), self.layout), own, require)
            self.digest = digest  # adding labels must not stop a job from resuming
            notes += labels.notes
        self.notes = [*table.notes, *notes, *self.layout.notes]

    def require(self, field: str) -> None:
        """A column that is missing may be on another sheet, so the error names those."""
        try:
            self.layout.require(field)
        except InputError as error:
            raise InputError(f"{error} {self.other_sheets}".strip()) from None

    def _read(
        self, table: Table, options: RowOptions, mapped: dict[str, str], require: Sequence[str]
    ) -> list[str]:
        """Loads the rows, without those of totals. Returns notes."""
        if table.reading is None and options.get("sheet") is not None:
            raise no_sheets(table.name)
        reading = table.reading or ReadState()
        reading.sheet, reading.output_mapped = options.get("sheet"), "output" in mapped
        table = with_traces_as_rows(table, options.get("span"), output_mapped=reading.output_mapped)
        headed: list[Record] = []

        def watched() -> Iterator[Record]:
            for record in table:
                if reading.is_grid and heading(record):
                    headed.append(record)
                yield record

        try:
            self._load(watched(), mapped, require)
        except InputError as error:
            raise InputError(f"{error} {reading.other_sheets}".strip()) from None
        self.other_sheets = reading.other_sheets
        if not (totals := totals_among(headed, self._total, self.layout, options.get("totals"))):
            return []
        skipped = {record.position for record in totals}
        kept = ((it.place, it.values) for it in self._all() if it.position not in skipped)
        self._load(Table(self.name, None, [], kept), mapped, require)
        places = ", ".join(record.place for record in totals[:5]) + ", ..." * (len(totals) > 5)
        return [f"Left out of {self.name} as totals: {places}. To grade such rows, give --totals keep."]

    def _load(self, records: Iterable[Record], mapped: dict[str, str], require: Sequence[str]) -> None:
        survey = Survey(self.name)

        def surveyed() -> Iterator[Record]:
            for record in records:
                survey.see(record)
                self._total = record.position + 1
                yield record

        self.sheet, self.digest = spool(self.store, surveyed())
        self.columns = survey.columns
        self.layout = survey.layout(mapped, self._completed, require)

    def _all(self) -> Iterator[Record]:
        return (Record(*row) for row in spooled(self.store, self.sheet))
