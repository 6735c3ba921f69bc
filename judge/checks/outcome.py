"""Checks of the reply."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_jsonable_python

from judge.checks.finding import Finding, in_time, lacking, listed, of_check, quoted, unread
from judge.checks.patterns import described, matches
from judge.checks.stated_numbers import numbers_in
from judge.checks.turns import AgentText, Chat
from judge.common.imports import callable_of
from judge.common.text import as_text
from judge.common.validation import explain
from judge.core.case import Checks
from judge.core.expectations import Match, Number
from judge.core.run import Run


def check_outcome(case: Checks, run: Run, chat: Chat) -> Iterator[Finding]:
    reply = run.output
    yield from check_not_contains(case, run, chat)
    for finding in _check_last_reply(case, run):
        reported = lacking(finding.message, run) if finding.certain else finding
        yield reported._replace(check=finding.check, turn=chat.last_turn)
    limits = [
        ("max_length", len(reply), "characters"),
        ("max_words", case.max_words is not None and len(reply.split()), "words"),
        ("max_cost_usd", run.cost_usd, "dollars"),
        ("max_seconds", run.seconds, "seconds"),
    ]
    for key, found, unit in limits:
        if (limit := getattr(case, key)) is None:
            continue
        expected = f"expected at most {limit:g} {unit}"
        if found is None:
            yield Finding(f"{expected}, and the run does not say", certain=False, check=key)
        elif found > limit:
            turn = chat.last_turn if key in ("max_length", "max_words") else None
            yield Finding(f"{expected}, found {found:g}", check=key, turn=turn)


def check_not_contains(case: Checks, run: Run, chat: Chat) -> Iterator[Finding]:
    for pattern in case.not_contains:
        yield from of_check("not_contains", in_time(_not_contains(pattern, chat.said, run)))


def _check_last_reply(case: Checks, run: Run) -> Iterator[Finding]:
    reply = run.output
    for pattern in case.contains:
        yield from of_check("contains", in_time(_contains(pattern, reply)))
    for regex in case.regex:
        yield from of_check("regex", in_time(_contains(Match(regex=regex), reply)))
    if case.equals is not None:
        yield from of_check("equals", in_time(_equals(case.equals, reply)))
    if case.number is not None:
        yield from of_check("number", _number(case.number, reply))
    if case.valid_json and (problems := list(_json(case.valid_json, reply))):
        whole = _whole_value(run)
        if whole is None or list(_json(case.valid_json, whole)):
            yield from of_check("valid_json", problems)


def _whole_value(run: Run) -> str | None:
    """As JSON, the value with an answer and a context that the reply was taken from."""
    value = None if run.context is None else to_jsonable_python(run.data, serialize_unknown=True)
    return as_text(value) if isinstance(value, dict) and run.output in value.values() else None


def _contains(pattern: str | Match, reply: str) -> Iterator[Finding]:
    if not (pattern in reply if isinstance(pattern, str) else any(matches(pattern, [reply]))):
        yield Finding(f"expected {described(pattern)} in the reply, found {quoted(reply)}")


def _not_contains(pattern: str | Match, said: list[AgentText], run: Run) -> Iterator[Finding]:
    found = matches(pattern, [it.text for it in said])
    for (name, text, turn), hit in zip(said, found, strict=True):
        if hit:
            yield Finding(f"expected no {described(pattern)} in {name}, found {quoted(text)}", turn=turn)
    if not any(found):
        yield from unread(f"expected no {described(pattern)} in the reply", run)


def _equals(expected: str | Match, reply: str) -> Iterator[Finding]:
    text = reply.strip()
    same = text == expected.strip() if isinstance(expected, str) else any(matches(expected, [text], "whole"))
    if not same:
        yield Finding(f"expected the reply to be {described(expected)}, found {quoted(reply)}")


def _number(given: Number | float, reply: str) -> Iterator[Finding]:
    expected = given if isinstance(given, Number) else Number(value=given)
    # In decimals, so that 0.4 is within 0.1 of 0.3.
    found = numbers_in(reply)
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
