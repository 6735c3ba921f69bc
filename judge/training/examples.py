"""The rows that a judge learns from, and the fields of them that it can read."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from judge.calibration.fit import MIN_GROUPS_PER_CLASS
from judge.calibration.labelled_rows import LabelledRows, joined_groups, recorded_score
from judge.common.digest import digest
from judge.common.errors import InputError
from judge.core.rubric import Rubric
from judge.evidence.evidence import Evidence
from judge.files.cells import cell
from judge.files.labels import Label
from judge.files.read import Record, Table
from judge.jobs.options import RowOptions
from judge.judging.embedded.linear.features import FIELDS, main_text
from judge.stats.bootstrap import Array
from judge.store.database import Store

MAX_ROWS = 20_000
_USUALLY_GIVEN = 0.9
_RESULTS = {"passed": True, "failed": False, "unscored": None, "incomplete": None}


class JudgedRows(LabelledRows):
    """Its labels are another judge's verdicts: a score of `bar` or more, or the word `passed`."""

    def __init__(
        self,
        table: Table,
        store: Store,
        options: RowOptions,
        column: str,
        span: tuple[float, float],
        bar: float,
    ) -> None:
        self._scores, self._span, self._bar = column, span, bar
        self.has_numbers = False
        super().__init__(table, store, options, require=())

    def _find_labels(self) -> None:
        self._scores = self.column(self._scores, "--scores")

    def _label(self, record: Record) -> Label:
        value = cell(record.values, self._scores)
        if isinstance(value, str) and (word := value.strip().casefold()) in _RESULTS:
            return Label(_RESULTS[word])
        score = recorded_score(record, self._scores, self._span, self.name)
        self.has_numbers |= score not in (None, 0, 1)
        return Label(None if score is None else score >= self._bar)


@dataclass(frozen=True)
class TrainingExamples:
    fields: list[str]
    evidence: list[Evidence]
    labels: Array
    groups: Array
    notes: list[str]


def examples_of(rows: LabelledRows, rubric: Rubric | None) -> TrainingExamples:
    if len(rows) > MAX_ROWS:
        raise InputError(
            f"{rows.name} has over {MAX_ROWS:,} labelled rows. Take some with --sample {MAX_ROWS}."
        )
    read = {
        record.position: Evidence.of(case, run)
        for record, case, run in rows
        if run.completed and not run.unread
    }
    counts = Counter(field for evidence in read.values() for field in FIELDS if evidence.has(field))
    fields = _fields(rows, rubric, counts, len(read))
    kept = {at: it for at, it in read.items() if all(map(it.has, fields)) and main_text(it, fields)}

    notes = [
        f"`{field}` is not read: only {counts[field]:,} of the rows have it."
        for field in FIELDS
        if counts[field] and field not in fields and not rubric
    ]
    left_out = {
        "with no label": rows.unlabelled,
        "that did not complete or could not be read": len(rows) - len(read),
        f"with an empty {' or '.join(fields)}": len(read) - len(kept),
    }
    notes += [f"Rows left out {why}: {count:,}." for why, count in left_out.items() if count]
    labels = np.array([rows.labels[at].passed for at in kept], bool)
    groups = _group_numbers([rows.groups[at] for at in kept], [_content(it, fields) for it in kept.values()])
    _require_both_classes(rows.name, labels, groups)
    return TrainingExamples(fields, list(kept.values()), labels, groups, notes)


def _fields(rows: LabelledRows, rubric: Rubric | None, counts: Counter[str], total: int) -> list[str]:
    """The fields that the rubric needs, or with no rubric the fields that nearly every row has."""
    usual = {field for field in FIELDS if counts[field] >= _USUALLY_GIVEN * total > 0}
    if rubric:
        chosen = {*rubric.needs, *(usual & {"input"}), "output" if rubric.reads_output else "context"}
    else:
        chosen = usual | {"context" if "context" in usual and not rows.layout.has("output") else "output"}
    fields = [field for field in FIELDS if field in chosen]
    for field in fields:
        if not counts[field]:
            rows.layout.require(field)
    return fields


def _content(evidence: Evidence, fields: list[str]) -> str:
    return digest([getattr(evidence, field) for field in fields], 16)


def _group_numbers(groups: list[int], contents: list[str]) -> Array:
    """Copies of a row go in one group, or a judge would be tested on a row that it had learned."""
    group_of = joined_groups(zip(contents, groups, strict=True))
    numbers: dict[int, int] = {}
    return np.array([numbers.setdefault(group_of[it], len(numbers)) for it in contents], int)


def _require_both_classes(name: str, labels: Array, groups: Array) -> None:
    passes, fails = (len(np.unique(groups[labels == label])) for label in (True, False))
    if min(passes, fails) < MIN_GROUPS_PER_CLASS:
        raise InputError(
            f"{name} has {passes:,} passing and {fails:,} failing examples, counting those of one group or "
            f"question once. Training needs {MIN_GROUPS_PER_CLASS} of each, and does best with a few hundred "
            "rows. Label more, or if the groups are topics and not repeats, give --map group="
        )
