"""Whether the fields that no reader took could hold a tool call. Logs add many fields that cannot."""

import re
from collections.abc import Iterator
from typing import Any

from judge.reader.pieces import ARGUMENT_KEYS, Fields, Unread, decoded, fields_of

_CALL_KEY = re.compile(r"tool|function|invo[ck](?:e|ation)|(?:^|_)(?:call|action|command|step)s?(?:_|$)")
_ABOUT_A_CALL = re.compile(r"(?:^|_)(?:ids?|type|kind|choice|signatures?|details|visibility)_*$")
_CALL_TYPE = re.compile(r"(?:tool|function).?(?:use|call|invocation)|^tool-|-tool$", re.IGNORECASE)
_PROVIDERS_KEYS = ("tool_calls", "tool_use", "function_call", "tool_invocation", "tool_invocations")
CALL_MARKUP = re.compile(
    r"(?<!`)(?:</?(?:tool_?(?:calls?|use|code)|function_?calls?)>|<function=|<invoke name="
    r"|\[TOOL_CALLS\]|<\|python_tag\|>|<.tool.calls?.begin.>|to=functions\.)"
)


def unread_keys(rest: Fields) -> Iterator[Unread]:
    keys = [key for key, value in rest.items() if _suspect(key, value, rest)]
    if keys:
        yield Unread(f"a key that could hold a tool call ({', '.join(repr(key[:40]) for key in keys[:3])})")


def holds_call(value: Any) -> bool:
    if isinstance(value := decoded(value), str):
        return bool(CALL_MARKUP.search(value))
    if isinstance(value, list | tuple):
        return any(map(holds_call, value))
    found = fields_of(value)
    if not found:
        return False
    return bool(_CALL_TYPE.search(found.kind)) or any(_suspect(*pair, found) for pair in found.items())


def shows_call(value: Any) -> bool:
    """Stricter than `holds_call`, for JSON that may be a reply: only a provider's own keys count."""
    if isinstance(value := decoded(value), str):
        return bool(CALL_MARKUP.search(value))
    if isinstance(value, list | tuple):
        return any(map(shows_call, value))
    found = fields_of(value) or Fields()
    if any(_has_text(found.get(key)) for key in _PROVIDERS_KEYS):
        return True
    is_call = "tool_call_id" in found or "tool_use_id" in found or _CALL_TYPE.search(found.kind)
    return bool(is_call and found.keys() & {*ARGUMENT_KEYS}) or any(map(shows_call, found.values()))


def _suspect(key: str, value: Any, beside: Fields) -> bool:
    if isinstance(value, Fields):  # a parser has already taken its known keys
        return holds_call(value)
    if key in ("args", "arguments") or (key in ARGUMENT_KEYS and "name" in beside):
        return True
    if _CALL_KEY.search(key) and not _ABOUT_A_CALL.search(key) and _has_text(value):
        return True
    return holds_call(value)


def _has_text(value: Any) -> bool:
    """Counts and flags name no tool. A dict such as {"wipe": {}} does."""
    if isinstance(value, list | tuple):
        return any(map(_has_text, value))
    if (found := fields_of(value)) is not None:
        return any(isinstance(item, dict) or _has_text(item) for item in found.values())
    return bool(value) and not isinstance(value, int | float)
