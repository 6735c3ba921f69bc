"""Chooses the pairs to judge, a round at a time, where the order is still unsure."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Generic, TypeVar

import numpy as np

from judge.ranking.outcomes import Comparisons
from judge.stats.ranks import MIN_GROUPS, order

T = TypeVar("T")
SystemPair = tuple[int, int]
"""Two systems, by number."""

ROUNDS = 10
SURE = 1.5
"""The margin at which two systems get no more calls. It is above 1, since the order is looked at often."""
_MIN_PER_SYSTEM = 2 * MIN_GROUPS


class Chooser(Generic[T]):
    """Its choices depend only on the seed and the verdicts, so a resumed job asks for the same pairs."""

    def __init__(self, pools: Mapping[SystemPair, Iterator[T]], systems: int, budget: int, seed: int) -> None:
        self._pools, self._systems, self._left, self._seed = dict(pools), systems, budget, seed
        self._size = max(budget // ROUNDS, systems * _MIN_PER_SYSTEM // 2)
        self._asked = False
        self.settled = False

    def rounds(self, judged: Comparisons) -> Iterator[Sequence[T]]:
        """The caller adds each round's outcomes to `judged` before it takes the next."""
        while self._left and self._pools and (chosen := self._take(self._weights(judged))):
            yield chosen

    def _weights(self, judged: Comparisons) -> dict[SystemPair, float]:
        even = dict.fromkeys(self._pools, 1.0)
        if not judged:
            return {} if self._asked else even  # a judge that has answered nothing gets no more pairs
        games = judged.games()
        if games.sets_that_met().any() or games.groups_by_system().min() < MIN_GROUPS:
            return even
        margin = np.abs(order(games, self._seed).margin)
        unsure = np.maximum(SURE - margin, 0) * (1 - np.eye(self._systems))
        self.settled = not unsure.any()
        direct = {pair: float(unsure[pair]) for pair in self._pools if unsure[pair]}
        # Two systems with no pair left between them can still be told apart by way of the others.
        doubt = unsure.max(axis=1)
        return direct or {(a, b): float(doubt[a] + doubt[b]) for a, b in self._pools if doubt[a] + doubt[b]}

    def _take(self, weights: dict[SystemPair, float]) -> list[T]:
        """In proportion to the weights. Among equals, systems that were asked about least come first."""
        chosen: list[T] = []
        pairs = list(weights)
        random.Random(self._seed + self._left).shuffle(pairs)
        sides = np.array(pairs, int).reshape(-1, 2)
        shares = np.array([weights[it] for it in pairs])
        taken, busy = np.zeros(len(pairs)), np.zeros(self._systems)
        while self._left and len(chosen) < self._size and shares.any():
            best = int(np.argmax(shares / (taken + 1) / (1 + 1e-6 * busy[sides].sum(axis=1))))
            if (item := next(self._pools[pairs[best]], None)) is None:
                shares[best] = 0
                del self._pools[pairs[best]]
                continue
            chosen.append(item)
            taken[best] += 1
            busy[sides[best]] += 1
            self._asked = True
            self._left -= 1
        if chosen or not pairs or not self._pools:
            return chosen
        return self._take(dict.fromkeys(self._pools, 1.0))
