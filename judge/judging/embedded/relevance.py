"""Whether what was retrieved answers the question, and whether an answer addresses it."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from judge.evidence.evidence import Evidence
from judge.judging.embedded import embeddings
from judge.judging.embedded.claims.statements import statements
from judge.judging.embedded.claims.terms import terms, words
from judge.judging.embedded.head import load_head
from judge.judging.embedded.nearest import LineSearch
from judge.judging.embedded.question import question_of
from judge.judging.embedded.scorer import Entails, Scored, quoted

HEADS = {name: Path(__file__).with_name(f"relevance-{name}.json") for name in ("context", "answer", "short")}
SHORT_WORDS = 5
"""An answer of at most so many words has a head of its own: it need not share a word with the question."""
_MOST_PASSAGES = 50
_PASSAGES_READ = 3
_EMBEDDED_CHARACTERS = 700
_UNRELATED = 0.12
"""Under this cosine, two texts have no subject in common."""
_ENTAILMENT_RANGE = -7.0, 2.0
_MOST_STATEMENTS = 40
_YES_OR_NO = {"yes", "no", "yep", "nope", "yeah"}
_CLOSED_QUESTION = re.compile(
    r"(?:^|[.!?,:] )(?:is|are|am|was|were|do|does|did|can|could|will|would|should|has|have|may|must)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Relatedness:
    """What one text has to do with the question."""

    closest: str
    features: dict[str, float]


async def score_context_relevance(evidence: Evidence, entails: Entails) -> Scored:
    """The best passage decides."""
    question = question_of(evidence)
    chosen = await asyncio.to_thread(_likeliest, question, evidence.context)
    readings = await read_texts("context", question, [evidence.context[at] for at in chosen], entails)
    chances = [load_head(HEADS["context"]).chance(reading.features) for reading in readings]
    best = chances.index(max(chances))
    finding = (
        "The context appears to answer the question"
        if chances[best] >= 0.5
        else "No passage appears to answer the question"
    )
    closest = quoted(readings[best].closest)
    return Scored(chances[best], f"{finding}. The closest is passage {chosen[best] + 1}: {closest}")


async def score_relevance(evidence: Evidence, entails: Entails) -> Scored:
    question = question_of(evidence)
    said = words(evidence.output)
    if said and said[0] in _YES_OR_NO and len(said) <= SHORT_WORDS:
        if _CLOSED_QUESTION.search(question):
            return Scored(1, "It answers a yes-or-no question.")
        return Scored(0, "It says yes or no to a question that asks for something else.")
    stated = await asyncio.to_thread(stated_parts, evidence.output, question)
    if not stated:
        return Scored(0, "The answer says nothing beyond courtesies, questions or the request's own words.")
    kind = kind_of(stated)
    [reading] = await read_texts(kind, question, ["\n\n".join(stated)], entails)
    chance = load_head(HEADS[kind]).chance(reading.features)
    closest = quoted(reading.closest)
    if chance < 0.5:
        return Scored(
            chance, f"The answer does not appear to address the request. Its closest part: {closest}"
        )
    on_topic = await asyncio.to_thread(_share_on_topic, stated, question, reading.closest)
    if on_topic < 0.5:
        return Scored(
            chance * on_topic, f"Less than half of the answer bears on the request. This does: {closest}"
        )
    return Scored(chance, f"The answer addresses the request: {closest}")


def stated_parts(answer: str, question: str) -> list[str]:
    """Its statements, less any that only repeats the question."""
    asked = words(question)
    return [it.text for it in statements(answer) or statements(answer, question) if words(it.text) != asked]


def kind_of(stated: Sequence[str]) -> str:
    return "short" if sum(len(words(text)) for text in stated) <= SHORT_WORDS else "answer"


async def read_texts(kind: str, question: str, texts: Sequence[str], entails: Entails) -> list[Relatedness]:
    """`kind` names the head that the features are for."""
    measured = await asyncio.to_thread(lambda: [_measure(question, text) for text in texts])
    hypotheses = {"answers": f"This text answers the question: {question}"}
    if kind == "context":
        hypotheses["entails_question"] = question
    related = [premise for premise, reading in measured if premise]
    pairs = [(premise, hypothesis) for premise in related for hypothesis in hypotheses.values()]
    log_odds = dict(zip(pairs, await entails(pairs), strict=True))
    low, high = _ENTAILMENT_RANGE
    for premise, reading in measured:
        for name, hypothesis in hypotheses.items():
            reading.features[name] = min(max(log_odds.get((premise, hypothesis), low), low), high)
    return [reading for _, reading in measured]


def _measure(question: str, text: str) -> tuple[str, Relatedness]:
    """Also gives the premise for the entailment model, which is empty if the text is on another subject."""
    nearest = LineSearch([text]).nearest(question)
    [cosine] = embeddings.cosines(question, [text[:_EMBEDDED_CHARACTERS]])
    features = {"cosine": cosine, "line_cosine": nearest.cosine, "words": nearest.words_found}
    is_related = nearest.cosine >= _UNRELATED or nearest.words_found or kind_of([text]) == "short"
    closest = nearest.support.closest.text if nearest.support.closest else ""
    return nearest.support.text if is_related else "", Relatedness(closest, features)


def _likeliest(question: str, context: list[str]) -> list[int]:
    wanted = set(terms(question))
    shared = [len(wanted.intersection(terms(passage))) / max(len(wanted), 1) for passage in context]
    candidates = sorted(range(len(context)), key=lambda at: -shared[at])[:_MOST_PASSAGES]
    openings = [context[at][:_EMBEDDED_CHARACTERS] for at in candidates]
    cosines = dict(zip(candidates, embeddings.cosines(question, openings), strict=True))
    return sorted(candidates, key=lambda at: -cosines[at] - shared[at] / 4)[:_PASSAGES_READ]


def _share_on_topic(stated: list[str], question: str, closest: str) -> float:
    """By length. A part is on topic if it is related to the question, or to the part that answers it."""
    parts = stated[:: len(stated) // _MOST_STATEMENTS + 1]
    cosines = map(max, embeddings.cosines(question, parts), embeddings.cosines(closest, parts))
    related = sum(len(it) for it, cosine in zip(parts, cosines, strict=True) if cosine >= 1.5 * _UNRELATED)
    return related / sum(map(len, parts))
