"""Whether each claim of the reference is in the answer (completeness) or the context (context recall)."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from judge.common.text import plural
from judge.core.verdict import Claim
from judge.evidence.evidence import Evidence
from judge.judging.embedded.claims.statements import Statement, statements
from judge.judging.embedded.claims.terms import is_negated, terms
from judge.judging.embedded.head import Head, load_head
from judge.judging.embedded.nearest import LineSearch, Nearest
from judge.judging.embedded.question import question_of
from judge.judging.embedded.scorer import Entails, Scored, Unreadable, quoted
from judge.judging.embedded.values.equality import is_among, is_rounded_from
from judge.judging.embedded.values.find import find_values

HEAD = Path(__file__).with_suffix(".json")
MOST_CLAIMS = 200
_WEAKEST_SHARE = 0.25
"""The weakest claim's share of the score. On the mean alone, an answer could miss a claim and pass."""
# A claim with less than both of these is absent, and the entailment model is not asked.
_CLOSE_COSINE, _CLOSE_WORDS = 0.45, 0.5
_ENTAILMENT_RANGE = -6.0, 4.0
_DIFFERING_WORTH = 0.3
_SAME_WORDS = 0.75
_NOT_ENTAILED = -3.0


@dataclass(frozen=True, slots=True)
class ReferenceClaim:
    """A claim of the reference, and what the text has of it."""

    statement: Statement
    nearest: Nearest
    features: dict[str, float]
    lacking_value: str
    """A number, date or code of it that is not in the nearest lines. Empty if there is none."""

    @property
    def differs(self) -> bool:
        """Whether the text says something else in much the same words, which would mislead the head."""
        closest = self.nearest.support.closest
        is_reversed = closest is not None and is_negated(closest.text) != is_negated(self.statement.text)
        is_alike = is_reversed or self.nearest.words_near >= _SAME_WORDS
        return bool(self.lacking_value) or (is_alike and self.features["entailment"] <= _NOT_ENTAILED)


async def score_completeness(evidence: Evidence, entails: Entails) -> Scored:
    return await _score(evidence, [evidence.output], "answer", entails)


async def score_context_recall(evidence: Evidence, entails: Entails) -> Scored:
    return await _score(evidence, evidence.context, "context", entails)


async def _score(evidence: Evidence, texts: list[str], subject: str, entails: Entails) -> Scored:
    """Several references are alternatives, and the one that is covered best counts."""
    question = question_of(evidence)
    each = [await find_claims(reference, question, texts, entails) for reference in evidence.reference]
    scored = [_scored(sought, subject) for sought in each if sought]
    if not scored:
        raise Unreadable("The reference states nothing that can be looked for.")
    return max(scored, key=lambda it: it.score)


async def find_claims(
    reference: str, question: str, texts: list[str], entails: Entails
) -> list[ReferenceClaim]:
    sought = await asyncio.to_thread(_located, reference, question, texts)
    close = [
        it for it in sought if it.nearest.cosine >= _CLOSE_COSINE or it.nearest.words_found >= _CLOSE_WORDS
    ]
    log_odds = await entails([(it.nearest.support.text, it.statement.sentence) for it in close])
    low, high = _ENTAILMENT_RANGE
    for it, found in zip(close, log_odds, strict=True):
        it.features["entailment"] = min(max(found, low), high)
    return sought


def _located(reference: str, question: str, texts: list[str]) -> list[ReferenceClaim]:
    claims = statements(reference, question)
    if len(claims) > MOST_CLAIMS:
        raise Unreadable(
            f"The embedded judge takes a reference of {MOST_CLAIMS} sentences. Use a hosted model."
        )
    searchable = LineSearch(texts)
    sought = []
    for statement in claims:
        nearest = searchable.nearest(statement.sentence)
        features = {
            "entailment": _ENTAILMENT_RANGE[0],
            "cosine": nearest.cosine,
            "words": nearest.words_found,
        }
        lacking = _lacking_value(statement.text, nearest.support.text, question)
        sought.append(ReferenceClaim(statement, nearest, features, lacking))
    return sought


def _lacking_value(claim: str, nearest: str, question: str) -> str:
    """A value that the question gave need not be said again."""
    given = [*find_values(nearest), *find_values(question)]
    firm = (value for value in find_values(claim) if not value.weak)
    return next((it.text for it in firm if not is_among(it, given) and not is_rounded_from(it, given)), "")


def claim_scores(sought: list[ReferenceClaim], head: Head) -> list[float]:
    return [head.chance(it.features) * (_DIFFERING_WORTH if it.differs else 1) for it in sought]


def overall(sought: list[ReferenceClaim], scores: list[float]) -> float:
    """A longer sentence says more, and so counts for more."""
    mean = fmean(scores, [len(terms(it.statement.text)) + 1 for it in sought])
    return (1 - _WEAKEST_SHARE) * mean + _WEAKEST_SHARE * min(scores)


def _scored(sought: list[ReferenceClaim], subject: str) -> Scored:
    scores = claim_scores(sought, load_head(HEAD))
    claims = [
        Claim(
            text=it.statement.text,
            start=it.statement.start,
            end=it.statement.end,
            score=round(score, 4),
            passage=closest.passage
            if subject == "context" and (closest := it.nearest.support.closest)
            else None,
            of="reference",
        )
        for it, score in zip(sought, scores, strict=True)
    ]
    held = sum(score >= 0.5 for score in scores)
    reason = f"The {subject} has {held:,} of the reference's {plural(len(scores), 'claim')}."
    if held < len(scores):
        weakest = sought[scores.index(min(scores))]
        reason += f" Missing: {quoted(weakest.statement.text)}"
        reason += f" It does not give {weakest.lacking_value}." if weakest.lacking_value else ""
    return Scored(overall(sought, scores), reason, claims)
