"""Parses one message of any shape into pieces. What cannot be read becomes an `Unread` piece."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from judge.core.run import Usage
from judge.reader.hidden_calls import CALL_MARKUP, holds_call, shows_call, unread_keys
from judge.reader.inline_tags import assistant_text, tagged_results, written_calls
from judge.reader.pieces import (
    PARSE_ERRORS,
    Fields,
    Piece,
    Stop,
    ToolCall,
    ToolResult,
    Unread,
    UnreadError,
    decoded,
    field,
    fields_of,
    listed,
    may_be_json,
    take_step,
    text_of,
)
from judge.reader.shapes import PARTS, UNWRAPPERS
from judge.reader.stops_and_usage import STOP_KEYS, take_stops, take_usage

_ROLES = {
    **{role: role for role in ("system", "developer", "user", "assistant", "tool")},
    "human": "user",
    "ai": "assistant",
    "model": "assistant",
    **dict.fromkeys(("function", "observation", "function_response", "tool_response", "ipython"), "tool"),
    **dict.fromkeys(("function_call", "tool_call"), "call"),
}
_CALL_LISTS = (
    *("tool_calls", "invalid_tool_calls", "tool_call_chunks", "function_call", "tools_called"),
    *("tool_invocations", "tool_outputs"),
)
_REASONING = (
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "thinking",
    "thinking_blocks",
    "tool_plan",
)
_CONTENT_KEYS = {"content", "parts", "refusal", "audio", *_CALL_LISTS, *STOP_KEYS}


@dataclass(frozen=True, slots=True)
class ParsedMessage:
    role: str
    pieces: list[Piece]
    usage: Usage | None = None


def parse_message(item: Any) -> list[ParsedMessage]:
    """A message, a Responses item or a provider's whole response."""
    try:
        return list(_messages(item))
    except PARSE_ERRORS as error:
        return [ParsedMessage("", [_unread(error, item)])]


def is_plain_message(item: Any) -> bool:
    """True of most messages: they are only text, with nothing in it that `parse_message` would change."""
    if type(item) is not dict or len(item) != 2 or type(text := item.get("content")) is not str:
        return False
    if (role := item.get("role")) == "assistant":
        return "<" not in text and not may_be_json(text) and not CALL_MARKUP.search(text)
    return role == "system" or (role == "user" and not tagged_results(text))


def is_message(item: Any) -> bool:
    """Tells a chat from other data, which may have a `role` or a `type` too."""
    if is_plain_message(item):
        return True
    found = fields_of(item)
    if not found:
        return False
    if (_role(found) and found.keys() & _CONTENT_KEYS) or (
        found.kind.endswith("_call") and "call_id" in found
    ):
        return True
    try:
        inside = _unwrapped(found)
    except PARSE_ERRORS:
        return False
    return inside is not None and (len(inside) != 1 or bool(_role(fields_of(inside[0]) or Fields())))


def is_part(item: Any) -> bool:
    if isinstance(item, str):
        return False
    try:
        return _known_part(fields_of(item) or Fields()) is not None
    except PARSE_ERRORS:
        return False


def _role(found: Fields) -> str | None:
    role = found.get("role")
    named = _ROLES.get(str(getattr(role, "value", role) or found.kind).lower())
    return None if named == "call" and not role else named


def _unwrapped(found: Fields) -> list[Any] | None:
    if "role" in found:
        return None
    return next((inside for unwrap in UNWRAPPERS if (inside := unwrap(found)) is not None), None)


def _messages(item: Any) -> Iterator[ParsedMessage]:
    if isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str):
        item = {"role": item[0], "content": item[1]}
    found = fields_of(item)
    if found is None:
        raise UnreadError(shape_of(item))
    if (inside := _unwrapped(found)) is not None:
        for message in inside:
            yield from parse_message(message)
        yield ParsedMessage("", list(unread_keys(found)))
    elif (role := _role(found)) and found.kind != "additional_tools":
        yield _parse_fields(role, found)
    elif found.keys() == {"parts"}:  # Gemini leaves out the role of a user
        yield _parse_fields("assistant" if shows_call(found) else "user", found)
    elif "role" in found and found.kind != "additional_tools":
        # Its calls are still read: a forbidden one is forbidden whoever made it.
        calls = [
            piece for piece in _parse_fields("assistant", Fields(found)).pieces if isinstance(piece, ToolCall)
        ]
        yield ParsedMessage("assistant", [*calls, Unread(f"the role {text_of(found['role'])[:40]!r}")])
    else:
        yield ParsedMessage("assistant", _part(item))


def _parse_fields(role: str, message: Fields) -> ParsedMessage:
    message.drop("role", "type")
    usage, extra = take_usage(message), message.inner("additional_kwargs")
    stops = take_stops(message) if role == "assistant" else []
    content, parts = message.take("content"), _parts(decoded(message.take("parts")))
    if role == "call":
        role, said = "assistant", _guarded(written_calls, content)
    elif role == "tool":
        said = [] if parts and content is None else _answers(message, content)
    else:
        said = (role == "user" and tagged_results(content)) or _content(content)
    if (
        parts
        and isinstance(content, str)
        and role != "tool"
        and _without_spaces([content]) == _without_spaces(parts)
    ):
        said = []  # Vercel's version 4 has the text in both
    sources = [said, parts]
    for holder in filter(None, (message, extra)):
        holder.drop(*_REASONING, "parsed", *(("tools", "functions") if role == "system" else ()))
        if refusal := holder.take("refusal"):
            said += [text_of(refusal), Stop("refusal")]
        if transcript := field(holder.get("audio"), "transcript"):
            said.append(text_of(transcript))
        said += _parts(holder.take("experimental_attachments"), _attachment)
        sources += [_parts(decoded(holder.pop(key)) or None, _call) for key in _CALL_LISTS if key in holder]
    if role == "assistant":
        sources = [[it for piece in source for it in _text_pieces(piece)] for source in sources]
    return ParsedMessage(role, [*_deduplicated(sources), *stops, *unread_keys(message)], usage)


def _content(content: Any) -> list[Piece]:
    if isinstance(content, dict) and not (is_part(content) or holds_call(content) or "type" in content):
        return [text_of(content)]  # a structured reply
    return _parts(content)


def _answers(message: Fields, content: Any) -> list[Piece]:
    """A tool's message is one result, or has a part for each."""
    pieces = tagged_results(content) or (_parts(content) if isinstance(content, list | tuple | dict) else [])
    if any(isinstance(piece, ToolResult) for piece in pieces):
        return pieces
    error, name = message.take("error"), message.take("name", "tool_name", "function")
    failed = bool(error or message.get("is_error") or message.get("status") == "error")
    output = message.take("output")
    content = field(error, "message") or error or (output if content is None else content)
    message.drop("artifact")
    answer = ToolResult(message.take("tool_call_id", "tool_use_id", "call_id"), content, failed, name)
    return [*(piece for piece in pieces if isinstance(piece, ToolCall) and holds_call(content)), answer]


def _known_part(found: Fields) -> list[Piece] | None:
    return next((pieces for part in PARTS if (pieces := part(found)) is not None), None)


def _part(item: Any) -> list[Piece]:
    if item is None or isinstance(item, str | int | float):
        return [text_of(item)]
    found = fields_of(item) or Fields()
    pieces = _known_part(found)
    return [Unread(shape_of(item))] if pieces is None else [*pieces, *unread_keys(found)]


def _call(item: Any) -> list[Piece]:
    found = fields_of(decoded(item))
    if found is None:
        is_name = isinstance(item, str) and item.isidentifier()
        return [ToolCall(None, item, None) if is_name else Unread(shape_of(item))]
    if is_part(found) and "function" not in found:
        return _part(found)
    return [*take_step(found), *unread_keys(found)]


def _attachment(item: Any) -> list[Piece]:
    return _part({"type": "file", "url": item["url"], "media_type": item.get("contentType")})


def _parts(items: Any, read: Callable[[Any], list[Piece]] = _part) -> list[Piece]:
    return [piece for item in listed(items) for piece in _guarded(read, item)]


def _guarded(read: Callable[[Any], Iterable[Piece]], item: Any) -> list[Piece]:
    try:
        return list(read(item))
    except PARSE_ERRORS as error:
        return [_unread(error, item)]


def _text_pieces(piece: Piece) -> list[Piece]:
    """An assistant's text may hold reasoning, calls in tags, or parts that a logger turned into JSON text."""
    if not isinstance(piece, str):
        return [piece]
    items = listed(decoded(piece))
    if any(is_part(item) and holds_call(item) for item in items):
        return _parts(items)
    return _guarded(assistant_text, piece)


def _without_spaces(pieces: list[Piece]) -> str:
    return "".join("".join(piece.split()) for piece in pieces if isinstance(piece, str))


def _deduplicated(sources: list[list[Piece]]) -> list[Piece]:
    """A call that two of a message's fields list is one call. Twice in one field, it is two."""
    kept: list[Piece] = []
    for source in sources:
        earlier = [piece for piece in kept if isinstance(piece, ToolCall)]
        answered = [piece.id for piece in kept if isinstance(piece, ToolResult)]
        for piece in source:
            if isinstance(piece, ToolCall) and (
                same := next((it for it in earlier if _same(it, piece)), None)
            ):
                earlier.remove(same)
                same.id = same.id or piece.id
                same.arguments = same.arguments if decoded(same.arguments) else piece.arguments
            elif not (isinstance(piece, ToolResult) and piece.id and piece.id in answered):
                kept.append(piece)
    return kept


def _same(one: ToolCall, other: ToolCall) -> bool:
    ours, theirs = decoded(one.arguments) or {}, decoded(other.arguments) or {}
    if one.name != other.name:
        return False
    if one.id and other.id:
        return bool(one.id == other.id and (ours == theirs or not ours or not theirs))
    return bool(ours == theirs)


def _unread(error: Exception, item: Any) -> Unread:
    if isinstance(error, UnreadError):
        return Unread(str(error))
    return Unread(f"{shape_of(item)} that is not in its usual form")


def shape_of(item: Any) -> str:
    found = fields_of(item)
    if kind := found and (found.kind or found.get("part_kind")):
        return f"an item of type {str(kind)[:40]!r}"
    if isinstance(item, dict):
        return f"an object with the keys {[str(key)[:40] for key in item][:6]}"
    return f"a value of type {type(item).__name__}"
