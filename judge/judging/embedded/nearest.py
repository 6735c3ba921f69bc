"""Finds the lines of a text that are closest to a statement or a question, in meaning and in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from judge.judging.embedded import embeddings
from judge.judging.embedded.claims.passages import Passages, Support
from judge.judging.embedded.claims.terms import terms

ROOM = 420
"""Characters that the entailment model reads."""
MOST_LINES = 120
"""Of a longer text, only so many lines are embedded for one query: those that share most words with it."""
_MOST_CHOSEN = 4
_NEW_WORDS_WORTH = 0.6


@dataclass(frozen=True, slots=True)
class Nearest:
    support: Support
    cosine: float
    """Of the closest line."""
    words_found: float
    """The share of the query's terms that the whole text holds."""
    words_near: float
    """The same for the lines of `support`."""


class LineSearch:
    def __init__(self, texts: Sequence[str]) -> None:
        self.passages = Passages(texts)

    def nearest(self, query: str) -> Nearest:
        lines, wanted = self.passages.lines, set(terms(query))
        if not lines:
            return Nearest(Support("", None), 0, 0, 0)
        candidates = self._candidates(wanted)
        texts = [lines[at].text for at in candidates]
        cosines = dict(zip(candidates, embeddings.cosines(query, texts), strict=True))
        chosen = self._choose(cosines, wanted)
        read = tuple(lines[at] for at in sorted(chosen))
        text = " ".join(it.text if it.text.endswith((".", "!", "?", ":")) else f"{it.text}." for it in read)
        size = max(len(wanted), 1)
        return Nearest(
            Support(text, lines[chosen[0]], read),
            max(cosines.values()),
            len(wanted & self.passages.holders.keys()) / size,
            len(wanted.intersection(terms(text))) / size,
        )

    def _candidates(self, wanted: set[str]) -> list[int]:
        shared = np.zeros(len(self.passages.lines))
        for term in sorted(wanted & self.passages.holders.keys()):
            holders = self.passages.holders[term]
            shared[holders] += np.log1p(len(shared) / len(holders))
        return sorted(np.argsort(-shared, kind="stable")[:MOST_LINES].tolist())

    def _choose(self, cosines: dict[int, float], wanted: set[str]) -> list[int]:
        """The best line first, then those that add the query's other words, while there is room."""
        lines, held = self.passages.lines, self.passages.terms
        chosen: list[int] = []
        lacking, room = set(wanted), ROOM

        def worth(at: int) -> float:
            return cosines[at] + _NEW_WORDS_WORTH * len(lacking.intersection(held[at])) / max(len(wanted), 1)

        while len(chosen) < _MOST_CHOSEN:
            fitting = [
                at for at in cosines if at not in chosen and (len(lines[at].text) <= room or not chosen)
            ]
            if not fitting:
                break
            chosen.append(best := max(fitting, key=worth))
            lacking.difference_update(held[best])
            room -= len(lines[best].text)
        return chosen
