"""A column of the tool calls that each row should make, read as the check `steps`."""

from typing import Any

from judge.files.fields import folded
from judge.reader import read_steps
from judge.reader.pieces import ARGUMENT_KEYS

_KNOWN_KEYS = {
    "name",
    "id",
    "type",
    "function",
    "description",
    "reasoning",
    "output",
    *map(folded, ARGUMENT_KEYS),
}


def as_expected_call(item: Any) -> Any:
    """A call as another tool writes it, reduced to its name and arguments. Anything else is unchanged."""
    # With any other key, such as a misspelt `args`, reducing it would expect less than was written.
    if not isinstance(item, dict) or not set(map(folded, item)) <= _KNOWN_KEYS:
        return item
    steps, unread = read_steps([item])
    return {"name": steps[0].name, "args": steps[0].args} if len(steps) == 1 and not unread else item


def steps_check(calls: list[Any], column: str) -> Any:
    """As in deepeval, the order is free and other tools may be called. ragas wants just these, in order."""
    if not calls or _is_of_ragas(column):
        return calls
    names = [call if isinstance(call, str) else call["name"] for call in calls]
    return {"calls": calls, "order": "any", "only": names}


def expected_tools_note(column: str) -> str:
    rule = "in that order, and no others" if _is_of_ragas(column) else "in any order"
    return (
        f"Each row must make the calls in {column!r}, with any arguments that are given, {rule}. "
        "For another rule give `steps` in --checks, and for none --map expected_tools="
    )


def _is_of_ragas(column: str) -> bool:
    return folded(column) == "referencetoolcalls"
