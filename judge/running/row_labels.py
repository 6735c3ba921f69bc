"""Finds each row's label: in a column, in `labels_by_id`, or among those given in `judge review`."""

from judge.common.errors import InputError
from judge.evidence.evidence import Evidence, row_key
from judge.files.fields import RANDOM_COLUMN, folded
from judge.files.labels import Label, Scale, has_labels, read_label
from judge.files.layout import Layout
from judge.files.read import Record
from judge.jobs.options import ScoreOptions
from judge.running.dataset import Dataset, Row
from judge.store.labels import random_sample, saved_entries


class RowLabels:
    def __init__(self, dataset: Dataset, options: ScoreOptions, *, from_review: bool) -> None:
        self._dataset = dataset
        self._scale = Scale.of(options.get("scale"), options.get("pass_grade"))
        self.notes: list[str] = []
        self.by_id = self._read_by_id(options)
        self._layout = self._label_layout()
        if from_review:
            self.by_id = self._read_reviewed()
        elif self.by_id is None and not has_labels(self._layout):
            raise InputError(
                f"{dataset.name} has no `label` column. Add one, or name it with --map label=COLUMN."
            )

    def of(self, row: Row) -> Label:
        if self.by_id is not None:
            return self.by_id.get(row.case.name, Label(None))
        return read_label(self._layout, row.record, self._scale)

    def _read_by_id(self, options: ScoreOptions) -> dict[str, Label] | None:
        if (given := options.get("labels_by_id")) is None:
            return None
        layout = Layout("labels_by_id", {"label": "label"}, [])
        records = {str(id): Record(0, f"id {id!r}", {"label": label}) for id, label in given.items()}
        return {id: read_label(layout, record, self._scale) for id, record in records.items()}

    def _label_layout(self) -> Layout:
        """In a file that `judge review` exported, `label` also holds rows that were picked as hard."""
        columns = self._dataset.joined or {column: column for column in self._dataset.columns}
        for name, column in columns.items():
            if folded(name) == folded(RANDOM_COLUMN):
                self.notes.append(f"Only the labels in {column!r} correct the pass rate.")
                return Layout(self._dataset.name, {"label": column}, [])
        return self._dataset.layout

    def _read_reviewed(self) -> dict[str, Label]:
        if self.by_id is not None or self._scale or self._dataset.joined:
            raise InputError("--labels review reads the store's labels, and takes no others and no --scale.")
        rows = [(row.case.name, key_of(row) if row.run.completed else None) for row in self._dataset]
        sample = random_sample(saved_entries(self._dataset.store), [key for _, key in rows])
        if not sample.labels and not sample.waiting:
            raise InputError(
                f"The store has no labels from the random queue for {self._dataset.name}. "
                "Give some in `judge review`, or use the same --store and --map as when you labelled."
            )
        self.notes += sample.notes()
        return {rows[place][0]: Label(passed) for place, passed in sample.labels.items()}


def key_of(row: Row) -> str:
    return row_key(Evidence.of(row.case, row.run))
