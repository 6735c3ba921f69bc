"""What a trained judge reads of a row: its words, its embeddings, and how its fields compare."""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from judge.evidence.evidence import Evidence
from judge.judging.embedded import embeddings

if TYPE_CHECKING:
    from judge.judging.embedded.embeddings.minilm import Vectors

VERSION = 1
"""Raised whenever the same row would give other features. A saved judge names the version that it fits."""
FIELDS = ("input", "output", "reference", "context", "steps", "log")

_MOST_CHARACTERS = 100_000
_EMBEDDED_CHARACTERS = 600
_MOST_REFERENCES = 5
_EDGE_WORDS = 20
# A saved judge depends on these, so they are not shared with the scorers, whose reading of text may improve.
_WORD = re.compile(
    r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]|\d+(?:[.,]\d+)*|[^\W\d_]+|[!?#*`|{\[]|[\U0001f300-\U0001faff]"
)
_SHORT_NOT = re.compile(r"(?:\b(?:ca|wo))?n['\u2019]t\b|\bcannot\b")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


@dataclass(frozen=True, slots=True)
class Features:
    phrases: dict[str, frozenset[str]]
    """Words and pairs of words, by the part of the row that holds them."""
    vector: "Vectors"
    numbers: dict[str, float]


def main_text(evidence: Evidence, fields: Collection[str]) -> str:
    """The answer, or for a judge of retrieval the context."""
    text = evidence.output if "output" in fields else "\n".join(evidence.context)
    return text.strip()[:_MOST_CHARACTERS]


def read_row(evidence: Evidence, fields: Collection[str]) -> Features:
    """It blocks while the embedding model runs."""
    text = main_text(evidence, fields)
    own = read_text(text)
    phrases, numbers = dict(own.phrases), dict(own.numbers)
    if "input" in fields:
        numbers |= _compared("input", text, own.vector, evidence.input)
    if "reference" in fields:
        each = [_compared("reference", text, own.vector, it) for it in evidence.reference[:_MOST_REFERENCES]]
        numbers |= {name: max(found[name] for found in each) for name in each[0]}
    if "context" in fields and "output" in fields:
        numbers |= _overlap("context", text, "\n".join(evidence.context))
    for field in ("steps", "log"):
        if field in fields:
            entries = getattr(evidence, field) or []
            phrases[field] = _phrases(_words("\n".join(entries)))
            numbers[field] = math.log1p(len(entries))
    return Features(phrases, own.vector, numbers)


def read_text(text: str) -> Features:
    """The opening and the ending count apart, since a refusal, a greeting or a sign-off is there."""
    said = _words(text)
    phrases = {
        "text": _phrases(said),
        "opening": _phrases(["^", *said[:_EDGE_WORDS]]),
        "ending": _phrases(said[-_EDGE_WORDS:]),
    }
    [vector] = embeddings.load().embed([text[:_EMBEDDED_CHARACTERS]])
    return Features(phrases, vector, {"length": math.log1p(len(said)), "lines": math.log1p(text.count("\n"))})


def _words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text[:_MOST_CHARACTERS]).casefold()
    return _WORD.findall(_SHORT_NOT.sub(" not", folded))


def _phrases(said: Sequence[str]) -> frozenset[str]:
    return frozenset([*said, *map("_".join, pairwise(said))])


def _compared(name: str, text: str, meaning: "Vectors", other: str) -> dict[str, float]:
    [vector] = embeddings.load().embed([other[-_EMBEDDED_CHARACTERS:]])
    return {f"{name} cosine": float(vector @ meaning), **_overlap(name, text, other)}


def _overlap(name: str, text: str, other: str) -> dict[str, float]:
    own, theirs = _stems(text), _stems(other)
    known, known_pairs = set(theirs), set(pairwise(theirs))
    sentences = [set(_stems(sentence)) for sentence in _SENTENCE_END.split(text)]
    return {
        f"{name} words used": _share(known, set(own)),
        f"{name} held whole": float(bool(known) and known <= set(own)),
        f"words in {name}": _share(set(own), known),
        f"pairs in {name}": _share(set(pairwise(own)), known_pairs),
        f"most words of a sentence not in {name}": math.log1p(max(len(it - known) for it in sentences)),
        f"numbers not in {name}": math.log1p(sum(word[0].isdigit() for word in set(own) - known)),
    }


def _stems(text: str) -> list[str]:
    """The first letters of each word, without the shortest words. That serves for many languages."""
    kept = (
        word
        for word in _words(text)
        if (word.isalnum() and (len(word) > 2 or not word.isascii())) or word[0].isdigit()
    )
    return [word.replace(",", "") if word[0].isdigit() else word[:5] for word in kept]


def _share(part: set[str] | set[tuple[str, str]], whole: Collection[object]) -> float:
    return sum(item in whole for item in part) / max(len(part), 1)
