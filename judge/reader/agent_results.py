"""Whatever an agent returns, or a row holds as its output, as a Run. Libraries are never imported."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from numbers import Number
from typing import Any

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_json

from judge.common.errors import InputError
from judge.core.run import Message, Run
from judge.reader import libraries, trace_runs
from judge.reader.chat import ended, is_chat, read_chat, read_new
from judge.reader.inline_tags import UNFINISHED_REASONING, without_reasoning
from judge.reader.message_parser import is_message, is_part, shape_of
from judge.reader.pieces import PARSE_ERRORS, TEXT_TYPES, UnreadError, decoded, field, fields_of, listed
from judge.reader.rag_results import answer_and_context, retrieved_ids
from judge.reader.stops_and_usage import STOP_KEYS

_MAY_RETURN = (
    "An agent may return text, a Run, chat messages, a provider's response, OpenTelemetry spans, a result of "
    "pydantic-ai, LangGraph or blackgeorge, or structured data (a dict, list, number, dataclass or "
    "pydantic model)."
)
_LIBRARIES = {
    *("openai", "anthropic", "google", "litellm", "cohere", "mistralai", "groq", "ollama", "inspect_ai"),
    *("langchain_core", "pydantic_ai", "llama_index", "haystack"),
    *("crewai", "autogen_agentchat", "smolagents"),
    *("semantic_kernel", "strands", "agno", "claude_agent_sdk"),
}
_RESPONSE_KEYS = {
    *("usage", "usage_metadata", "token_usage", "model", "model_version", "choices", "candidates", "object"),
    *("generations", "llm_output", "tool_calls", *STOP_KEYS),
}
_PART_TYPES = {*TEXT_TYPES, "image_url", "input_image", "thinking", "reasoning", "tool_use"}
_DEPTH = 4


def read_run(value: Any, input: str | list[Message] | None = None) -> Run:
    """Reads an agent's result. Given the agent's `input`, a chat's earlier turns are left out of the Run."""
    if isinstance(value, Run):
        return _normalised(value, input)
    if value is None:
        raise InputError(f"The agent returned None. {_MAY_RETURN}")
    if not isinstance(value, str):
        return read_known(value, input) or _structured(value)
    inside = decoded(value)
    return (None if isinstance(inside, str) else read_known(inside, input)) or Run(**read_text(value))


def read_text(text: str) -> dict[str, Any]:
    """A Run's fields for a plain reply."""
    reply, whole = without_reasoning(text)
    return {"output": reply} if whole else {"output": reply, **ended([UNFINISHED_REASONING])}


def read_known(value: Any, input: str | list[Message] | None = None) -> Run | None:
    """None for data that is no library's and no provider's."""
    try:
        run = (
            libraries.pydantic_ai(value)
            or libraries.blackgeorge(value)
            or libraries.openai_agents(value, input)
            or libraries.agent_executor(value)
            or libraries.langgraph(value, input)
            or trace_runs.read(value)
            or _chat(value, input)
        )
        if (answered := answer_and_context(value)) and (run is None or field(value, "messages") is not None):
            reply = read_run(answered[0], input)
            found = reply.model_dump(include={"output"} if reply.completed else {"output", "status", "error"})
            data = {"data": value} if isinstance(value, Mapping | BaseModel) or is_dataclass(value) else {}
            retrieved = {"context": answered[1], "retrieved_ids": retrieved_ids(value)}
            run = (run or reply).model_copy(update={**found, **data, **retrieved})
        if run is None and (foreign := _foreign(value, _DEPTH)):
            unknown = f"The output holds {foreign}, which looks like a provider's or a library's result"
            return Run(unread=[f"{unknown} but is not read. Give the reply's text, or the chat's messages."])
    except PARSE_ERRORS as error:
        raise UnreadError(f"The agent's result cannot be read: {error}") from error
    return run and (run if run.data is not None else run.model_copy(update=read_text(run.output)))


def _chat(value: Any, given: str | list[Message] | None) -> Run | None:
    if is_message(value) and field(value, "role") not in ("user", "system"):
        return read_new([value], None)
    if is_chat(value):
        return read_new(value, given)
    if _are_calls(value):
        return read_new([{"role": "assistant", "tool_calls": value}], None)
    if isinstance(value, Mapping) and "content" in value and _are_calls(value.get("tool_calls")):
        return read_new([{"role": "assistant", **value}], None)
    return read_new([{"role": "assistant", "content": value}], None) if are_parts(value) else None


def _are_calls(value: Any) -> bool:
    """OpenAI's `tool_calls` without their message."""
    return any(
        field(item, "type") == "function" and field(field(item, "function"), "arguments") is not None
        for item in listed(value)
    )


def are_parts(value: Any) -> bool:
    """A message's content without the message. Other data has a `type` too, so the test is narrow."""
    for item in listed(value):
        found = fields_of(item)
        if not found or not is_part(item):
            continue
        if found.keys() & {"function_call", "tool_use", "inline_data", "part_kind", "tool_call_id"}:
            return True
        if (found.kind == "image" and "source" in found) or (found.kind == "tool_use" and "id" in found):
            return True
        is_call = found.kind.endswith("_call") and "id" in found
        if isinstance(value, list) and (is_call or found.kind in _PART_TYPES):
            return True
    return False


def _foreign(value: Any, depth: int) -> str | None:
    """Names the first thing in a value that a provider or a library made."""
    if isinstance(value, list | tuple):
        inner = list(value)
    elif found := fields_of(value):
        if type(value).__module__.partition(".")[0] in _LIBRARIES and depth == _DEPTH:
            return shape_of(value)
        marks = found.keys() & _RESPONSE_KEYS
        counted = any("token" in key for name in marks for key in fields_of(found[name]) or ())
        is_chunk = str(found.get("object")).startswith("chat.completion") and "choices" in found
        if counted or is_chunk or (len(marks) > 1 and marks & {*STOP_KEYS, "llm_output"}):
            return shape_of(value)
        if depth < _DEPTH and "role" not in found and "from" not in found and is_message(value):
            return shape_of(value)
        inner = list(found.values())
    else:
        return None
    return next(filter(None, (_foreign(item, depth - 1) for item in inner)), None) if depth else None


def _normalised(run: Run, given: str | list[Message] | None) -> Run:
    """An agent's own Run. What it states wins over what its messages show."""
    changes = read_text(run.output) if run.data is None and run.completed else {}
    if run.messages:
        chat = read_chat(run.messages)[1]
        changes |= {"messages": chat.messages, "unread": list(dict.fromkeys([*run.unread, *chat.unread]))}
        if run.steps is None and chat.steps:
            changes["steps"] = read_new(run.messages, given).steps
        if "output" not in run.model_fields_set:
            changes["output"] = read_new(run.messages, given).output
        if run.completed and "status" not in run.model_fields_set and not chat.completed:
            changes |= {"status": chat.status, "error": chat.error}
    changes = {name: value for name, value in changes.items() if value != getattr(run, name)}
    return run.model_copy(update=changes) if changes else run


def _structured(value: Any) -> Run:
    kind = f"a value of type {type(value).__name__}"
    is_data = isinstance(value, Mapping | list | tuple | Number | BaseModel) or is_dataclass(value)
    if not is_data or isinstance(value, type):
        raise UnreadError(f"The agent returned {kind}. {_MAY_RETURN}")
    data = dict(value) if isinstance(value, Mapping) else value
    try:
        return Run(output=to_json(data).decode(), data=data)
    except PydanticSerializationError as error:
        raise UnreadError(f"The agent returned {kind} that is not JSON ({error}). {_MAY_RETURN}") from None
