"""Splits rows by group into train, validation and test, the same way every time."""

from collections import Counter
from typing import NamedTuple, cast, get_args

from judge.calibration.labelled_rows import MIN_GROUPS, cell_text, joined_groups
from judge.common.digest import digest
from judge.common.errors import InputError
from judge.core.case import Case
from judge.core.run import Run
from judge.evidence.evidence import Evidence, row_key
from judge.files.fields import folded
from judge.files.labels import Scale, read_label
from judge.files.read import Table
from judge.jobs.options import RowOptions
from judge.running.dataset import Dataset
from judge.store.database import Store
from judge.store.tuning import save_splits, saved_splits
from judge.tuning.report import Split, SplitSize

SPLITS: tuple[Split, ...] = get_args(Split)
"""In order from the most exposed to the least."""
TRAIN_SHARE, TEST_SHARE = 0.4, 0.3
_NOTE_COLUMNS = ("note", "notes", "labelnote")


class SplitRow(NamedTuple):
    position: int
    key: str
    group: str
    label: bool
    note: str
    case: Case
    run: Run

    @property
    def evidence(self) -> Evidence:
        return Evidence.of(self.case, self.run)


class SplitRows:
    """Gives every row a split, and keeps the labelled rows in memory."""

    def __init__(self, table: Table, store: Store, options: RowOptions, scale: Scale | None) -> None:
        mapped = dict(options.get("map") or {})
        noted = mapped.pop("note", None)
        # A temporary store: the rows change with each new label, and the real one would keep every copy.
        dataset = Dataset(table, Store(), options | {"map": mapped})
        wanted = _NOTE_COLUMNS if noted is None else [folded(noted)]
        notes = next((column for column in dataset.columns if folded(column) in wanted), "")
        if noted and not notes:
            raise InputError(f"--map note: {dataset.name} has no column {noted!r}.")
        self.name, self.path, self.notes = dataset.name, table.path, dataset.notes

        found: dict[int, tuple[str, str]] = {}
        labelled, self._positions = [], {}
        for record, case, run in dataset:
            evidence = Evidence.of(case, run)
            key, task = row_key(evidence), [evidence.input, evidence.reference, evidence.context]
            found[record.position] = key, digest(case.group or (task if any(task) else key), 16)
            self._positions[case.name] = record.position
            label = read_label(dataset.layout, record, scale).passed
            if label is not None and run.completed and not run.unread:
                note = cell_text(record, notes)
                labelled.append(SplitRow(record.position, key, "", label, note, case, run))

        # If all rows share a few inputs, those are instructions, and do not make groups.
        alone = not dataset.layout.has("group") and len({group for _, group in found.values()}) < MIN_GROUPS
        group_of = {key: key for key, _ in found.values()} if alone else joined_groups(found.values())
        splits = _assigned(group_of, store, options.get("seed", 0))
        self._splits = {position: cast(Split, splits[key]) for position, (key, _) in found.items()}
        self.train, self.validation, self.test = (
            [row._replace(group=group_of[row.key]) for row in labelled if splits[row.key] == split]
            for split in SPLITS
        )
        self.non_test = self.train + self.validation
        """The rows that may be judged before the finish."""

    def split_of(self, row: int | str) -> Split | None:
        return self._splits.get(self._positions.get(row, -1) if isinstance(row, str) else row)

    def sizes(self) -> dict[Split, SplitSize]:
        total = Counter(self._splits.values())
        return {
            split: SplitSize(
                rows=len(rows),
                groups=len({row.group for row in rows}),
                passes=sum(row.label for row in rows),
                unlabelled=total[split] - len(rows),
            )
            for split, rows in zip(SPLITS, (self.train, self.validation, self.test), strict=True)
        }


def _assigned(group_of: dict[str, str], store: Store, seed: int) -> dict[str, str]:
    """The split of each row key and group. A new group's split depends only on its own hash."""
    saved = saved_splits(store)
    before: dict[str, set[str | None]] = {}
    for key, group in group_of.items():
        before.setdefault(group, {saved.get(group)}).add(saved.get(key))
    # A group with rows in several splits goes to the most exposed, so no seen row becomes a test row.
    splits: dict[str, str] = {
        group: next((split for split in SPLITS if split in known), None) or _drawn(group, seed)
        for group, known in before.items()
    }
    splits |= {key: splits[group] for key, group in group_of.items()}
    save_splits(store, {key: split for key, split in splits.items() if saved.get(key) != split})
    return splits


def _drawn(group: str, seed: int) -> Split:
    draw = int(digest([seed, group], 8), 16) / 16**8
    return "train" if draw < TRAIN_SHARE else "validation" if draw < 1 - TEST_SHARE else "test"
