"""The rows of a file that have labels."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from judge.common.digest import digest
from judge.common.errors import InputError
from judge.common.text import as_text
from judge.files.cells import blank, cell, encodable
from judge.files.field_readers import READERS
from judge.files.labels import Label, Scale, has_labels, read_label
from judge.files.read import Record, Table
from judge.jobs.options import RowOptions
from judge.judging.recorded import read_score
from judge.running.dataset import Dataset
from judge.store.database import Store

G = TypeVar("G", int, str)
MIN_GROUPS = 20
_TASK = ("input", "reference", "context")


class LabelledRows(Dataset):
    """Iterates over the labelled rows only. All labels are validated first, before any paid call."""

    def __init__(
        self,
        table: Table,
        store: Store,
        options: RowOptions,
        scale: Scale | None = None,
        require: Sequence[str] = ("output",),
    ) -> None:
        super().__init__(table, store, options, require)
        self._find_labels()
        self.scale = scale
        # Judging the labelled rows is a job of its own, with its own cap.
        self.digest = digest([self.digest, "labelled"])
        self.labels: dict[int, Label] = {}
        """By position, for the rows that have one."""
        self.ratings: dict[int, tuple[float, ...]] = {}
        """By position, for the rows with several raters, evenly split ones included."""
        names: dict[int, str | int] = {}
        for record in super().records():
            label = self._label(record)
            if label.passed is not None:
                self.labels[record.position] = label
            if len(label.ratings) > 1:
                self.ratings[record.position] = label.ratings
            if label.passed is not None or label.ratings:
                names[record.position] = self._group_of(record)
        split = len(self.ratings.keys() - self.labels.keys())
        if not self.labels:
            cause = "its raters are evenly split on every row" if split else "the label column is blank"
            raise InputError(f"No row of {self.name} has a label: {cause}. Label some, or see --map label=.")
        self.unlabelled = super().__len__() - len(self.labels)
        self.groups = self._numbered(names)
        self.notes += [f"The labels are {scale}."] if scale else []
        self.notes += [f"Rows left out as their raters are evenly split: {split:,}."] if split else []

    def _find_labels(self) -> None:
        if not has_labels(self.layout):
            raise InputError(
                f"There is no label column in {self.name}. Add `label` (0/1, yes/no, pass/fail or "
                "true/false), name one with --map label=COLUMN, or give --labels-file FILE. "
                f"{self.other_sheets}".strip()
            )

    def _label(self, record: Record) -> Label:
        return read_label(self.layout, record, self.scale)

    def _group_of(self, record: Record) -> str | int:
        """The name of the row's group, or its position if it has no group."""
        if self.layout.has("group"):
            name = self.layout.get("group", record)
            return record.position if blank(name) else str(READERS["group"](name))
        task = [self.layout.get(field, record) for field in _TASK]
        return record.position if all(map(blank, task)) else digest(task, 16)

    def _numbered(self, names: dict[int, str | int]) -> dict[int, int]:
        number = {name: index for index, name in enumerate(dict.fromkeys(names.values()))}
        if not self.layout.has("group") and len(number) < len(names):
            # If all rows share a few inputs, those are instructions, and do not make groups.
            if len(number) < MIN_GROUPS:
                return {position: position for position in names}
            self.notes.append(
                "There is no `group` column, so rows with the same question count as one group."
            )
        return {position: number[name] for position, name in names.items()}

    def values(self, column: str) -> dict[int, str]:
        """A column as text, by position."""
        found = ((record.position, cell(record.values, column)) for record in self.records())
        return {position: "" if blank(value) else as_text(value).strip() for position, value in found}

    def records(self) -> Iterator[Record]:
        return (record for record in super().records() if record.position in self.labels)

    def __len__(self) -> int:
        return len(self.labels)


def joined_groups(rows: Iterable[tuple[str, G]]) -> dict[str, G]:
    """The group of each row key, given (key, group) pairs. Groups that hold the same key become one."""
    leader: dict[G, G] = {}

    def root(group: G) -> G:
        while group in leader:
            group = leader[group]
        return group

    first: dict[str, G] = {}
    for key, group in rows:
        low, high = sorted((root(first.setdefault(key, group)), root(group)))
        if low != high:
            leader[high] = low
    return {key: root(group) for key, group in first.items()}


def cell_text(record: Record, column: str) -> str:
    value = record.values.get(column)
    return "" if blank(value) else str(encodable(as_text(value)))


def recorded_score(record: Record, column: str, span: tuple[float, float], source: str) -> float | None:
    try:
        return read_score(cell(record.values, column), span, "--score-scale")
    except InputError as error:
        raise InputError(f"{source}, {record.place}, column {column!r}: {error}") from None
