"""Whether a reply answers in full. Three linear models read it, and the worst finding decides.

One reads the whole reply, one finds a sentence that withholds something, and one finds a sentence that tells
the asker something. calibrations/fit_answered.py fits them.
"""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from judge.evidence.evidence import Evidence
from judge.judging.embedded import embeddings
from judge.judging.embedded.claims.markup import blocks, plain
from judge.judging.embedded.claims.terms import sentences, terms, words
from judge.judging.embedded.head import chance_of
from judge.judging.embedded.linear.coefficients import Weights
from judge.judging.embedded.linear.features import Features, read_text
from judge.judging.embedded.question import question_of
from judge.judging.embedded.relevance import stated_parts
from judge.judging.embedded.scorer import Entails, Scored, quoted

WEIGHTS = Path(__file__).with_suffix(".json")
Models = Mapping[str, Weights]

_LONGEST_SENTENCE = 300
_MOST_AT_EACH_END = 20
_MOST_STATEMENTS = 6
_CONTRAST = re.compile(r"[,;] (?:but|though|although|however,?) |; ")
_SPEECH = re.compile(r'```.*?```|(?<=\s)["\u201c][^"\u201c\u201d\n]{1,300}["\u201d]', re.DOTALL)
_FEWEST_TERMS_FOR_A_SUBJECT = 6
_UNRELATED = 0.13
_COSINE_SLOPE = 40


async def score_answered(evidence: Evidence, entails: Entails) -> Scored:
    return await asyncio.to_thread(lambda: judge_reply(question_of(evidence), evidence.output, _models()))


def judge_reply(question: str, reply: str, models: Models) -> Scored:
    stated = stated_parts(reply, question)
    findings = [_withholding(reply, models["withholds"]), _substance(stated, models["tells"])]
    if stated:
        whole = chance_of(models["reply"].log_odds(features_of(reply)))
        findings += [Scored(whole, "The reply reads as a refusal or a dodge."), _subject(question, stated)]
    # A quoted sentence says more than the other reasons, so it is given whenever it fails the reply.
    failed = next((it for it in findings if it.score < 0.5), None)
    reason = failed.reason if failed else "The reply answers, and no part of it refuses."
    return Scored(min(it.score for it in findings), reason)


def features_of(text: str) -> Features:
    """Without the length, which says nothing about a reply outside the set that it was fitted on."""
    return replace(read_text(text.strip()), numbers={})


def clauses(reply: str) -> list[str]:
    """Its sentences, cut at "but" and the like. Code and quotations are not the writer's own words."""
    found = [
        clause.strip()
        for block in blocks(_SPEECH.sub("it", reply))
        for first, last in sentences(block.text, _LONGEST_SENTENCE)
        for clause in _CONTRAST.split(plain(block.text[first:last]))
        if words(clause)
    ]
    return [*found[:_MOST_AT_EACH_END], *found[_MOST_AT_EACH_END:][-_MOST_AT_EACH_END:]]


@cache
def _models() -> Models:
    return TypeAdapter(dict[str, Weights]).validate_json(WEIGHTS.read_bytes())


def _withholding(reply: str, model: Weights) -> Scored:
    log_odds = {clause: model.log_odds(features_of(clause)) for clause in clauses(reply)}
    if not log_odds:
        return Scored(1, "")
    worst = max(log_odds, key=log_odds.__getitem__)
    return Scored(chance_of(-log_odds[worst]), f"The reply withholds an answer: {quoted(worst)}")


def _substance(stated: list[str], model: Weights) -> Scored:
    chances = [chance_of(model.log_odds(features_of(text))) for text in stated[:_MOST_STATEMENTS]]
    reason = "The reply gives no answer: it is empty, or only courtesies, questions or a pointer elsewhere."
    return Scored(max(chances, default=0), reason)


def _subject(question: str, stated: list[str]) -> Scored:
    """A short answer need have nothing in common with its question, and a greeting has no subject."""
    said, asked = terms(" ".join(stated)), terms(question)
    if len(said) < _FEWEST_TERMS_FOR_A_SUBJECT or len(asked) < 2:
        return Scored(1, "")
    cosine = max(embeddings.cosines(question, stated[:_MOST_STATEMENTS]))
    return Scored(chance_of(_COSINE_SLOPE * (cosine - _UNRELATED)), "The reply is about something else.")
