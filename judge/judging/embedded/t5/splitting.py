"""Cuts text into pieces that a small model can read, and finds the pieces that belong together."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from functools import lru_cache

from judge.common.overlap import words
from judge.judging.embedded.claims.terms import trigrams

# Not after an initial or a title, as in "J. K. Rowling", "Dr. No" or "No. 1".
_SENTENCE_END = re.compile(
    r"""(?:(?<=[.!?])|(?<=[.!?]["”’)]))(?<!\b[A-Za-z]\.)(?<!\b(?:Mr|Ms|Dr|St|Jr|Sr|Mt|No|vs)\.)(?<!Mrs\.)\s+|\n"""  # noqa: RUF001
)
_UNBROKEN = re.compile(r"[^\s\x00-/:-@\[-`{-\x7f\u2014\u3001-\u303f]+")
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


def find(phrase: str, text: str) -> list[tuple[int, int]]:
    """Where each mention of a phrase starts and ends, by the rules of the substring check."""
    wanted = words(phrase)
    found, spans = _placed_words(text)
    starts = (at for at, word in enumerate(found) if wanted and word == wanted[0])
    last = len(wanted) - 1
    return [(spans[at][0], spans[at + last][1]) for at in starts if found[at : at + last + 1] == wanted]


@lru_cache(maxsize=8)
def _placed_words(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    placed = [(word, run.span()) for run in _UNBROKEN.finditer(text) for word in words(run[0])]
    return [word for word, _ in placed], [span for _, span in placed]


def closest_reference(references: Sequence[str], answer: str, question: str) -> str:
    """The reference that the answer holds the most of. What the question also holds counts less."""
    held, copied, asked = trigrams(words(answer)), trigrams(words(question)), set(words(question))

    def likeness(reference: str) -> tuple[float, int, bool]:
        wanted = trigrams(words(reference))
        whole, part = (len(grams - copied) * 3 + len(grams & copied) for grams in (wanted, wanted & held))
        share = part / max(whole, 1) * (0.6 if asked.issuperset(words(reference)) else 1)
        # A tie goes to a reference in letters that the model can read.
        return share, part, any(word.isascii() for word in words(reference))

    reference = max(references, key=likeness, default="")
    # The model takes "TARA" and "Tara" for different things.
    spellings = (answer[start:end] for start, end in find(reference, answer))
    return next((spelling for spelling in spellings if spelling.lower() == reference.lower()), reference)


def _stem(word: str) -> str:
    return word[:5] if word.isalpha() else word


class ContextWindows:
    """Windows of text, to be searched by the words that they share with a claim."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = list(texts)
        self._holders: dict[str, list[int]] = {}
        for index, text in enumerate(self.texts):
            for stem in set(map(_stem, words(text))):
                self._holders.setdefault(stem, []).append(index)

    def lacks(self, claim: str) -> list[str]:
        """The words of a claim that no window holds."""
        return [word for word in words(claim) if _stem(word) not in self._holders]

    def closest(self, claim: str, count: int) -> list[str]:
        """A word counts for more the fewer windows hold it."""
        shared = [0.0] * len(self.texts)
        for word in words(claim):
            holders = self._holders.get(_stem(word), ())
            for index in holders:
                shared[index] += 1 / len(holders)
        return [self.texts[index] for index in sorted(range(len(shared)), key=lambda i: -shared[i])[:count]]


def shortened(text: str) -> str:
    return text if len(text) <= 120 else f"{text[:119]}…"
