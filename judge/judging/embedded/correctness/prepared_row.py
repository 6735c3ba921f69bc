"""An answer made ready for comparing: without small talk, markup or a copy of the question."""

import re
from collections.abc import Sequence
from itertools import product

from judge.evidence.evidence import Evidence
from judge.judging.embedded.claims.markup import plain
from judge.judging.embedded.claims.statements import statements
from judge.judging.embedded.claims.terms import with_full_stop
from judge.judging.embedded.correctness.choices import chosen_options, spelt_out
from judge.judging.embedded.correctness.corrections import without_retracted
from judge.judging.embedded.correctness.matching import Text, match
from judge.judging.embedded.values.equality import competes, is_among
from judge.judging.embedded.values.value import Value

_QUESTION_CHARS = 300
_EXCERPT_CHARS = 450
_EXCERPT_SENTENCES = 3
_WHOLE_CHARS = 220
_SHORTEST_ECHO = 3
_BARE_WORDS = 4


class PreparedRow:
    def __init__(self, evidence: Evidence) -> None:
        asked = " ".join(evidence.input.split())
        self.question = Text(asked[-_QUESTION_CHARS:])
        self.references = [Text(_plain(text)) for text in dict.fromkeys(evidence.reference)]
        output = evidence.output
        if len(asked.split()) >= _SHORTEST_ECHO:
            echo = re.escape(self.question.text.rstrip("?. "))
            output = re.sub(rf"{echo}(?:\?|(?=\s*(?:$|[\"A-Z]|{echo})))", "\n", output)
        self.echoes = output != evidence.output
        output = without_retracted(output)
        self.whole = Text("\n".join(filter(None, map(_plain, output.splitlines()))))
        if not chosen_options(self.whole.text):
            self.references = [Text(spelt_out(it.text, asked)) for it in self.references]
        self.reference_keys = {key for it in self.references for key in it.keys}
        self.sentences = sentences_of(output) or [self.whole]
        if len(self.whole.keys) <= _BARE_WORDS:
            self.sentences = [self.whole]
        # What looks like small talk may be the answer, as in "The song is Thank You".
        self.answer = Text("\n".join(it.text for it in self.sentences))
        if not self._holds_a_reference(self.answer) and self._holds_a_reference(self.whole):
            self.answer, self.sentences = self.whole, list(map(Text, self.whole.text.splitlines()))

    def _holds_a_reference(self, text: Text) -> bool:
        return any(match(it, text, self.question).mention for it in self.references)

    def question_terms_in(self, sentence: Text) -> int:
        return len(self.question.terms.intersection(sentence.keys))

    def excerpt(self, wanted: Text) -> Text:
        """The sentences that are most relevant to the question and to `wanted`, in their order."""
        # A sentence that shares no word with either may be the real answer, so a short answer is read whole.
        if len(self.answer.text) <= _WHOLE_CHARS:
            return _joined(self.sentences)
        bearing = [self._bearing(sentence, wanted) for sentence in self.sentences]
        ranked = sorted(range(len(bearing)), key=lambda at: -bearing[at])
        kept = ranked[:1]
        for at in ranked[1:_EXCERPT_SENTENCES]:
            fits = sum(len(self.sentences[it].text) for it in [*kept, at]) <= _EXCERPT_CHARS
            if fits and (bearing[at] > bearing[kept[0]] / 3 or at == 0):
                kept.append(at)
        # A name that is given in passing is often corrected in the next sentence.
        for at in {kept[0] + 1} - {*kept, len(bearing)}:
            if sum(len(self.sentences[it].text) for it in [*kept, at]) <= _WHOLE_CHARS:
                kept.append(at)
        return _joined([self.sentences[at] for at in sorted(kept)])

    def _bearing(self, sentence: Text, wanted: Text) -> float:
        found = match(wanted, sentence, self.question)
        on_topic = self.question_terms_in(sentence) / max(len(self.question.terms), 1)
        return bool(found.mention) + found.recall + found.likeness / 2 + on_topic

    def conflict(self, wanted: Text, within: Sequence[Value] | None = None) -> tuple[Value, Value] | None:
        """A value of `wanted` that the answer lacks, and the one that it gives in its place."""
        given = self.answer.values if within is None else within
        stated = [value for reference in self.references for value in reference.values]
        others = [it for it in given if not it.weak and not is_among(it, stated)]
        lacking = [value for value in wanted.firm_values if not is_among(value, given)]
        for value, other in product(lacking, others):
            # A figure that is copied from the question is not the answer's own.
            is_copied = is_among(other, self.question.values) and not is_among(value, self.question.values)
            if competes(value, other) and not is_copied:
                return value, other
        return None


def _joined(sentences: list[Text]) -> Text:
    ended = [with_full_stop(it.text) for it in sentences[:-1]]
    return Text(" ".join([*ended, sentences[-1].text])[: 2 * _EXCERPT_CHARS])


def sentences_of(text: str) -> list[Text]:
    return [Text(statement.sentence) for statement in statements(text)]


def _plain(text: str) -> str:
    """Markup is kept when it is all there is, as in the answer "[1]"."""
    return plain(text) or text.strip()
