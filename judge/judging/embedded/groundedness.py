"""Groundedness: each claim of the answer is checked against the context, and the weakest decides."""

from dataclasses import dataclass
from pathlib import Path

from judge.core.verdict import Claim, Grade
from judge.evidence.evidence import Evidence
from judge.judging.embedded.claims.readings import ClaimReading, read_claims
from judge.judging.embedded.claims.small_talk import declines
from judge.judging.embedded.claims.stated_values import widened
from judge.judging.embedded.claims.terms import padded_words, terms, words
from judge.judging.embedded.head import Head, chance_of, load_head
from judge.judging.embedded.scorer import Entails, Scored, Unreadable, quoted

HEAD = Path(__file__).with_name("groundedness.json")
SUPPORTED = 0.5
"""The shipped threshold. The fit moves the head's bias so that it lies here."""
_FAULTY = 0.4
"""What a fault multiplies the chance by, which puts any claim under the threshold."""
_YES_OR_NO_MARGIN = 2.0
_LONGEST_QUOTE = 240
_MOST_WORDS = 5
_ABOUT_THE_QUESTION = frozenset(
    terms("q asked question think good let see hmm like want know wonder regarding")
)

DECLINED = (
    "The answer only says that it cannot answer, so it has no claim to check. "
    "The `answered` rubric scores such replies."
)


@dataclass(frozen=True, slots=True)
class CheckedClaim:
    reading: ClaimReading
    chance: float
    fault: str
    """Why it fails whatever the head says. Empty if nothing does."""


async def score_groundedness(evidence: Evidence, entails: Entails) -> Scored:
    readings = [] if _repeats_question(evidence) else await read_claims(evidence, entails)
    return scored(evidence, readings, load_head(HEAD))


def scored(evidence: Evidence, readings: list[ClaimReading], head: Head) -> Scored:
    if not readings:
        if declines(evidence.output):
            raise Unreadable(DECLINED)
        reason = "The answer states no fact." if evidence.output.strip() else "The answer is empty."
        return Scored(0, reason, grades={"supported": Grade(score=0, reason=reason)})
    checked = [check(reading, head, is_alone=len(readings) == 1) for reading in readings]
    weakest = min(checked, key=lambda it: it.chance)
    claims = [_claim(it, evidence.output) for it in checked]
    reason = _reason(weakest, checked, evidence.output)
    return Scored(weakest.chance, reason, claims, {"supported": Grade(score=weakest.chance, reason=reason)})


def check(reading: ClaimReading, head: Head, *, is_alone: bool = False) -> CheckedClaim:
    if reading.opposite is not None:
        # A lone yes or no must be supported. Before other claims, it need only not be contradicted.
        lead = reading.entailment - reading.opposite
        return CheckedClaim(
            reading, round(chance_of(lead + _YES_OR_NO_MARGIN * (-1 if is_alone else 1)), 6), ""
        )
    fault = fault_of(reading)
    chance = head.chance(reading.features) * (_FAULTY if fault else 1)
    return CheckedClaim(reading, round(chance, 6), fault)


def fault_of(reading: ClaimReading) -> str:
    """How the claim differs from the context. A less reliable rule needs a lower entailment to apply."""
    signals, entailment = reading.signals, reading.entailment
    for value, rival in signals.figures.changed:
        if entailment < 3 or any(map(str.isdigit, value.text)):
            said, given = (
                f"{it.text} ({it.qualifier})" if value.text == rival.text else it.text
                for it in (value, rival)
            )
            return f"It says {said} where the context has {given}."
    for value, rival in signals.figures.moved:
        if entailment < 0 and value.units:
            return f"It says {value.text} where its passage has {rival.text}."
    for value in signals.figures.absent:
        if entailment < 0 and any(map(str.isdigit, value.text)):
            return f"The context does not give {value.text}."
    if entailment < 0 and (wider := widened(signals.statement.text, signals.support)):
        return f'It says "{wider[0]}" where its passage has {wider[1].text}.'
    if signals.opposite_word and entailment < 4:
        return 'It says "{}" where the context has "{}".'.format(*signals.opposite_word)
    if signals.flips_negation and entailment < -3:
        return "Only one of the claim and its passage is negated."
    if signals.is_close and entailment < -5:
        return "It has the words of its passage, and says something else."
    if signals.names and entailment < -2:
        return f"The context does not name {signals.names[0]}."
    # The head lets a loose summary through, and so would let a short filler through.
    # A high entailment is ignored if it may come from the question, or if no line was found.
    is_bare_reply = signals.statement.topic and not signals.statement.heading
    if signals.is_unrelated and (entailment < -1 or is_bare_reply or not signals.support.closest):
        return "The context says little or nothing of it."
    return ""


def _repeats_question(evidence: Evidence) -> bool:
    """A question with no question mark reads like a claim, and the context often holds its words."""
    asked, said = padded_words(evidence.input), padded_words(evidence.output)
    if not asked.strip() or asked not in said or words(said)[0] in ("yes", "no"):
        return False
    return _ABOUT_THE_QUESTION.issuperset(terms(said.replace(asked.strip(), " ")))


def _claim(checked: CheckedClaim, output: str) -> Claim:
    statement, closest = checked.reading.signals.statement, checked.reading.signals.support.closest
    return Claim(
        text=output[statement.start : statement.end],
        start=statement.start,
        end=statement.end,
        score=checked.chance,
        passage=closest and closest.passage,
    )


def _reason(weakest: CheckedClaim, checked: list[CheckedClaim], output: str) -> str:
    signals, total = weakest.reading.signals, len(checked)
    failed = sum(it.chance < SUPPORTED for it in checked)
    claim = quoted(output[signals.statement.start : signals.statement.end], _LONGEST_QUOTE)
    if total == 1:
        parts = [f"{'Not supported' if failed else 'Supported'}: {claim}"]
    elif failed:
        parts = [
            f"{failed} of {total} claims {'is' if failed == 1 else 'are'} not supported. The weakest: {claim}"
        ]
    else:
        every = "Both" if total == 2 else f"All {total}"
        parts = [f"{every} claims are supported. The weakest: {claim}"]
    if weakest.fault:
        parts.append(weakest.fault)
    elif failed and signals.lacking and weakest.reading.opposite is None:
        parts.append(f"Words that the context lacks: {', '.join(signals.lacking[:_MOST_WORDS])}.")
    if closest := signals.support.closest:
        parts.append(f"Closest, in passage {closest.passage + 1}: {quoted(closest.text, _LONGEST_QUOTE)}")
    else:
        parts.append("No passage bears on it.")
    return " ".join(parts)
