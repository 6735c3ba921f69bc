"""For each field, a function that turns a cell that is not blank into the value for a Case or a Run."""

import re
from collections.abc import Callable
from typing import Any

from judge.common.errors import InputError
from judge.common.text import as_text
from judge.core.run import LogEntry
from judge.files.cells import blank, encodable, number, structure
from judge.files.expected_tools import as_expected_call

# How spreadsheets, databases, pandas and R write a cell that is false or empty.
_NO_ERROR = {"false", "0", "0.0", "none", "null", "nil", "nan", "n/a", "na", "<na>", "\\n", "-", "{}", "[]"}
_STARTS_AS_LIST = re.compile(r"""\s*\[\s*["'{]""")
_NUMPY_NUMBERS = re.compile(r"\[[\d\s]+\]")


def _text(value: Any) -> str:
    return value if type(value) is str and value.isascii() else str(encodable(as_text(value)))


def _name(value: Any) -> str:
    # pandas makes floats of the whole numbers in a column that has a gap.
    return _text(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _error(value: Any) -> str | None:
    return _text(value) if value and _text(value).strip().lower() not in _NO_ERROR else None


def _text_or_structure(value: Any) -> Any:
    """The reader decides whether text that holds a list or an object is a chat or a response."""
    return encodable(value) if isinstance(value, list | dict) else _text(value)


def _texts(value: Any) -> str | list[str] | None:
    """Text such as `[1, 2]` is more likely an answer than a list of answers, so it stays text."""
    items = structure(value)
    if not isinstance(items, list):
        return _text(value)
    if isinstance(value, str) and items and not any(isinstance(item, str | dict) for item in items):
        return _text(value)
    return [_text(item) for item in items if not blank(item)] or None


def list_items(value: Any, split: Callable[[str], list[str]], name: str = "it") -> list[Any]:
    """A list, one object, or plain text to be split."""
    items = structure(value)
    if isinstance(items, str):
        if _STARTS_AS_LIST.match(items):
            raise InputError(
                f"{name} starts like a list but is not valid JSON. Check its quotes and brackets."
            )
        items = [part.strip() for part in split(items)]
    return [encodable(item) for item in (items if isinstance(items, list) else [items]) if not blank(item)]


def _steps(value: Any) -> list[Any]:
    calls = list_items(value, re.compile("[,;\n]").split)
    if not all(call and isinstance(call, str | dict) for call in calls):
        raise InputError('steps are tools\' names, or objects such as {"name": "search", "args": {}}.')
    return calls


def _expected_tools(value: Any) -> list[Any]:
    calls = list(map(as_expected_call, _steps(value)))
    for call in calls:
        # Not `where`: a file of rows must not name code to run.
        if isinstance(call, dict) and not (
            call.get("name") and call.keys() <= {"name", "args", "exact_args"}
        ):
            raise InputError(f"{as_text(call)[:80]} is not a tool call. Give each a `name`, and any `args`.")
    return calls


def _log(value: Any) -> list[LogEntry]:
    return [
        entry if isinstance(entry, dict) else as_text(entry) for entry in list_items(value, str.splitlines)
    ]


def _ids(value: Any) -> Any:
    """A list, a mapping from ids to grades, or ids with commas, semicolons, bars or line breaks between."""
    if isinstance(value, str) and _NUMPY_NUMBERS.fullmatch(value.strip()):
        return re.findall(r"\d+", value)
    if isinstance(items := structure(value), dict):
        return encodable(items)
    return list_items(items, lambda text: re.split("[,;|\n]", re.sub(r"^\[(.*)\]$", r"\1", text.strip())))


def _messages(value: Any) -> list[Any]:
    items = list_items(value, lambda text: [text])
    if len(items) == 1 and isinstance(items[0], dict):  # a request's body
        items = next((items[0][key] for key in ("messages", "contents") if _is_body(items[0], key)), items)
    if items and not any(isinstance(item, dict | list) for item in items):
        raise InputError('messages are objects such as {"role": "user", "content": "Hi"}.')
    return items


def _is_body(item: dict[str, Any], key: str) -> bool:
    return isinstance(item.get(key), list) and item.keys() <= {key, "model", "system", "tools"}


READERS: dict[str, Callable[[Any], Any]] = {
    "id": _name,
    "input": _text_or_structure,
    "output": _text_or_structure,
    "reference": _texts,
    "context": _texts,
    "retrieved": _texts,
    "retrieved_ids": _ids,
    "relevant_ids": _ids,
    "policy": _text,
    "status": _name,
    "error": _error,
    "contains": _texts,
    "steps": _steps,
    "expected_tools": _expected_tools,
    "log": _log,
    "messages": _messages,
    "group": _name,
    "trace_seconds": number,
    "trace_cost_usd": number,
    "trace_unread": _texts,
}
