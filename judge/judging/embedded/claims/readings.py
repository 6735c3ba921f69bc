"""Asks the entailment model about each claim of an answer, with the relevant lines of the context."""

import asyncio
from dataclasses import dataclass
from functools import cached_property

from judge.evidence.evidence import Evidence
from judge.judging.embedded.claims.small_talk import is_small_talk
from judge.judging.embedded.claims.statements import statements
from judge.judging.embedded.claims.terms import padded_words, words
from judge.judging.embedded.claims.word_checks import Signals, Source
from judge.judging.embedded.claims.yes_no import yes_or_no
from judge.judging.embedded.scorer import Entails

_QUOTED = 6.0
"""About what the model gives a sentence that it is shown word for word."""
_SURE = 7.0
_LOW, _HIGH = -3.0, 2.0


@dataclass(frozen=True)
class ClaimReading:
    signals: Signals
    entailment: float
    """The log-odds that the claim follows from its lines."""
    opposite: float | None = None
    """If the claim is a bare yes or no, the log-odds of the opposite answer."""

    @cached_property
    def features(self) -> dict[str, float]:
        """A low entailment counts for more when the model saw all the relevant text, hence the products."""
        numbers = self.signals.numbers
        entailment = max(-_SURE, min(self.entailment, _SURE))
        doubt = max(_HIGH - entailment, 0)
        return {
            "entailment": entailment,
            "strong_doubt": max(_LOW - entailment, 0),
            "doubt_of_close": doubt * (1 - numbers["beyond_closest"]) ** 2,
            "doubt_of_whole": doubt / (1 + numbers["unread_context"]) ** 2,
            "doubt_of_values": doubt * bool(self.signals.figures.given),
            "doubt_of_negation": doubt * self.signals.flips_negation,
            "new_pairs_of_whole": numbers["new_pairs"] / (1 + numbers["unread_context"]) ** 2,
            "doubt_of_record": doubt * numbers["record"],
            **numbers,
        }


async def read_claims(evidence: Evidence, entails: Entails) -> list[ClaimReading]:
    """In the answer's order, with one call of the model."""
    found = await asyncio.to_thread(_signals, evidence)
    pairs = [(it.support.text, it.sentence) for it, _ in found if not it.is_quoted]
    pairs += [(it.support.text, opposite) for it, opposite in found if opposite]
    pairs = list(dict.fromkeys(pairs))
    read = dict(zip(pairs, await entails(pairs), strict=True))
    return [
        ClaimReading(
            it, read.get((it.support.text, it.sentence), _QUOTED), read.get((it.support.text, opposite))
        )
        for it, opposite in found
    ]


def _signals(evidence: Evidence) -> list[tuple[Signals, str]]:
    """Each claim's signals. A bare yes or no comes with the other answer."""
    found = statements(evidence.output, evidence.input, learned=True)
    reply = yes_or_no(evidence.output, evidence.input, found)
    if reply is None and (not found or _is_filler(evidence)):
        return []
    source = Source(evidence.context, evidence.input)
    if reply is None:
        return [(source.signals(it), "") for it in found]
    said = words(evidence.output[reply.statement.start : reply.statement.end])
    others = [it for it in found if words(it.text) not in (said, ["yes"], ["no"])]
    return [(source.signals(reply.statement), reply.opposite), *((source.signals(it), "") for it in others)]


def _is_filler(evidence: Evidence) -> bool:
    """A short reply that sounds like small talk may be a name or a title, but then the context has it."""
    if not is_small_talk(evidence.output):
        return False
    said = padded_words(evidence.output)
    return not any(said in padded_words(passage) for passage in evidence.context)
