"""Pairs of answers: from two columns of one file, or from two files or reports joined by id."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from judge.common.errors import InputError
from judge.common.text import as_text
from judge.core.case import Case
from judge.core.result import Result
from judge.core.run import Run
from judge.core.verdict import Winner
from judge.evidence.evidence import Evidence
from judge.files.cells import blank, encodable
from judge.files.fields import folded
from judge.files.layout import Layout
from judge.files.read import Record, Source
from judge.jobs.options import RowOptions
from judge.judging.base import BaseJudge
from judge.pairs.pair_judge import AnswerPair
from judge.reports.report import Report
from judge.running.dataset import Dataset, chosen_positions
from judge.store.database import Store
from judge.store.scratch import Seen
from judge.store.sheets import spool

_TASK = ("input", "reference", "policy", "group")
_SIDES = ("output_a", "output_b")
WINNER_WORDS: dict[str, Winner] = {
    **dict.fromkeys(("a", "1", "1.0", "outputa", "answera", "responsea", "modela", "first"), "a"),
    **dict.fromkeys(("b", "2", "2.0", "outputb", "answerb", "responseb", "modelb", "second"), "b"),
    **dict.fromkeys(("tie", "draw", "equal", "both", "neither"), "tie"),
}


class PairRow(NamedTuple):
    position: int
    case: Case
    run: Run
    """Its `data` holds the `AnswerPair`."""


class PairRows:
    """The pairs to judge. They can be iterated any number of times, in constant memory."""

    def __init__(
        self, a: Source | Report, b: Source | Report | None, store: Store, options: RowOptions
    ) -> None:
        self.about: dict[str, Any]
        self._read: Callable[[], Iterator[PairRow]]
        if b is None:
            assert not isinstance(a, Report)
            rows = Dataset.read(a, store, options, _SIDES)
            self._read, self.sheet, self.digest = partial(_from_columns, rows), rows.sheet, rows.digest
            self.about = {**rows.about, "notes": rows.notes}
        elif options.get("labels_file"):
            raise InputError("--labels-file needs one file with `output_a` and `output_b`. Leave it out.")
        else:
            joined = _Joined(a, b, store, options)
            self.sheet, self.digest = spool(
                store, ((it.position, f"id {it.case.name!r}", pair_cells(it)) for it in joined)
            )
            self._read, self.about = joined.__iter__, joined.about

    def __iter__(self) -> Iterator[PairRow]:
        return self._read()

    def require(self, judge: BaseJudge) -> None:
        """Reads every row, so that a bad one stops the job before it starts."""
        lacking = list(judge.needs)
        for row in self:
            lacking = [field for field in lacking if not Evidence.of(row.case, row.run.data.a).has(field)]
        if lacking:
            raise InputError(
                f"{self.about['source']} has no `{lacking[0]}`, which the rubric {judge.name!r} needs. "
                f"Add a column, or name it with --map {lacking[0]}=COLUMN."
            )


def _from_columns(rows: Dataset) -> Iterator[PairRow]:
    layout = rows.layout
    for record, case, run in rows:
        a, b = pair_of(layout, record, run)
        label = layout.get("label", record)
        if not blank(label) and folded(as_text(label)) not in WINNER_WORDS:
            raise InputError(
                f"{rows.name}, {record.place}: the label {as_text(label)[:40]!r} is not a, b or "
                "tie. Correct it, or ignore the column with --map label="
            )
        answers = AnswerPair(a=a, b=b, label=WINNER_WORDS.get(folded(as_text(label))))
        task = Case(**case.model_dump(include={"name", "context", *_TASK}))
        yield PairRow(record.position, task, Run(data=answers))


def pair_of(layout: Layout, record: Record, run: Run) -> list[Run]:
    """The two runs of a row that has `output_a` and `output_b`."""
    given = (layout.get(side, record) for side in _SIDES)
    return [run.model_copy(update={"output": "" if it is None else encodable(as_text(it))}) for it in given]


def with_own_context(case: Case, run: Run) -> Run:
    return run if run.context is not None else run.model_copy(update={"context": case.context})


class _Joined:
    def __init__(self, a: Source | Report, b: Source | Report, store: Store, options: RowOptions) -> None:
        whole: RowOptions = {**options, "limit": None, "sample": None}
        self._a, side_b = (it if isinstance(it, Report) else Dataset.read(it, store, whole) for it in (a, b))
        self._names = [f"report {it.id}" if isinstance(it, Report) else it.name for it in (self._a, side_b)]
        self._b = Seen()
        for case, run in _runs(side_b):
            self._b.add(case.name, Result(name="", status="unscored", case=case, run=run).to_json())
        shared = sum(1 for _ in self._matches())
        if not shared:
            both = " and ".join(self._names)
            raise InputError(f"{both} have no id in common. Name the column with --map id=COLUMN.")
        self._drawn = chosen_positions(shared, options)
        self._count = min(options.get("limit") or shared, len(self._drawn or range(shared)))
        self.about = {
            "source": "{} (a) against {} (b)".format(*self._names),
            "planned": self._count,
            "whole": self._count == shared,
            "columns": ["id", "input", *_SIDES],
            "notes": [
                f"Ids that only {name} has are left out: {len(side) - shared:,}."
                for name, side in (("a", self._a), ("b", side_b))
                if len(side) > shared
            ],
        }

    def __iter__(self) -> Iterator[PairRow]:
        rows = (PairRow(position, *match) for position, match in enumerate(self._matches()))
        return islice(
            (row for row in rows if self._drawn is None or row.position in self._drawn), self._count
        )

    def _matches(self) -> Iterator[tuple[Case, Run]]:
        for case, run in _runs(self._a):
            if saved := self._b.get(case.name):
                other = Result.model_validate(json.loads(saved))
                if None not in (case.input, other.case.input) and case.input != other.case.input:
                    raise InputError(
                        f"The id {case.name!r} has one input in {self._names[0]} and another in "
                        f"{self._names[1]}. Give both an `id` column that names the same task."
                    )
                task = {key: getattr(case, key) or getattr(other.case, key) for key in _TASK}
                yield Case(name=case.name, **task), Run(data=AnswerPair(a=run, b=other.run))


def _runs(side: Dataset | Report) -> Iterator[tuple[Case, Run]]:
    """Each run with a unique name, and with the context that it had."""
    is_suite = isinstance(side, Report) and bool(side.about.scenarios)
    for row in side:
        case, run = row.case, row.run
        if is_suite and isinstance(row, Result):
            name = f"{row.name} {row.wording + 1}.{row.repeat + 1}"
            case = case.model_copy(update={"name": name, "group": case.group or row.name})
        yield case, with_own_context(case, run)


def pair_cells(row: PairRow) -> dict[str, Any]:
    answers = row.run.data
    return {
        "id": row.case.name,
        "input": row.case.input,
        "output_a": answers.a.output,
        "output_b": answers.b.output,
    }
