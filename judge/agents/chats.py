"""Messages that an agent returns: OpenAI's, Anthropic's and LangChain's."""

from collections.abc import Mapping, Sequence
from typing import Any

from judge.agents.trace import UNFINISHED
from judge.core.chat import read_chat
from judge.core.run import Message, Run, Step, Usage

_SPEAKERS = ("user", "assistant", "human", "ai")


def field(value: Any, name: str) -> Any:
    """One field of an object or of its JSON, or None."""
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)


def is_chat(value: Any) -> bool:
    return isinstance(value, list | tuple) and any(map(_is_message, value))


def read(value: Any, given: str | list[Message] | None) -> Run | None:
    """A list of messages, one reply, or a provider's response that holds one."""
    kind = field(value, "object")
    if kind == "chat.completion":
        messages = [field(choice, "message") for choice in (field(value, "choices") or ())[:1]]
    elif kind == "response":
        messages = field(value, "output")
    else:
        messages = [value] if _is_message(value) and _speaker(value) in ("assistant", "ai") else value
    if not is_chat(messages):
        return None
    run = read_messages(messages, given)
    return run.model_copy(update={"usage": _usage(value)}) if kind and field(value, "usage") else run


def read_messages(messages: Sequence[Any], given: str | list[Message] | None) -> Run:
    new = messages[_first_new(messages, given) :]
    _, run = read_chat(map(_calls_once, new))
    used = [usage for message in new if (usage := _usage(message))]
    steps = [unfinished(step) if step.result is None else step for step in run.steps or ()]
    return run.model_copy(update={"steps": steps, "usage": sum(used, Usage()) if used else None})


def unfinished(step: Step) -> Step:
    return step.model_copy(update={"error": step.error or UNFINISHED})


def _speaker(item: Any) -> Any:
    return field(item, "role") or field(item, "type")


def _is_message(item: Any) -> bool:
    if _speaker(item) == "function_call":
        return field(item, "call_id") is not None
    return _speaker(item) in _SPEAKERS and any(field(item, k) is not None for k in ("content", "tool_calls"))


def _calls_once(message: Any) -> Any:
    """LangChain lists a call in `tool_calls` and keeps the provider's own block for it in `content`."""
    if field(message, "type") != "ai":
        return message
    calls = [*(field(message, "tool_calls") or ()), *(field(message, "invalid_tool_calls") or ())]
    content = field(message, "content")
    if isinstance(content, list):
        listed = {field(call, "id") for call in calls} - {None}
        content = [b for b in content if not listed & {field(b, "id"), field(b, "call_id")}]
    return {"role": "assistant", "content": content, "tool_calls": calls}


def _first_new(messages: Sequence[Any], given: str | list[Message] | None) -> int:
    """Where this run starts. In doubt it is at the top, since a step left out could be a forbidden one."""
    if isinstance(given, str):
        asked = [("user", given)]
    else:
        asked = [turn for message in given or () for turn in _said(message)]
    if not asked:
        return 0
    heard: list[tuple[str, Any]] = []
    for at, message in enumerate(messages):
        heard += _said(message)
        if heard[-len(asked) :] == asked:
            return at if heard[-1][0] == "user" else at + 1
    return 0


def _said(message: Any) -> list[tuple[str, Any]]:
    turns = read_chat([message])[1].messages or ()
    return [(turn["role"], turn["content"]) for turn in turns if turn["role"] not in ("system", "developer")]


def _usage(holder: Any) -> Usage | None:
    used = field(holder, "usage_metadata") or field(holder, "usage")
    if not used:
        return None
    details = [field(used, f"{name}_details") for name in ("input_token", "input_tokens", "prompt_tokens")]
    cached = sum(field(part, "cache_read") or field(part, "cached_tokens") or 0 for part in details)
    # Anthropic counts what it read from its cache, and wrote to it, apart from the rest of the input.
    reread, written = (field(used, f"cache_{verb}_input_tokens") or 0 for verb in ("read", "creation"))
    return Usage(
        input_tokens=field(used, "prompt_tokens") or (field(used, "input_tokens") or 0) + reread + written,
        output_tokens=field(used, "completion_tokens") or field(used, "output_tokens") or 0,
        cached_tokens=cached or reread,
    )
