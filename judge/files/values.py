"""A field's value as a Case or a Run takes it, from a value that is not blank."""

import re
from collections.abc import Callable
from typing import Any

from judge.core.chat import read_step
from judge.core.errors import InputError
from judge.core.evidence import as_text
from judge.core.run import LogEntry, Message, Step
from judge.files.cells import blank, encodable, structure

_STARTS_AS_LIST = re.compile(r"""\s*\[\s*["'{]""")


def _text(value: Any) -> str:
    return str(encodable(as_text(value)))


def _name(value: Any) -> str:
    # pandas makes floats of the whole numbers in a column that has a gap.
    return _text(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _error(value: Any) -> str | None:
    return _text(value) if value else None


def _task(value: Any) -> str | list[Message]:
    turns = structure(value) if not isinstance(value, str) or _STARTS_AS_LIST.match(value) else None
    if isinstance(turns, list) and turns and all(isinstance(turn, dict) and "role" in turn for turn in turns):
        return list(encodable(turns))
    return _text(value)


def _texts(value: Any) -> str | list[str] | None:
    """Text such as `[1, 2]` is more likely an answer than a list of answers, so it stays text."""
    items = structure(value)
    if not isinstance(items, list):
        return _text(value)
    if isinstance(value, str) and items and not any(isinstance(item, str | dict) for item in items):
        return _text(value)
    return [_text(item) for item in items if not blank(item)] or None


def _items(value: Any, split: Callable[[str], list[str]]) -> list[Any]:
    """A list, one object, or plain text to be split."""
    items = structure(value)
    if isinstance(items, str):
        if _STARTS_AS_LIST.match(items):
            raise InputError("it starts like a list but is not valid JSON. Check its quotes and brackets.")
        items = [part.strip() for part in split(items)]
    return [encodable(item) for item in (items if isinstance(items, list) else [items]) if not blank(item)]


def _steps(value: Any) -> list[Step]:
    calls = _items(value, re.compile("[,;\n]").split)
    if not all(isinstance(call, str | dict) for call in calls):
        raise InputError('steps are tools\' names, or objects such as {"name": "search", "args": {}}.')
    return [read_step(call) for call in calls]


def _log(value: Any) -> list[LogEntry]:
    return [entry if isinstance(entry, dict) else as_text(entry) for entry in _items(value, str.splitlines)]


def _messages(value: Any) -> list[Any]:
    return _items(value, lambda text: [text])


READERS: dict[str, Callable[[Any], Any]] = {
    "id": _name,
    "input": _task,
    "output": _text,
    "reference": _texts,
    "context": _texts,
    "retrieved": _texts,
    "status": _name,
    "error": _error,
    "contains": _texts,
    "steps": _steps,
    "log": _log,
    "messages": _messages,
    "group": _name,
}
