"""The embedded judge's correctness score: exact rules first, then the entailment model and a fitted head."""

import asyncio
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from judge.core.verdict import Grade
from judge.evidence.evidence import Evidence
from judge.judging.embedded.claims.terms import FUNCTION_WORDS
from judge.judging.embedded.correctness.choices import chosen_options, opening_polarity, option_of, polarities
from judge.judging.embedded.correctness.guesses import count_guesses
from judge.judging.embedded.correctness.long import long_chance, long_conflict
from judge.judging.embedded.correctness.matching import ReferenceMatch, Text, closest, match
from judge.judging.embedded.correctness.prepared_row import PreparedRow
from judge.judging.embedded.correctness.short import (
    denies,
    is_in_passing,
    mention_features,
    other_features,
    pair,
)
from judge.judging.embedded.head import chance_of, load_head
from judge.judging.embedded.scorer import Entails, Scored, Unreadable, quoted
from judge.judging.embedded.values.equality import nearness
from judge.judging.embedded.values.value import Value

HEADS = {name: Path(__file__).with_name(f"{name}.json") for name in ("mention", "other")}
MAX_REFERENCE_CHARS = 50_000
_RIGHT, _WRONG = 0.99, 0.01
_NEAR_MISS = 0.12
"""The most that a wrong value gains by being near. It still fails, and ranks above a far one."""
_LONGEST_PHRASE = 7
_QUICK_CHARS = 3000
_DECLARED = re.compile(r"\banswer(?: is|:)(.*\d.*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Assessment:
    """`chance` is None when the named head is to work it out from `features`."""

    reason: str
    chance: float | None = None
    commits: bool = True
    head: Literal["mention", "other"] | None = None
    features: dict[str, float] | None = None


async def score_correctness(evidence: Evidence, entails: Entails) -> Scored:
    found = await examine(evidence, entails)
    chance, reason = found.chance, found.reason
    if chance is None:
        assert found.head and found.features
        chance = load_head(HEADS[found.head]).chance(found.features)
        reason = f"The answer {_likely(chance)} {reason}"
    commits = Grade(score=float(found.commits), reason="It gives one answer." if found.commits else reason)
    return Scored(chance, reason, grades={"correct": Grade(score=chance, reason=reason), "commits": commits})


async def examine(evidence: Evidence, entails: Entails) -> Assessment:
    size = sum(map(len, evidence.reference))
    if size > MAX_REFERENCE_CHARS:
        raise Unreadable(
            f"The embedded judge takes {MAX_REFERENCE_CHARS:,} characters of reference. Use a hosted model."
        )
    if not evidence.reference:
        raise Unreadable("The row has no reference to compare the answer with.")
    is_quick = size + len(evidence.output) < _QUICK_CHARS
    row, found = _prepare(evidence) if is_quick else await asyncio.to_thread(_prepare, evidence)
    if isinstance(found, Assessment):
        return found
    reference = found.reference
    if _is_yes_or_no(reference):
        return await _implied_polarity(row, reference, entails)
    if _is_long(reference):
        chance, statement = await long_chance(row, reference, entails)
        return Assessment(f"The answer {_likely(chance)} {quoted(statement.text)}", chance)
    excerpt = row.excerpt(reference)
    gives = f"{quoted(reference.text)}."
    if not found.mention:
        return Assessment(gives, head="other", features=await other_features(row, found, excerpt, entails))
    features = await mention_features(row, found, excerpt, entails)
    if denies(features):
        return Assessment(f"The answer names {quoted(reference.text)} only to deny it.", 0, commits=False)
    if is_in_passing(features):
        return Assessment(f"The answer names {quoted(reference.text)} only in passing.", _WRONG)
    return Assessment(gives, head="mention", features=features)


def _prepare(evidence: Evidence) -> tuple[PreparedRow, Assessment | ReferenceMatch]:
    row = PreparedRow(evidence)
    return row, _settle(row)


def _settle(row: PreparedRow) -> Assessment | ReferenceMatch:
    """What can be decided without the model, or else the reference to ask it about."""
    if any(
        it.text.casefold().rstrip(".") == row.whole.text.casefold().rstrip(".") != "" for it in row.references
    ):
        return Assessment("The answer is the same as the reference.", _RIGHT)
    if not any(map(str.isalnum, row.whole.text)):
        return Assessment(
            "The answer only repeats the question." if row.echoes else "The answer has no words.", 0, False
        )

    choices = [(it, _choice(row, it)) for it in row.references]
    decided = [finding for _, finding in choices if finding]
    others = [reference for reference, finding in choices if not finding]
    best = max(decided, key=lambda it: it.chance or 0, default=None)
    if best and (best.chance == _RIGHT or not others):
        return best
    found = closest(others, row.answer, row.question)
    if _is_long(found.reference):
        conflict = long_conflict(row, found.reference)
    else:
        conflict = row.conflict(found.reference) or _misplaced(row, found.reference)
    if conflict:
        wanted, given = (quoted(value.text) for value in conflict)
        chance = _WRONG + _NEAR_MISS * nearness(*conflict)
        return Assessment(f"The answer gives {given} where the reference gives {wanted}.", chance)
    if found.mention and not _is_long(found.reference) and (count := count_guesses(row, found.mention)):
        reason = f"The answer lists {quoted(found.reference.text)} among {count} guesses."
        return Assessment(reason, 0, commits=False)
    if row.echoes and not found.recall:
        return Assessment(
            "The answer repeats the question and adds nothing of the reference.", 0, commits=False
        )
    return found


def _choice(row: PreparedRow, reference: Text) -> Assessment | None:
    """The result where the reference is a yes, a no or an option, and the answer states one too."""
    if (wanted := opening_polarity(reference.text)) is not None:
        stated = polarities(row.whole.text)
        if stated == {not wanted}:
            return Assessment(
                f"The answer is {_word(not wanted)} where the reference is {_word(wanted)}.", _WRONG
            )
        if _is_yes_or_no(reference) and len(stated) > 1:
            return Assessment("The answer says both yes and no.", 0, commits=False)
        is_bare = len(row.whole.keys) == 1 and not reference.firm_values
        if stated and (_is_yes_or_no(reference) or is_bare):
            return Assessment(f"The answer is {_word(wanted)}, as the reference is.", _RIGHT)
    elif letter := option_of(reference.text):
        chosen = chosen_options(row.whole.text)
        if chosen == {letter}:
            return Assessment(f"The answer chooses {letter}, as the reference does.", _RIGHT)
        if chosen or len(reference.keys) <= 1:
            named = " and ".join(sorted(chosen)) or "no letter"
            return Assessment(
                f"The answer chooses {named} where the reference is {letter}.", _WRONG, len(chosen) < 2
            )
    return None


def _misplaced(row: PreparedRow, reference: Text) -> tuple[Value, Value] | None:
    """The right value is said of something else, and the sentence that answers the question has another."""
    holding = [it for it in row.sentences if match(reference, it, row.question).mention]
    if not holding or not reference.firm_values:
        return None
    if declared := _DECLARED.findall(row.whole.text):
        return row.conflict(reference, Text(declared[-1]).values)
    on_topic = row.question_terms_in
    answering = max(row.sentences, key=on_topic)
    # Lines such as "Express: $25" differ in one word. Sentences must differ in more.
    margin = 1 if all(": " in it.text for it in (answering, *holding)) else 2
    is_elsewhere = on_topic(answering) >= max(map(on_topic, holding)) + margin
    return row.conflict(reference, answering.values) if is_elsewhere else None


async def _implied_polarity(row: PreparedRow, reference: Text, entails: Entails) -> Assessment:
    wanted = bool(opening_polarity(reference.text))
    said = row.excerpt(row.question).text
    right, wrong = await entails([pair(row, said, _word(it)) for it in (wanted, not wanted)])
    chance = chance_of(min(right + 1, right - wrong))
    return Assessment(f"The answer {_likely(chance)} {quoted(reference.text)}.", chance)


def _is_yes_or_no(reference: Text) -> bool:
    return len(reference.keys) == 1 and opening_polarity(reference.text) is not None


def _is_long(reference: Text) -> bool:
    is_sentence = reference.text.endswith(".") and not FUNCTION_WORDS.isdisjoint(reference.keys)
    return len(reference.keys) > (3 if is_sentence else _LONGEST_PHRASE)


def _likely(chance: float) -> str:
    return "gives" if chance >= 0.7 else "does not give" if chance <= 0.3 else "may or may not give"


def _word(polarity: bool) -> str:
    return "yes" if polarity else "no"
