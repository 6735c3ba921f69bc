"""What every kind of result says: the headings of its explanation, the terms, the cost and the gate."""

from collections.abc import Mapping

from judge.common.text import dollars, plural

Explanation = Mapping[str, str | None]
"""Sentences by their heading, in the order to show them. A heading with no sentence is left out."""

ANSWERS = "The answers"
SURE = "How sure"
COMMONEST = "Commonest failure"
TRUST = "The judge"
NEXT = "What to do next"

TERMS = {
    "kappa": "0 is guessing, 1 is full agreement",
    "min_score": "the lowest score that passes",
    "raw": "A raw score is the judge's own, from 0 to 1.",
    "calibrated": "A calibrated score is the judge's, checked against labels and rescaled if that helped.",
    "interval": "Each range after a figure is its 95% interval: where the true figure is likely to lie.",
}
KAPPA = f"Kappa is agreement with the labels: {TERMS['kappa']}."


def gate_text(gate: str, reason: str | None, noun: str = "Gate") -> str:
    return f"{noun} {gate}: {reason}."


def cost_text(
    cost_usd: float | None, spent_usd: float | None = None, reused: int = 0, of: str = "Cost"
) -> str:
    """`cost_usd` is what the verdicts first cost, and `spent_usd` what this run added."""
    if cost_usd is None:
        return f"{of} unknown: the model has no known price (give --price) or reported no usage."
    details = [f"{plural(reused, 'call')} reused"] if reused else []
    if spent_usd is not None and (reused or abs(spent_usd - cost_usd) > 1e-9):
        details.append(f"new spend {dollars(spent_usd)}")
    return f"{of} {dollars(cost_usd)}" + (f"; {', '.join(details)}." if details else ".")
