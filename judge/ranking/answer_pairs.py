"""A file's rows, read once before any call: its systems, its labels, and the pairs that can be judged."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from judge.common.errors import InputError
from judge.files.cells import blank
from judge.files.labels import Label, Scale, has_labels, read_label
from judge.ranking.choosing import SystemPair
from judge.ranking.outcomes import Comparisons, Outcomes, SystemAnswer
from judge.ranking.standings import require_joined
from judge.ranking.systems import SIDES, SystemColumns, task_and_group
from judge.running.dataset import Dataset
from judge.store.scratch import Seen


class AnswerRow(NamedTuple):
    position: int
    answer: SystemAnswer


class Matchup(NamedTuple):
    """Two answers to one task. In a file of pairs they have the same position."""

    a: AnswerRow
    b: AnswerRow
    group: str
    label: float | None


def use_repeated_ids_as_groups(dataset: Dataset) -> None:
    """Files of several systems often have one id for each question."""
    layout, seen = dataset.layout, Seen()
    ids = (layout.get("id", record) for record in dataset.records()) if "id" in layout.columns else ()
    if not all(seen.add(str(it)) for it in ids if not blank(it)):
        layout.columns.setdefault("group", layout.columns.pop("id"))


def recorded_pairs(
    dataset: Dataset, columns: SystemColumns, record: Outcomes, winner: str | None = None
) -> Iterator[tuple[Matchup, float | None]]:
    """Each row of two systems, with a's points by the `winner` column."""
    layout, same = dataset.layout, 0
    labels = layout.columns.get("label") if layout.has("label") else None
    labels = None if labels == winner else labels
    for row, case, _ in dataset:
        a, b = (columns.answer(row.values, row.place, layout.get(f"output{it}", row), it) for it in SIDES)
        if a.system == b.system:
            same += 1
            continue
        record.see(a)
        record.see(b)
        group = f"row {row.position}" if case.input is None and not case.group else task_and_group(case)[1]
        points = columns.points(row.values, row.place, winner, a, b) if winner else None
        try:
            label = columns.points(row.values, row.place, labels, a, b) if labels else None
        except InputError as error:
            raise InputError(f"{error} To ignore the column, give --map label=") from None
        yield Matchup(AnswerRow(row.position, a), AnswerRow(row.position, b), group, label), points
    if same:
        record.notes.append(f"Rows with the same system on both sides are left out: {same:,}.")


class AnswersByTask:
    """Rows of one answer each, by task and system. It refuses systems that have no task in common."""

    def __init__(self, dataset: Dataset, columns: SystemColumns, scale: Scale | None) -> None:
        self.record, layout = Outcomes(), dataset.layout
        if not any(map(layout.has, ("input", "group", "reference", "context"))):
            raise InputError(
                f"{dataset.name} does not say which rows answer the same question. "
                "Name that column with --map input=COLUMN or --map group=COLUMN."
            )
        self._tasks: dict[tuple[str, str], dict[int, AnswerRow]] = defaultdict(dict)
        planned, labelled = Comparisons(self.record.systems), has_labels(layout)
        for row, case, run in dataset:
            answer = columns.answer(row.values, row.place, run.output)
            self.record.see(answer)
            task, group = task_and_group(case)
            planned.add_score(answer, 0, task, group)
            if labelled and (label := _as_score(read_label(layout, row, scale), scale)) is not None:
                self.record.labelled.add_score(answer, label, task, group)
            entry = AnswerRow(row.position, answer)
            self._tasks[task, group].setdefault(self.record.systems[answer.system], entry)
        games = planned.games()
        require_joined(list(self.record.systems), games)
        self.pairs = len(games.a)
        if lone := sum(len(it) == 1 for it in self._tasks.values()):
            self.record.notes.append(f"Inputs that only one system answered are in no comparison: {lone:,}.")

    def pools(self, seed: int) -> Mapping[SystemPair, Iterator[Matchup]]:
        tasks = list(self._tasks.items())
        random.Random(seed).shuffle(tasks)

        def matches(a: int, b: int, start: int) -> Iterator[Matchup]:
            for at in range(start, start + len(tasks)):
                (_, group), entries = tasks[at % len(tasks)]
                if a in entries and b in entries:
                    yield Matchup(entries[a], entries[b], group, None)

        # Each two systems start at another task, so that a small budget still sees many tasks.
        system_pairs = list(combinations(range(len(self.record.systems)), 2))
        return {it: matches(*it, at * len(tasks) // len(system_pairs)) for at, it in enumerate(system_pairs)}


def _as_score(label: Label, scale: Scale | None) -> float | None:
    if scale and label.grade is not None:
        return (label.grade - scale.low) / (scale.high - scale.low)
    return None if label.passed is None else float(label.passed)
