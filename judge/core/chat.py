"""A recorded chat as an input and a Run.

OpenAI chat lists, OpenAI Responses items and Anthropic message lists are first put in the shape of the first.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from judge.core.errors import InputError
from judge.core.evidence import as_text
from judge.core.run import Message, Run, Step

# ragas and LangChain give the speaker as `type`, in words of their own.
_ROLES = {"human": "user", "ai": "assistant", "function": "tool"} | {
    role: role for role in ("system", "developer", "user", "assistant", "tool")
}
_ARGUMENT_KEYS = ("args", "arguments", "input", "input_parameters", "inputParameters", "kwargs", "action")
_UNSPOKEN = ("thinking", "redacted_thinking", "reasoning", "mcp_list_tools", "item_reference")


def read_chat(messages: Iterable[Any]) -> tuple[str | list[Message] | None, Run]:
    """The input and the Run of a chat. The output is the assistant's last text, wherever the chat ends."""
    turns: list[Message] = []
    for number, item in enumerate(messages, 1):
        try:
            turns += _turns(_mapping(item))
        except InputError as error:
            raise InputError(f"message {number}: {error}") from None
    replies = (at for at in reversed(range(len(turns))) if _is_reply(turns[at]))
    final = next(replies, len(turns))
    output = turns[final]["content"] if final < len(turns) else ""
    return _task(turns[:final]), Run(output=output, steps=_steps(turns), messages=turns)


def read_step(call: Any) -> Step:
    """A tool's name, or a tool call under the keys that any of the usual tools give it."""
    if isinstance(call, str):
        return Step(name=call)
    call = _mapping(call)
    name, arguments = _name_and_arguments(call)
    result, error = call.get("result", call.get("output")), call.get("error")
    error = as_text(error) if error else _failure(result, call.get("is_error"))
    return Step(name=name, args=_parsed(arguments), result=result, error=error)


def _mapping(item: Any) -> Mapping[str, Any]:
    if isinstance(item, Mapping):
        return item
    if hasattr(item, "model_dump"):
        return dict(item.model_dump())
    raise InputError(f'{as_text(item)[:40]!r} is not an object such as {{"role": "user", "content": "Hi"}}.')


def _turns(item: Mapping[str, Any]) -> Iterator[Message]:
    kind = str(item.get("type") or "")
    role = _ROLES.get(str(item.get("role") or kind).lower())
    if role == "tool":
        yield _result(item)
    elif role:
        yield from _spoken(role, item)
    elif kind.endswith("_call_output"):
        yield _result(item)
    elif kind.endswith("_call"):
        call = _call({**item, "name": item.get("name") or kind.removesuffix("_call")})
        yield {"role": "assistant", "content": None, "tool_calls": [call]}
        if item.get("output") or item.get("error"):  # a tool that the provider ran holds its own result
            yield _result({**item, "call_id": call["id"]})
    elif kind not in _UNSPOKEN:
        raise InputError("it needs a `role` of system, developer, user, assistant or tool.")


def _spoken(role: str, item: Mapping[str, Any]) -> Iterator[Message]:
    """One message's turns: its text and calls, split wherever it holds a tool's result."""
    content = item.get("content") or item.get("refusal") or ""
    said: list[Any] = []
    calls: list[Message] = []
    blocks: list[Any] = content if isinstance(content, list) else [content]
    for block in blocks:
        block = block.model_dump() if hasattr(block, "model_dump") else block
        kind = str(block.get("type")) if isinstance(block, Mapping) else ""
        if kind.endswith("tool_use"):
            calls.append(_call(block))
        elif kind.endswith("tool_result"):
            if calls:
                yield {"role": role, "content": _text(said) or None, "tool_calls": calls}
                said, calls = [], []
            yield _result(block)
        else:
            said.append(block)
    listed = item.get("tool_calls") or item.get("tools_called") or item.get("function_call") or []
    calls += [_call(_mapping(call)) for call in (listed if isinstance(listed, list) else [listed])]
    if calls:
        yield {"role": role, "content": _text(said) or None, "tool_calls": calls}
    elif said:
        yield {"role": role, "content": _text(said)}


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if not isinstance(content, Mapping) or "type" not in content:
        return "" if content is None else as_text(content)
    kind = str(content["type"])
    if kind in _UNSPOKEN:
        return ""
    if kind in ("text", "input_text", "output_text", "refusal"):
        return as_text(content.get("text") or content.get("refusal") or "")
    # A judge reads no pictures or sound, but should know that they were there.
    is_media = any(word in kind for word in ("image", "audio", "file", "document"))
    return f"[{kind}]" if is_media else as_text(content)


def _name_and_arguments(call: Mapping[str, Any]) -> tuple[str, Any]:
    inner = call.get("function") or call.get("custom")
    named = inner if isinstance(inner, Mapping) else call
    name = named.get("name") or named.get("tool") or inner
    if not name or not isinstance(name, str):
        raise InputError("a tool call needs a `name`.")
    return name, next((named[key] for key in _ARGUMENT_KEYS if named.get(key) is not None), None)


def _call(call: Mapping[str, Any]) -> Message:
    name, arguments = _name_and_arguments(call)
    function = {"name": name, "arguments": None if arguments is None else as_text(arguments)}
    return {"id": call.get("call_id") or call.get("id"), "type": "function", "function": function}


def _result(item: Mapping[str, Any]) -> Message:
    call_id = item.get("tool_call_id") or item.get("tool_use_id") or item.get("call_id")
    content = item.get("error") or item.get("content", item.get("output"))
    is_blocks = isinstance(content, list) and all(isinstance(b, Mapping) and "type" in b for b in content)
    text = _text(content) if is_blocks or content is None else as_text(content)
    turn = {"role": "tool", "tool_call_id": call_id, "content": text}
    failed = item.get("is_error") or item.get("error") or item.get("status") == "error"
    return {**turn, "is_error": True} if failed else turn


def _parsed(arguments: Any) -> dict[str, Any] | None:
    """Arguments that are not a JSON object are kept whole, under `input`."""
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments.strip() or "{}")
        except (ValueError, RecursionError):
            return {"input": arguments}
    return arguments if arguments is None or isinstance(arguments, dict) else {"input": arguments}


def _failure(result: Any, flagged: Any) -> str | None:
    if flagged or (isinstance(result, str) and result.startswith("Error")):
        return as_text(result or "The tool failed.")
    return None


def _steps(turns: list[Message]) -> list[Step]:
    """Ids repeat in real chats, so a result goes to the first open call with its id in the latest round."""
    calls: list[Message] = []
    waiting: list[list[Message]] = []
    for role, spoken in groupby(turns, key=lambda turn: turn["role"]):
        if role == "tool":
            for result in spoken:
                _answer(waiting, result)
        elif made := [{**c["function"], "id": c["id"]} for t in spoken for c in t.get("tool_calls", ())]:
            calls += made
            waiting = [*filter(None, waiting), made]
    return [read_step(call) for call in calls]


def _answer(waiting: list[list[Message]], result: Message) -> None:
    for made in reversed(waiting):
        for at, call in enumerate(made):
            if call["id"] is None or result["tool_call_id"] in (None, call["id"]):
                made.pop(at).update(result=result["content"], is_error=result.get("is_error"))
                return


def _is_reply(turn: Message) -> bool:
    return turn["role"] == "assistant" and bool((turn["content"] or "").strip())


def _task(turns: list[Message]) -> str | list[Message] | None:
    """Text when a user's one turn is all that was asked; the tools' traffic is in the steps."""
    asked = [turn for turn in turns if turn["role"] not in ("assistant", "tool")]
    if len(asked) == 1 and asked[0] is turns[0] and asked[0]["role"] == "user":
        return str(asked[0]["content"])
    return turns if asked else None
