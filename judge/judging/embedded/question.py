"""What a row asks, as the scorers read it."""

import re

from judge.evidence.evidence import Evidence
from judge.judging.embedded.claims.terms import terms

LONGEST = 400
_FEWEST_TERMS = 3
_ROLE = re.compile(r"^(user|assistant|system|developer|tool): ", re.MULTILINE)


def question_of(evidence: Evidence) -> str:
    """Of a chat, what the user said last."""
    text = evidence.input
    if _ROLE.match(text):
        _, *parts = _ROLE.split(text)
        said = [content for role, content in zip(parts[::2], parts[1::2], strict=True) if role == "user"]
        # "And on Sundays?" is understood only with the turn before it.
        is_follow_up = said and len(terms(said[-1])) < _FEWEST_TERMS
        text = " ".join(said[-2 if is_follow_up else -1 :]) or text
    return shortened(text)


def shortened(text: str) -> str:
    """A long text keeps both ends, since the request is at one of them."""
    text = " ".join(text.split())
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]} ... {text[-LONGEST // 2 :]}"
