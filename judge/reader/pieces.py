"""The pieces that every message is parsed into, and helpers for the parsers in `shapes/`."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, TypeGuard

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, from_json, to_jsonable_python

from judge.common.errors import InputError
from judge.common.text import as_text

ARGUMENT_KEYS = ("args", "arguments", "input", "input_parameters", "parameters", "kwargs", "tool_input")
TEXT_TYPES = ("text", "input_text", "output_text")
_NO_FIELDS = (str, list, int, float, type)
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|[-. ]")
_FIRST_BYTES = {"/9j/": "jpeg", "R0lG": "gif", "UklG": "webp"}


class UnreadError(InputError):
    """A value has a shape that is not known."""


PARSE_ERRORS = (
    UnreadError,
    ArithmeticError,
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
    RecursionError,
)
"""What parsing raises when a value looks like a known shape but is malformed."""


@dataclass(frozen=True, slots=True)
class Picture:
    url: str


@dataclass(slots=True)
class ToolCall:
    id: Any
    name: str
    arguments: Any
    may_repeat: bool = False
    """An earlier message may have announced it."""


@dataclass(frozen=True, slots=True)
class ToolResult:
    """What a tool returned."""

    id: Any
    content: Any
    failed: bool = False
    name: Any = None


@dataclass(frozen=True, slots=True)
class Stop:
    """Why the model stopped, as its provider names it."""

    reason: str
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Unread:
    what: str


Piece = str | Picture | ToolCall | ToolResult | Stop | Unread


class Fields(dict[str, Any]):
    """An object's fields in snake_case, without those that are None. Readers take out what they read."""

    def take(self, *names: str) -> Any:
        """Removes and returns the first of these that is there."""
        for name in names:
            if name in self:
                return self.pop(name)
        return None

    def take_all(self) -> dict[str, Any]:
        taken = dict(self)
        self.clear()
        return taken

    def drop(self, *names: str) -> None:
        for name in names:
            self.pop(name, None)

    def inner(self, name: str) -> "Fields":
        """An object within this one. What is not taken from it stays in this one."""
        if (found := fields_of(self.get(name))) is None:
            return Fields()
        self[name] = found
        return found

    @property
    def kind(self) -> str:
        return kind if isinstance(kind := self.get("type"), str) else ""


def fields_of(value: Any) -> Fields | None:
    """A shallow copy of a dict, a pydantic model or a dataclass. None for any other value."""
    pairs: Any
    if value is None or isinstance(value, _NO_FIELDS):
        return None
    if isinstance(value, (dict, Mapping)):
        pairs = value.items()
    elif isinstance(value, BaseModel):
        pairs = BaseModel.__iter__(value)
    elif is_dataclass(value):
        pairs = ((name, getattr(value, name, None)) for name in value.__dataclass_fields__)
    elif isinstance(value, SimpleNamespace):
        pairs = vars(value).items()
    elif hasattr(value, "model_dump"):
        pairs = value.model_dump().items()
    else:
        return None
    found = Fields()
    for key, item in pairs:
        if item is not None:
            name = snake(str(key))
            while name in found:
                name += "_"
            found[name] = item
    return found


@lru_cache(maxsize=2048)
def snake(name: str) -> str:
    return _WORD_BREAK.sub("_", name).lower()


def field(value: Any, name: str) -> Any:
    """One field of an object or of its JSON, or None."""
    return value.get(name) if isinstance(value, (dict, Mapping)) else getattr(value, name, None)


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def json_of(text: str | bytes) -> Any:
    try:
        return from_json(text)
    except (ValueError, TypeError):  # it refuses half of a surrogate pair, as in text that was cut
        return json.loads(text)


def may_be_json(text: str) -> bool:
    """Whether it starts as an object, a list or a string does."""
    return text.lstrip().startswith(("{", "[", '"'))


def decoded(value: Any) -> Any:
    """The value of JSON text, however often it was encoded; else the value itself."""
    while isinstance(value, str) and may_be_json(value):
        try:
            value = json_of(value)
        except (ValueError, RecursionError):
            break
    return value


def plain(value: Any) -> Any:
    """A copy in JSON's types, which can be stored, and which later changes to the value do not reach."""
    try:
        return to_jsonable_python(value, fallback=str)
    except (ValueError, PydanticSerializationError):  # a cycle, or bytes that are not text
        return repr(value)


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else as_text(plain(value))


def part_text(value: Any) -> str:
    """The text of a text part."""
    if value is None or isinstance(value, str | int | float):
        return text_of(value)
    raise UnreadError("a text part that holds no text")


def is_tool_name(name: Any) -> TypeGuard[str]:
    return isinstance(name, str) and bool(name) and name[0] not in "{["


def take_call(call: Fields, default_name: str | None = None) -> ToolCall:
    """A tool call, under the keys that any of the usual tools give it."""
    named = call.inner("function") or call.inner("custom") or call
    name = named.take("name", "tool_name", "tool", "function") or default_name
    if not is_tool_name(name):
        raise UnreadError("a tool call with no `name`")
    call.drop("type", "view")
    call_id = call.take("call_id", "tool_call_id", "tool_use_id", "id")
    return ToolCall(call_id, name, named.take(*ARGUMENT_KEYS, "action", "operation"))


def take_result(item: Fields, call: ToolCall) -> list[ToolResult]:
    """A tool that the provider ran, or a recorded step, holds its own result."""
    result, error = item.take("result", "output", "results", "outputs"), item.take("error", "error_text")
    if result is None and not error:
        return []
    return [ToolResult(call.id, error or result, bool(error or item.get("is_error")), call.name)]


def take_step(item: Fields, default_name: str | None = None) -> list[Piece]:
    call = take_call(item, default_name)
    return [call, *take_result(item, call)]


def media(source: Any, media_type: Any) -> Piece:
    """A picture from its address, bytes or base64. Other media are named, so that a judge knows of them."""
    kind, _, form = str(media_type or "file").lower().partition("/")
    if isinstance(source, str) and source.startswith("data:image/"):
        return Picture(source)
    if kind != "image":
        return f"[{kind if kind in ('audio', 'video') else 'file'}]"
    if isinstance(source, bytes):
        source = b64encode(source).decode()
    if not source or not isinstance(source, str) or source[0] in "{[":
        raise UnreadError("a picture with neither an address nor its bytes")
    if not re.fullmatch(r"[\w+/=\r\n-]+", source):
        return Picture(source)
    form = form.strip("*") or _FIRST_BYTES.get(source[:4], "png")
    # Google's and pydantic's JSON has the URL-safe alphabet, which data URLs do not use.
    return Picture(f"data:image/{form};base64,{source.replace('-', '+').replace('_', '/')}")
