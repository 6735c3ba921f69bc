"""What models write into their text that is not the reply: reasoning, and tool calls in tags."""

import re
from collections.abc import Iterator
from typing import Any

from judge.reader.hidden_calls import CALL_MARKUP, holds_call, shows_call, unread_keys
from judge.reader.pieces import (
    ARGUMENT_KEYS,
    Piece,
    Stop,
    ToolResult,
    Unread,
    decoded,
    fields_of,
    listed,
    take_call,
)

# A tag after a backtick is quoted, not used.
_THINK = re.compile(r"(?<!`)<(/?)think(?:ing)?>")
_CALL = re.compile(r"(?<!`)<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)
_RESPONSE = re.compile(r"<tool_response>(.*?)(?:</tool_response>|\Z)", re.DOTALL)
UNFINISHED_REASONING = Stop("length", "it ends inside its reasoning")


def without_reasoning(text: str) -> tuple[str, bool]:
    """The reply, and whether the reasoning before it came to an end."""
    if "<" not in text or not _THINK.search(text) or not isinstance(decoded(text), str):
        return text, True
    kept: list[str] = []
    start, opened = 0, None
    for tag in _THINK.finditer(text):
        if not tag[1]:
            opened = tag.start() if opened is None else opened
        elif opened is not None or not start:  # a chat template may have put the opening tag in the prompt
            kept.append(text[start : opened or 0])
            start, opened = tag.end(), None
    if opened is not None and not "".join([*kept, text[start:opened]]).strip():
        return "", False
    return "".join([*kept, text[start:]]).strip(), True


def assistant_text(text: str) -> Iterator[Piece]:
    text, ended = without_reasoning(text)
    if not ended:
        yield UNFINISHED_REASONING
    sections = _CALL.split(text)
    for at, section in enumerate(sections):
        if at % 2:
            yield from written_calls(section)
            continue
        yield section.strip() if len(sections) > 1 else section
        if markup := CALL_MARKUP.search(section):
            yield Unread(f"a tool call written as {markup[0]!r}")
        elif _is_bare_call(section):  # it may be a call, or the JSON reply that was asked for
            yield from written_calls(section)
        elif shows_call(section):
            yield Unread("a tool call within JSON text")


def written_calls(text: Any) -> Iterator[Piece]:
    for item in listed(decoded(text)):
        call = fields_of(item)
        if call and isinstance(call.get("name") or call.inner("function").get("name"), str):
            yield take_call(call)
            yield from unread_keys(call)
        else:
            yield Unread("a tool call that is not a JSON object with a `name`")


def _is_bare_call(text: str) -> bool:
    items = [fields_of(item) for item in listed(decoded(text))]
    known = {"name", "id", "type", "function", *ARGUMENT_KEYS}
    return any(
        it and it.keys() <= known and it.keys() & {"name", "function"} and holds_call(it) for it in items
    )


def tagged_results(text: Any) -> list[Piece]:
    """The results in `<tool_response>` tags, when a turn is nothing else."""
    if not isinstance(text, str) or "<tool_response>" not in text or _RESPONSE.sub("", text).strip():
        return []
    answers: list[Piece] = []
    for inside in _RESPONSE.findall(text):
        named = fields_of(decoded(inside))
        if named and named.keys() == {"name", "content"}:
            answers.append(ToolResult(None, named["content"], name=named["name"]))
        else:
            answers.append(ToolResult(None, inside.strip()))
    return answers
