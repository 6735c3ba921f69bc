"""Lays a verdict's claims over the text that they were taken from."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from judge.core.case import Case
from judge.core.run import Run
from judge.core.verdict import Claim, Verdict
from judge.evidence.evidence import Evidence, passages


class MarkedText(NamedTuple):
    text: str
    weakest: Claim | None
    """Of the claims that cover it."""
    ending: list[Claim]
    """The claims whose last character is this piece's."""


def claims_in(verdicts: Iterable[Verdict]) -> list[Claim]:
    """A panel or a cascade that lists none of its own has those of its members."""
    found = (claim for verdict in verdicts for claim in verdict.claims or claims_in(verdict.members))
    return list(dict.fromkeys(found))


def context_of(case: Case, run: Run, claims: Sequence[Claim]) -> dict[int, str]:
    """The passages by the index that a claim gives, which counts the blank ones.

    Claims may have been checked against the results of tool calls, which then follow.
    """
    given = case.context if run.context is None else run.context
    listed = [given] if isinstance(given, str) else list(given or ())
    if claims:
        listed += Evidence.of(case, run, ["context"]).context[len(passages(listed)) :]
    return {at: text for at, text in enumerate(listed) if text.strip()}


def by_reference(claims: Iterable[Claim], references: Sequence[str]) -> list[list[Claim]]:
    """A claim does not say which of several references it is from, so its text has to."""
    mine = [claim for claim in claims if claim.of == "reference"]
    if len(references) == 1:
        return [mine]
    return [[claim for claim in mine if text[claim.start : claim.end] == claim.text] for text in references]


def pieces(text: str, claims: Iterable[Claim], limit: int) -> list[MarkedText]:
    """The first `limit` characters, split wherever a claim starts or ends. Claims may overlap."""
    shown = min(len(text), limit)
    inside = [claim for claim in claims if 0 <= claim.start < claim.end <= len(text) and claim.start < shown]
    edges = {0, shown, *(min(edge, shown) for claim in inside for edge in (claim.start, claim.end))}
    found = []
    for start, end in pairwise(sorted(edges)):
        covering = [claim for claim in inside if claim.start <= start < claim.end]
        weakest = min(covering, key=lambda claim: claim.score, default=None)
        ending = [claim for claim in covering if min(claim.end, shown) == end]
        found.append(MarkedText(text[start:end], weakest, ending))
    return found
