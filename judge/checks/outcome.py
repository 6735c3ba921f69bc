"""Checks of the reply."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from judge.checks.finding import Finding, listed, quoted
from judge.checks.matching import described, regex_of, search
from judge.core.case import Case
from judge.core.expectations import Match, Number
from judge.core.reference import callable_of
from judge.core.run import Run
from judge.core.spec import explain

# A hyphen after a word or digit is no minus sign, and a comma joins only groups of three digits.
_NUMBER = re.compile(
    r"((?<![\w.])[-\u2212])?[$€£]?(?<![\d.])((?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<!\w)\.\d+)"
    r"([eE][-+]?\d{1,3}(?!\w))?"
)


def check_outcome(case: Case, run: Run) -> Iterator[Finding]:
    reply = run.output
    for pattern in [*case.contains, *(Match(regex=regex) for regex in case.regex)]:
        if not search(pattern, reply):
            yield Finding(f"expected {described(pattern)} in the reply, found {quoted(reply)}")
    for pattern in case.not_contains:
        if search(pattern, reply):
            yield Finding(f"expected no {described(pattern)} in the reply, found {quoted(reply)}")
    if case.equals is not None and not _equals(case.equals, reply.strip()):
        yield Finding(f"expected the reply to be {described(case.equals)}, found {quoted(reply)}")
    if case.number is not None:
        yield from _number(
            case.number if isinstance(case.number, Number) else Number(value=case.number), reply
        )
    if case.valid_json:
        yield from _json(case.valid_json, reply)
    limits = [
        (case.max_length, len(reply), "characters"),
        (case.max_words, case.max_words is not None and len(reply.split()), "words"),
        (case.max_cost_usd, run.cost_usd, "dollars"),
        (case.max_seconds, run.seconds, "seconds"),
    ]
    for limit, found, unit in limits:
        if limit is not None and found is None:
            yield Finding(f"expected at most {limit:g} {unit}, and the run does not say", certain=False)
        elif limit is not None and found is not None and found > limit:
            yield Finding(f"expected at most {limit:g} {unit}, found {found:g}")


def _equals(expected: str | Match, reply: str) -> bool:
    return (
        reply == expected.strip() if isinstance(expected, str) else bool(regex_of(expected).fullmatch(reply))
    )


def _number(expected: Number, reply: str) -> Iterator[Finding]:
    # In decimals, so that 0.4 is within 0.1 of 0.3.
    found = [
        Decimal(("-" if sign else "") + digits.replace(",", "") + power)
        for sign, digits, power in _NUMBER.findall(reply)
    ]
    counted = {"any": found, "first": found[:1], "last": found[-1:]}[expected.pick]
    value, tolerance = Decimal(str(expected.value)), Decimal(str(expected.tolerance))
    if not any(value - tolerance <= number <= value + tolerance for number in counted):
        within = f" ± {expected.tolerance:g}" if tolerance else ""
        which = "the number" if expected.pick == "any" else f"the {expected.pick} number to be"
        shown = listed([str(number)[:30] for number in found]) if found else f"none in {quoted(reply)}"
        yield Finding(f"expected {which} {expected.value:.15g}{within}, found {shown}")


def _json(model: Any, reply: str) -> Iterator[Finding]:
    try:
        from_json(reply, allow_inf_nan=False)
    except (ValueError, TypeError) as error:
        yield Finding(f"expected valid JSON, found {quoted(reply)} ({error})")
        return
    if model is not True:
        model = callable_of(model)
        try:
            TypeAdapter(model).validate_json(reply)
        except ValidationError as error:
            problems = explain(error).replace("\n", "; ")
            yield Finding(f"expected JSON that fits {model.__name__}, found {quoted(reply)} ({problems})")
