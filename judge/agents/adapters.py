"""Whatever an agent returns, as a Run. Libraries are known by their results' shape, and never imported."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from numbers import Number
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_json

from judge.agents import chats, libraries, spans
from judge.agents.describe import describe_agent
from judge.core.errors import InputError
from judge.core.run import Message, Run

__all__ = ["describe_agent", "read_run"]

_MAY_RETURN = (
    "An agent may return text, a Run, a list of chat messages, OpenTelemetry spans, a result of pydantic-ai, "
    "LangGraph or blackgeorge, or structured data (a dict, list, number, dataclass or pydantic model)."
)


def read_run(value: Any, input: str | list[Message] | None = None) -> Run:
    """Reads an agent's result. Given the agent's `input`, a chat's earlier turns are left out of the Run."""
    if isinstance(value, str):
        return Run(output=value)
    if isinstance(value, Run):
        return value
    try:
        run = (
            libraries.pydantic_ai(value)
            or libraries.blackgeorge(value)
            or libraries.langgraph(value, input)
            or spans.read(value)
            or chats.read(value, input)
        )
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        # It has the outline of a known result, but not the inside.
        raise InputError(f"The agent's result cannot be read: {error}") from error
    return run or _structured(value)


def _structured(value: Any) -> Run:
    kind = "None" if value is None else f"a value of type {type(value).__name__}"
    is_data = isinstance(value, Mapping | list | tuple | Number | BaseModel) or is_dataclass(value)
    if not is_data or isinstance(value, type):
        raise InputError(f"The agent returned {kind}. {_MAY_RETURN}")
    data = dict(value) if isinstance(value, Mapping) else value
    try:
        return Run(output=to_json(data).decode(), data=data)
    except PydanticSerializationError as error:
        raise InputError(f"The agent returned {kind} that is not JSON ({error}). {_MAY_RETURN}") from None
