"""The rows under review, from a file or a report. Only their keys and labels are kept in memory."""

from collections.abc import Container, Iterator

from judge.common.errors import InputError
from judge.core.result import Result
from judge.evidence.evidence import Evidence, row_key
from judge.files.fields import field_of
from judge.files.labels import Label, Scale, read_label
from judge.files.layout import Layout
from judge.files.read import Record, Table
from judge.jobs.options import RowOptions
from judge.reports.report import Report
from judge.running.dataset import Dataset, Row
from judge.store.database import Store
from judge.store.sheets import spooled_row


class ReviewedRows:
    """A row's place counts from 0 among these rows. Its position is the one in the file or the report."""

    def __init__(self, source: Table | Report, store: str, options: RowOptions, scale: Scale | None) -> None:
        self.report: Report | None = None
        self.dataset: Dataset | None = None
        if isinstance(source, Report):
            rows = self._open_report(source, options)
        else:
            self.dataset = dataset = Dataset(source, Store(store), options)
            self.name, self.store, self.layout = dataset.name, dataset.store, dataset.layout
            self.columns, rows = dataset.columns, iter(dataset)
            self._sheet: int | None = dataset.sheet
        self.positions: list[int] = []
        self.keys: list[str | None] = []
        self.groups: list[str | None] = []
        self.places: dict[str, int] = {}
        """The first row with each key."""
        self.given: dict[int, Label] = {}
        """The labels that the file came with, by place."""
        self.rated: dict[int, list[bool]] = {}
        """Where the file has several raters' labels: what each said."""
        for place, (record, case, run) in enumerate(rows):
            self.positions.append(record.position)
            self.groups.append(case.group)
            self.keys.append(key := row_key(Evidence.of(case, run)) if run.completed else None)
            if key:
                self.places.setdefault(key, place)
            try:
                label = read_label(self.layout, record, scale)
            except InputError as error:
                raise InputError(f"{error} If the column holds no labels, pass --map label=") from None
            if key and len(label.ratings) > 1:
                self.rated[place] = [it >= (scale.passing if scale else 1) for it in label.ratings]
            if label.passed is not None:
                self.given[place] = label
        if not self.places:
            raise InputError(f"There is nothing to label: no run in {self.name} completed.")

    def _open_report(self, report: Report, options: RowOptions) -> Iterator[Row]:
        if options.get("limit") or options.get("sample"):
            raise InputError("--limit and --sample pick rows of a file. A report is reviewed whole.")
        self.report, saved, about = report, report.saved, report.about
        self.name, self.store, self.columns = about.source, saved.store, about.columns
        self._sheet = saved.sheet()
        found = {field_of(column) or "": column for column in about.columns} | dict(options.get("map") or {})
        self.layout = Layout(self.name, {it: found[it] for it in ("label", "labels") if found.get(it)}, [])
        return (self._of_result(position, result) for position, result in saved.with_positions())

    def with_labels(self, keys: Container[str | None]) -> list[int]:
        """The places of the rows that have one of these keys, or a label from the file."""
        return [place for place, key in enumerate(self.keys) if key in keys or place in self.given]

    def _of_result(self, position: int, result: Result) -> Row:
        case = result.case
        if self.report is not None and self.report.about.kind == "run":
            name = f"{result.name} {result.wording + 1}.{result.repeat + 1}"
            case = case.model_copy(update={"name": name, "group": case.group or result.name})
        return Row(Record(*spooled_row(self.store, self._sheet, position)), case, result.run)

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, place: int) -> Row:
        position = self.positions[place]
        if self.report is not None:
            return self._of_result(position, self.report.saved.at(position))
        record = Record(*spooled_row(self.store, self._sheet, position))
        return Row(record, *self.layout.read(record))
