"""Finds the few sentences of a context, of any length, that are relevant to a statement."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from judge.judging.embedded.claims.lines import ContextLine, Lines
from judge.judging.embedded.claims.terms import terms, with_full_stop

EVIDENCE = 800
"""The most characters of context that the model reads for one statement."""
_WHOLE = 500
_ENOUGH = 250
_REPEAT_WORTH = 0.25
_NEIGHBOUR_WORTH = 1.3
_CANDIDATES = 40
_REFERS_BACK = re.compile(r"\W*(?:he|she|it|they|this|these|that|those|his|her|its|their)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Support:
    """`text` is what the model reads, and `closest` the line of it that shares most with the statement."""

    text: str
    closest: ContextLine | None
    lines: tuple[ContextLine, ...] = ()


class Passages:
    """A context, cut into lines and indexed by their terms."""

    def __init__(self, context: Sequence[str]) -> None:
        read = Lines(context)
        self.lines, self.flags, self.has_records = read.lines, read.flags, read.has_records
        self.terms = [terms(line.text) for line in self.lines]
        self.holders: dict[str, list[int]] = {}
        """The lines that hold each term."""
        for index, held in enumerate(self.terms):
            for term in dict.fromkeys(held):
                self.holders.setdefault(term, []).append(index)
        self.size = sum(len(line.text) for line in self.lines)

    def support(self, statement: str, room: int = EVIDENCE) -> Support:
        chosen = self._choose(statement, room)
        closest = self.lines[chosen[0]] if chosen else None
        if self.size <= min(_WHOLE, room):
            chosen = list(range(len(self.lines)))
        for index in (chosen[0] - 1, chosen[0] + 1) if chosen else (0, 1, 2):
            if self._length(chosen) < _ENOUGH:
                self._take(index, chosen, room)
        lines = tuple(self.lines[index] for index in sorted(chosen))
        return Support(" ".join(with_full_stop(line.text) for line in lines), closest, lines)

    def _choose(self, statement: str, room: int) -> list[int]:
        """Takes the line that adds most of the statement's terms, rare ones first, while any adds one."""
        worth = {
            term: math.log(1 + len(self.lines) / len(self.holders[term]))
            for term in terms(statement)
            if term in self.holders
        }
        shared = {index: self._shared(index, worth) for index in self._candidates(worth)}
        chosen: list[int] = []
        covered: set[str] = set()

        def gain(index: int) -> float:
            held = sum(worth[term] * (_REPEAT_WORTH if term in covered else 1) for term in shared[index])
            is_near = any(abs(index - other) == 1 for other in chosen)
            return held * (_NEIGHBOUR_WORTH if is_near else 1) / math.pow(self._length([index]) + 100, 0.25)

        while shared:
            best = max(shared, key=gain)
            is_new = not covered.issuperset(shared.pop(best))
            is_repeat = any(self.lines[best].text == self.lines[other].text for other in chosen)
            if is_new or (self._length(chosen) < _ENOUGH and not is_repeat):
                is_first = not chosen
                self._take(best, chosen, room)
                if is_first and chosen and _REFERS_BACK.match(self.lines[best].text):
                    self._take(best - 1, chosen, room)
                covered.update(term for index in chosen for term in self.terms[index])
        return chosen

    def _candidates(self, worth: dict[str, float]) -> list[int]:
        totals: dict[int, float] = defaultdict(float)
        for term, value in worth.items():
            for index in self.holders[term]:
                totals[index] += value
        for index in totals:
            if self.lines[index].under in totals:
                totals[index] = sum(map(worth.__getitem__, self._shared(index, worth)))
        return heapq.nlargest(_CANDIDATES, totals, key=totals.__getitem__)

    def _shared(self, index: int, worth: dict[str, float]) -> list[str]:
        """The statement's terms that a line holds, or its heading does."""
        under = self.lines[index].under
        held = self.terms[index] if under is None else self.terms[under] + self.terms[index]
        return [term for term in dict.fromkeys(held) if term in worth]

    def _take(self, index: int, chosen: list[int], room: int) -> None:
        if 0 <= index < len(self.lines):
            new = [it for it in (index, self.lines[index].under) if it is not None and it not in chosen]
            if self._length(chosen + new) <= room:
                chosen += new

    def _length(self, indexes: list[int]) -> int:
        return sum(len(self.lines[index].text) for index in indexes)
