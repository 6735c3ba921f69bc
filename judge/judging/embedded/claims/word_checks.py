"""What can be found about a statement without a model: shared words, values, names and negation."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

from judge.judging.embedded.claims.boolean_fields import BooleanFields
from judge.judging.embedded.claims.contrasts import opposite_word
from judge.judging.embedded.claims.passages import Passages, Support
from judge.judging.embedded.claims.stated_values import SourceValues, StatedValues, is_restated, respelt
from judge.judging.embedded.claims.statements import Statement
from judge.judging.embedded.claims.terms import GENERAL_WORDS, NEGATIONS, is_negated, stem, terms, words

_NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W\d_]+")
_WRITER = frozenset(("i", "my", "me"))
_LONGEST_HEADING = 4
_CLOSE = 0.4
_SHORT = 4
# The model takes "also" or "note that" as one more thing to prove.
_LINKING = re.compile(
    r"^(?:(?:additionally|also|however|overall|therefore|furthermore|moreover|finally|unfortunately|meanwhile"
    r"|in addition|in summary|in conclusion|in short|lastly|plus|I(?:.m| am) afraid),? (?!to ))?"
    r"(?:(?:please )?(?:note|keep in mind|be aware|remember|it is (?:important to note|worth noting)) that )?"
    r"|(?<= )also |, (?:too|though|however)(?=\.?$)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Signals:
    statement: Statement
    sentence: str
    """The statement as the model reads it."""
    support: Support
    figures: StatedValues
    lacking: list[str]
    """Its words that the source does not hold."""
    names: list[str]
    """Those of them that are names."""
    opposite_word: tuple[str, str] | None
    numbers: dict[str, float]
    """The features that the head weighs."""

    @property
    def is_close(self) -> bool:
        """Whether one sentence of the source holds most of its words."""
        return not self.numbers["record"] and self.numbers["beyond_closest"] <= _CLOSE

    @property
    def is_unrelated(self) -> bool:
        """Whether its lines hold none of its words, or at most half of the words of a short statement."""
        said = set(terms(self.statement.text))
        found = len(said.intersection(terms(self.support.text)))
        return not self.figures.given and (not found or (len(said) <= _SHORT and 2 * found <= len(said)))

    @property
    def flips_negation(self) -> bool:
        """Whether it is close to a sentence of the source, and one of the two negates a word of the other."""
        closest = self.support.closest
        if closest is None or not self.is_close:
            return False
        text = self.statement.text
        if is_negated(text) == is_negated(closest.text):
            return False
        negated, plain = (text, closest.text) if is_negated(text) else (closest.text, text)
        said = words(negated)
        denied = [terms(" ".join(said[at : at + 4]))[:1] for at, word in enumerate(said) if word in NEGATIONS]
        return any(term in terms(plain) for first in denied for term in first)

    @property
    def is_quoted(self) -> bool:
        """Whether it is a whole sentence of the source, word for word."""
        closest = self.support.closest
        return closest is not None and closest.under is None and _bare(closest.text) == _bare(self.sentence)


class Source:
    """The text that statements are checked against, and the question that led to them."""

    def __init__(self, context: list[str], question: str = "") -> None:
        self._passages = Passages(context)
        self._flags = BooleanFields(self._passages)
        self._values = SourceValues(self._passages, question)
        self._asked = set(terms(question))
        self._pairs = {pair for held in self._passages.terms for pair in pairwise(held)}

    def signals(self, statement: Statement) -> Signals:
        text = _LINKING.sub("", statement.text) or statement.text
        sentence = f"{self._topic(statement)} {text}".strip()
        support = self._passages.support(sentence)
        closest = support.closest.text if support.closest else ""
        figures = self._values.compare(text, support)

        # A value that the source spells in another way is not a lacking word.
        matched = {term for value in figures.given for term in terms(value.text)}
        order = terms(text)
        said, pairs = set(order), set(pairwise(order))
        lacking = {term for term in said - matched if term not in self._passages.holders}
        unasked = lacking - self._asked
        unnamed = unasked - {term for value in figures.absent for term in terms(value.text)}
        names = [name for name in _NAME.findall(text) if unnamed.intersection(terms(name))]
        opposite = opposite_word(text, support.text)
        if opposite and is_restated(opposite[0], text, support.text):
            opposite = None
        size = len(said) + 1
        numbers = {
            "unread_context": math.log(max(self._passages.size / (len(support.text) + 1), 1)),
            "record": float(self._passages.has_records),
            "length": math.log(size),
            "lacking_count": math.log1p(len(unasked - GENERAL_WORDS)),
            "beyond_closest": len(said - matched - set(terms(closest))) / size,
            "new_pairs": len(pairs - self._pairs) / size,
            "lacking_names": math.log1p(len(names)),
            "absent_values": math.log1p(len(figures.absent)),
            "changed_values": float(bool(figures.changed)),
            "moved_values": float(bool(figures.moved)),
            "opposite_word": float(bool(opposite)),
            "about_writer": float(bool(_WRITER.intersection(words(text)) - set(words(support.text)))),
            **self._flags.against(sentence),
        }
        told = [word for word in dict.fromkeys(words(text)) if stem(word) in lacking and terms(word)]
        return Signals(
            statement, respelt(sentence, support.text), support, figures, told, names, opposite, numbers
        )

    def _topic(self, statement: Statement) -> str:
        """A heading that names something in the source, such as a product, is part of the statement."""
        heading = terms(statement.heading)
        if statement.topic or not 0 < len(heading) <= _LONGEST_HEADING:
            return statement.topic
        holders = [set(self._passages.holders.get(term, ())) for term in heading]
        is_named = bool(set.intersection(*holders)) and not set(heading) <= set(terms(statement.text))
        return statement.heading if is_named else ""


def _bare(sentence: str) -> str:
    return sentence.casefold().rstrip(" .!")
