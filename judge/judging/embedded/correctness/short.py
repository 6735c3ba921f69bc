"""The features of an answer whose reference is short, such as a name or an amount."""

import math

from judge.judging.embedded.claims.terms import is_negated
from judge.judging.embedded.correctness.matching import ReferenceMatch, Text, match
from judge.judging.embedded.correctness.prepared_row import PreparedRow
from judge.judging.embedded.scorer import Entails
from judge.judging.embedded.values.equality import is_among, is_rounded_from

SURE = 6.0
"""Log-odds are clipped to this size, since larger ones are no more reliable."""
_DOUBTFUL = 2.5
_CERTAIN = 4.0
_SHORT_DENIAL = 4
_HARMLESS = frozenset(("is", "was", "are", "were", "it", "in", "of", "your"))
_SHORT_ANSWER = 8
# An absurd answer. The model rejects it firmly after any real answer, but not after filler.
_DECOY = "a giraffe"


def pair(row: PreparedRow, given: str, wanted: str) -> tuple[str, str]:
    premise = f"Question: {row.question.text.rstrip('?')}? Answer: {given}" if row.question.text else given
    return premise, f"The answer is {wanted.rstrip('.')}."


async def mention_features(
    row: PreparedRow, found: ReferenceMatch, excerpt: Text, entails: Entails
) -> dict[str, float]:
    """For an answer that holds the reference. It may hold it in passing, or to deny it."""
    reference = found.reference
    assert found.mention
    added = excerpt.terms - set(row.question.keys) - set(reference.keys)
    known_values = [*reference.values, *row.question.values]
    adds_value = any(not is_among(it, known_values) for it in excerpt.firm_values)
    # Function words such as "but", "other" and "over" can reverse a statement.
    function_words = set(excerpt.keys) - {*row.question.keys, *reference.keys} - _HARMLESS
    forward = restated = SURE
    another = elsewhere = denial = -SURE
    mention = row.answer.text[slice(*found.mention)]
    if added or adds_value or found.is_asked or (function_words and excerpt.text != mention):
        # The model takes "TARA" and "Tara", or "2 weeks" and "14 days", for different things.
        is_whole = not reference.firm_values or (
            len(reference.values) == 1 and len(reference.keys) <= 3 and not reference.terms
        )
        spelt = mention if is_whole else reference.text
        [forward] = await entails([pair(row, excerpt.text, spelt)])
        if forward < _CERTAIN:
            # Each wording of the hypothesis errs on different answers, so the head weighs several.
            asked = f"{row.question.text.rstrip('?')}? " if row.question.text else ""
            restated, another = await entails(
                [
                    (asked + excerpt.text, f"{asked}{spelt.rstrip('.')}."),
                    pair(row, excerpt.text, f"something other than {spelt}"),
                ]
            )
            if phrase := _said_elsewhere(row, reference):
                [elsewhere] = await entails([(asked + excerpt.text, f"{asked}{phrase}.")])
        if forward < 2 or is_negated(excerpt.text):
            [denial] = await entails([(excerpt.text, f"It is not {spelt.rstrip('.')}.")])
    return {
        "forward": _clipped(forward),
        "restated": _clipped(restated),
        "another": _clipped(another),
        "elsewhere": _clipped(max(elsewhere - restated, 0)),
        "denial": _clipped(denial),
        "asked": float(found.is_asked),
        "added": math.log1p(len(added)),
    }


def denies(features: dict[str, float]) -> bool:
    """In a long answer the model sees denials where there are none, so it must doubt the answer too."""
    is_short = features["added"] <= math.log1p(_SHORT_DENIAL)
    is_denied = features["denial"] > max(features["forward"], -1)
    return is_denied and (is_short or (features["forward"] < -1 and features["another"] > _DOUBTFUL))


def is_in_passing(features: dict[str, float]) -> bool:
    """Whether a short answer replies in another sentence, whose reply the model much prefers."""
    return features["elsewhere"] > _DOUBTFUL and features["added"] <= math.log1p(_SHORT_ANSWER)


def _said_elsewhere(row: PreparedRow, reference: Text) -> str:
    """The new words of the sentence that is most like the question, if they are few and not the reference."""

    def on_topic(sentence: Text) -> tuple[int, bool]:
        return row.question_terms_in(sentence), bool(match(reference, sentence, row.question).recall)

    answering = max(row.sentences, key=on_topic)
    shared, holds = on_topic(answering)
    own = answering.terms.difference(row.question.keys)
    if holds or not shared or len(own) > _SHORT_DENIAL:
        return ""
    return " ".join(answering.text[slice(*span)] for key, span in answering.placed if key in own)


async def other_features(
    row: PreparedRow, found: ReferenceMatch, excerpt: Text, entails: Entails
) -> dict[str, float]:
    """For an answer that does not hold the reference, and may give it in other words."""
    reference = found.reference
    own = excerpt.terms - set(row.question.keys)
    values = [it for it in excerpt.firm_values if not is_among(it, row.question.values)]
    held = bool(own & row.reference_keys) or any(is_among(it, reference.values) for it in values)
    is_related = held or found.likeness > 0.3
    pairs = [pair(row, excerpt.text, reference.text)]
    if is_related and len(own) <= _SHORT_ANSWER:
        pairs.append(pair(row, reference.text, excerpt.text))
    forward, backward, *_ = [*await entails(pairs), -SURE]
    if not held and forward > -3:
        [decoy] = await entails([pair(row, excerpt.text, _DECOY)])
        forward = forward if decoy <= -SURE else -SURE
    given = [*row.answer.values, *row.question.values]
    lacking = any(not is_among(it, given) and not is_rounded_from(it, values) for it in reference.firm_values)
    return {
        "forward": _clipped(forward),
        "backward": _clipped(backward),
        "either": _clipped(max(forward, backward)),
        "recall": found.recall * (not found.is_asked),
        "likeness": found.likeness * (not found.is_asked),
        "lacks_value": float(lacking and not held),
        "adds_nothing": float(not own and not values),
    }


def _clipped(log_odds: float) -> float:
    return min(max(log_odds, -SURE), SURE)
