"""Finds a reference in an answer whatever the case, accents, plurals or spelling of values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from judge.judging.embedded.claims.terms import FUNCTION_WORDS, Span, trigrams, without_accents
from judge.judging.embedded.values.equality import gives, is_among
from judge.judging.embedded.values.find import blanked, find_values
from judge.judging.embedded.values.value import Value

_TOKEN = re.compile(r"(?:[^\W_][\u0300-\u036f]*)+(?:\+\+|#)?(?:['\u2019]s\b)?")
_PLURAL = re.compile(r"(?<=\w{3})(?:(?<=[sxh])es|(?<![su])s)$")
_ARTICLES = frozenset(("a", "an", "the", "and"))


def _key(token: str) -> str:
    word = without_accents(re.sub(r"['\u2019]s$", "", token.casefold()))
    return word if word in FUNCTION_WORDS else _PLURAL.sub("", re.sub(r"(?<=\w\w)ies$", "y", word))


class Text:
    """A text with its normalised words (`keys`) and its values, each worked out when first needed."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def placed(self) -> list[tuple[str, Span]]:
        keyed = ((_key(found[0]), found.span()) for found in _TOKEN.finditer(self.text))
        return [(key, span) for key, span in keyed if key not in _ARTICLES]

    @cached_property
    def keys(self) -> list[str]:
        return [key for key, _ in self.placed]

    @cached_property
    def values(self) -> list[Value]:
        return find_values(self.text)

    @cached_property
    def firm_values(self) -> list[Value]:
        """Its values without the weak ones, unless a weak one is the whole text."""
        return [it for it in self.values if not it.weak or it.text == self.text.strip(" .")]

    @cached_property
    def terms(self) -> set[str]:
        """The words that carry meaning, apart from those of values."""
        keys = set(Text(blanked(self.text, self.firm_values)).keys)
        return keys - FUNCTION_WORDS or (set() if self.firm_values else keys)

    @cached_property
    def trigrams(self) -> set[str]:
        return trigrams(self.keys)


@dataclass(frozen=True, slots=True)
class ReferenceMatch:
    reference: Text
    mention: Span | None
    """Where the answer first holds the whole reference."""
    recall: float
    likeness: float
    is_asked: bool
    """The question holds the whole reference too."""


def match(reference: Text, answer: Text, question: Text) -> ReferenceMatch:
    """How much of the reference the answer holds. Parts that the question gives away are left out."""
    terms = reference.terms - set(question.keys)
    values = [value for value in reference.firm_values if not is_among(value, question.values)]
    is_asked = not terms and not values
    if is_asked:
        terms, values = reference.terms, reference.firm_values
    held = len(terms.intersection(answer.keys)) + sum(is_among(value, answer.values) for value in values)
    grams = reference.trigrams - question.trigrams or reference.trigrams
    likeness = len(grams & answer.trigrams) / max(len(grams), 1)
    recall = held / max(len(terms) + len(values), 1)
    return ReferenceMatch(reference, _mention(reference, answer), recall, likeness, is_asked)


def closest(references: Sequence[Text], answer: Text, question: Text) -> ReferenceMatch:
    def closeness(it: ReferenceMatch) -> tuple[bool, float, int]:
        shared = (it.recall + it.likeness) * (0.4 if it.is_asked else 1)
        return bool(it.mention) and not it.is_asked, shared, len(it.reference.keys) if it.mention else 0

    return max((match(reference, answer, question) for reference in references), key=closeness)


def _mention(reference: Text, answer: Text) -> Span | None:
    if wanted := reference.firm_values:
        found = [next((it for it in answer.values if gives(it, value)), None) for value in wanted]
        if not all(found) or not reference.terms.issubset(answer.keys):
            return None
        return next((it.start, it.end) for it in found if it)
    # Joined, so that "steam ship" is "steamship".
    joined = "".join(reference.keys)
    if not joined:
        symbols = re.search(rf"(?<!\S){re.escape(reference.text)}(?![^\s.,])", answer.text)
        return symbols.span() if symbols else None
    for first, (_, (start, _)) in enumerate(answer.placed):
        read = ""
        for key, (_, end) in answer.placed[first : first + 2 * len(reference.keys) + 2]:
            read += key
            if read == joined:
                return start, end
            if not joined.startswith(read):
                break
    return None
