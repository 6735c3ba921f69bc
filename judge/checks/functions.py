"""Checks that users write as functions."""

import operator
from collections.abc import Callable, Sequence
from inspect import isawaitable, iscoroutine
from typing import Any

from judge.checks.finding import Finding, quoted
from judge.common.errors import FatalError, error_text
from judge.common.imports import Function, callable_of, name_of


def read_answer(returned: Any) -> tuple[bool, str]:
    """Requires a boolean, so that a check which forgot to return does not pass or fail silently."""
    holds, reason = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, "")
    if type(holds).__name__ not in ("bool", "bool_"):  # numpy's are named so too
        if iscoroutine(holds):
            holds.close()
        raise TypeError(f"it returned {quoted(returned, 60)}, and must return True or False")
    return bool(holds), str(reason or "")


def short_name(function: Function) -> str:
    return name_of(function).rpartition(":")[2].rpartition("<locals>.")[2]


async def check_functions(
    functions: Sequence[Function], subject: Any, call: Callable[..., Any] = operator.call
) -> list[Finding]:
    findings = []
    for function in functions:
        name = short_name(function)
        try:
            returned = call(callable_of(function), subject)
            holds, reason = read_answer(await returned if isawaitable(returned) else returned)
        except FatalError:
            raise
        except Exception as error:
            findings.append(broken(f"the check {name}", error)._replace(check=name))
        else:
            if not holds:
                message = f"expected {name} to hold, found {reason or 'that it does not'}"
                findings.append(Finding(message, check=name))
    return findings


def broken(what: str, error: Exception, *, forbidden: bool = False) -> Finding:
    return Finding(f"{what} broke: {error_text(error)}", certain=False, forbidden=forbidden)
