"""The error tree. Every message names the place and the fix, so the CLI prints it as it is.

JudgeError
├── InputError        bad arguments, rows or files; found before any paid call
├── FatalError        stops a job: bad credentials, a full disk, a provider that stays down
│   ├── OutOfBudget   a tuning reached its cap on cost or calls
│   └── OutOfReplies  a ScriptedModel was called once too often
└── GateError         `assert_passed()` on a gate that did not pass
"""

from collections.abc import Iterable
from difflib import get_close_matches


class JudgeError(Exception):
    """The base of every error that this package raises on purpose."""


class InputError(JudgeError, ValueError):
    """An argument, a row or a file cannot be used as it is."""


class FatalError(JudgeError):
    """The job cannot go on. No check, agent wrapper or panel swallows this."""


class OutOfBudget(FatalError):
    """A limit was reached. A search ends there with what it has, and anything else stops."""


class OutOfReplies(FatalError, RuntimeError):
    """A ScriptedModel has no reply left."""


class GateError(JudgeError, AssertionError):
    """A report's gate failed or was inconclusive."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the choice nearest to a misspelt word, or else all of them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from: {', '.join(by_folded.values())}."


def error_text(error: BaseException) -> str:
    """Its type and any message, as in `KeyError: 'order'`."""
    return f"{type(error).__name__}: {error}".removesuffix(": ")
