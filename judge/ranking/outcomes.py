"""Gathers what is known of the systems: who beat whom, what each scored, and what each costs."""

from array import array
from collections import Counter, defaultdict
from statistics import fmean
from typing import NamedTuple

import numpy as np

from judge.common.errors import InputError
from judge.stats.bradley_terry import Games

MAX_SYSTEMS = 200
MAX_COMPARISONS = 10_000_000


class SystemAnswer(NamedTuple):
    system: str
    length: int | None = None
    cost_usd: float | None = None
    seconds: float | None = None


class Numbering(dict[str, int]):
    def __missing__(self, name: str) -> int:
        self[name] = len(self)
        return self[name]


class Comparisons:
    """Outcomes of pairs, or scores of single answers that are then paired within each task."""

    def __init__(self, systems: Numbering) -> None:
        self._systems, self._groups, self._tasks = systems, Numbering(), Numbering()
        self._pairs, self._scores = array("d"), array("d")

    def __bool__(self) -> bool:
        return bool(self._pairs or self._scores)

    def add_pair(self, a: SystemAnswer, b: SystemAnswer, points: float, group: str) -> None:
        lengths = (0, 0) if a.length is None or b.length is None else (a.length, b.length)
        self._pairs.extend(
            (self._systems[a.system], self._systems[b.system], points, self._groups[group], *lengths)
        )

    def add_score(self, answer: SystemAnswer, score: float, task: str, group: str) -> None:
        self._scores.extend(
            (self._tasks[task], self._systems[answer.system], score, self._groups[group], answer.length or 0)
        )

    def games(self) -> Games:
        a, b, points, group, of_a, of_b = (
            self._paired() if self._scores else np.reshape(self._pairs, (-1, 6)).T
        )
        longer = (of_a - of_b) / np.maximum(of_a + of_b, 1)
        return Games(len(self._systems), a.astype(int), b.astype(int), points, group.astype(int), longer)

    def _paired(self) -> list[np.ndarray]:
        """A win is shared out by the difference in score: 1 against 0 is all of it, and equal scores tie."""
        task, system, score, group, length = np.reshape(self._scores, (-1, 5)).T
        # Repeats of a task are averaged first, since a repeat has no partner in another system.
        _, at, cell, repeats = np.unique(
            task * len(self._systems) + system, return_index=True, return_inverse=True, return_counts=True
        )
        task, system, group = task[at], system[at], group[at]
        score, length = np.bincount(cell, score) / repeats, np.bincount(cell, length) / repeats
        sizes = np.bincount(task.astype(int))
        if (sizes * (sizes - 1) // 2).sum() > MAX_COMPARISONS:
            raise InputError(f"These rows make over {MAX_COMPARISONS:,} comparisons. Rank fewer inputs.")
        # The cells are sorted by task, so each one's partners follow it.
        gaps = range(1, max(sizes.max(), 2))
        firsts = [np.flatnonzero(task[gap:] == task[:-gap]) for gap in gaps]
        a = np.concatenate(firsts)
        b = np.concatenate([first + gap for first, gap in zip(firsts, gaps, strict=True)])
        return [system[a], system[b], 0.5 + (score[a] - score[b]) / 2, group[a], length[a], length[b]]


class Outcomes:
    def __init__(self) -> None:
        self.systems = Numbering()
        self.judged, self.labelled = Comparisons(self.systems), Comparisons(self.systems)
        self.rows, self.forbidden = Counter[str](), Counter[str]()
        self.scores: dict[str, array[float]] = defaultdict(lambda: array("d"))
        self.agreements: dict[str, list[int]] = defaultdict(lambda: [0, 0])
        """By group: on how many labelled pairs the winner is the label, and of how many."""
        self.unscored = 0
        self.notes: list[str] = []
        self._figures: dict[tuple[str, str], array[float]] = defaultdict(lambda: array("d"))

    def see(self, answer: SystemAnswer) -> None:
        if self.systems[answer.system] >= MAX_SYSTEMS:
            raise InputError(
                f"There are over {MAX_SYSTEMS} systems, which is the limit. "
                "If the column is the wrong one, name another with --map system=COLUMN."
            )
        self.rows[answer.system] += 1
        for field in ("length", "cost_usd", "seconds"):
            if (value := getattr(answer, field)) is not None:
                self._figures[answer.system, field].append(value)

    def add_winner(
        self, a: SystemAnswer, b: SystemAnswer, group: str, points: float | None, label: float | None
    ) -> None:
        if points is not None:
            self.judged.add_pair(a, b, points, group)
        if label is not None:
            self.labelled.add_pair(a, b, label, group)
        if points is not None and label is not None:
            self.agreements[group][0] += points == label
            self.agreements[group][1] += 1

    def mean(self, system: str, field: str) -> float | None:
        values = self._figures.get((system, field))
        return fmean(values) if values else None

    def median(self, system: str, field: str) -> float | None:
        values = self._figures.get((system, field))
        return float(np.median(values)) if values else None
