"""Steps as they are made, so that a run which is cut short still shows them."""

from contextvars import ContextVar
from typing import Any

from pydantic_core import PydanticSerializationError, to_jsonable_python

from judge.core.run import Step

STEPS: ContextVar[list[Step] | None] = ContextVar("steps", default=None)
"""A runner sets a list for each run. A Worker adds each call when it is asked for, and updates it later."""

UNFINISHED = "The run ended before this call returned."
"""The error of a call with no result, so that it never counts as one that succeeded."""


def plain(value: Any) -> Any:
    """A copy in JSON's types, which can be stored, and which later changes to the value do not reach."""
    try:
        return to_jsonable_python(value, fallback=str)
    except (ValueError, PydanticSerializationError):  # a cycle, or bytes that are not text
        return repr(value)
