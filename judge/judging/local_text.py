"""Cuts text into pieces that a small model can read, and finds the pieces that belong together."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from judge.core.overlap import words

# Not after an initial or a title, as in "J. K. Rowling", "Dr. No" or "No. 1".
_SENTENCE_END = re.compile(
    r"""(?:(?<=[.!?])|(?<=[.!?]["”’)]))(?<!\b[A-Za-z]\.)(?<!\b(?:Mr|Ms|Dr|St|Jr|Sr|Mt|No|vs)\.)(?<!Mrs\.)\s+|\n"""  # noqa: RUF001
)
_LIST_MARK = re.compile(r"^[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]+", re.MULTILINE)


def sentences(text: str, limit: int) -> list[str]:
    """Every sentence or line, with any that is over `limit` characters broken between words."""
    lines = _SENTENCE_END.split(_LIST_MARK.sub("", text))
    return [piece for line in lines for piece in textwrap.wrap(" ".join(line.split()), limit)]


def claims(text: str, limit: int) -> list[str]:
    """The sentences. One that cannot stand alone, such as "Yes." or "Note:", is joined to the next."""
    joined: list[str] = []
    for sentence in sentences(text, limit):
        leads_in = joined and (len(joined[-1].split()) < 4 or joined[-1].endswith(":"))
        if leads_in and len(joined[-1]) <= limit:
            joined[-1] += f" {sentence}"
        else:
            joined.append(sentence)
    return joined


def windows(text: str, limit: int) -> list[str]:
    """Runs of sentences that cover the text. Each starts with the end of the one before, where that fits."""
    runs: list[list[str]] = []
    for sentence in sentences(text, limit):
        if runs and len(" ".join([*runs[-1], sentence])) <= limit:
            runs[-1].append(sentence)
        elif runs and len(runs[-1][-1]) < min(limit // 2, limit - len(sentence)):
            runs.append([runs[-1][-1], sentence])
        else:
            runs.append([sentence])
    return [" ".join(run) for run in runs]


def trigrams(text: str) -> set[str]:
    """Runs of three characters, which still match when a word is bent or misspelt."""
    spaced = f" {' '.join(words(text))} "
    return {spaced[at : at + 3] for at in range(len(spaced) - 2)}


def closest_reference(references: Sequence[str], answer: str) -> str:
    """The reference that the answer holds the most of; of two that it holds whole, the longer."""
    held = trigrams(answer)

    def likeness(reference: str) -> tuple[float, int]:
        wanted = trigrams(reference)
        return len(wanted & held) / max(len(wanted), 1), len(wanted & held)

    return max(references, key=likeness, default="")


class Passages:
    """Windows of text, to be searched by the words that they share with a claim."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = list(texts)
        self._holders: dict[str, list[int]] = {}
        for index, text in enumerate(self.texts):
            for word in set(words(text)):
                self._holders.setdefault(word[:6], []).append(index)

    def closest(self, claim: str, count: int) -> list[str]:
        """A word counts for more the fewer windows hold it."""
        shared = [0.0] * len(self.texts)
        for word in words(claim):
            holders = self._holders.get(word[:6], ())
            for index in holders:
                shared[index] += 1 / len(holders)
        return [self.texts[index] for index in sorted(range(len(shared)), key=lambda i: -shared[i])[:count]]
