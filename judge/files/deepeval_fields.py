"""The parts of a deepeval row that need more than another name for a column."""

from collections.abc import Iterable, Mapping
from typing import Any

from judge.files.cells import structure
from judge.reader.pieces import listed

WRITTEN_WHEN_BLANK = frozenset({"actual_output", "retrieval_context"})
"""A saved dataset has these columns even if no application was run on it."""

EXPECTATIONS_NOTE = (
    "deepeval's `expectations` are not checked. Your judge takes their place, so put them in its rubric. "
    "With no judge their rows cannot pass, unless you give --map assert="
)


def retrieved_in(turns: Iterable[Any]) -> list[Any]:
    """In a conversation, each turn holds the passages that were retrieved for it."""
    return [
        passage
        for turn in turns
        if isinstance(turn, dict)
        for passage in listed(turn.get("retrieval_context") or turn.get("retrievalContext"))
    ]


def has_expectations(values: Mapping[str, Any]) -> bool:
    """Whether the row has conditions in words, which deepeval gives to a model to check."""
    if "expectations" not in values or not isinstance(given := structure(values["expectations"]), dict):
        return False
    return any(given.get(key) for key in ("must", "must_not", "mustNot"))


def as_scenario(values: Mapping[str, Any]) -> dict[str, Any]:
    """The `user` and `reference` of a conversational golden that has no turns. Empty for any other row."""
    if not values.get("scenario") or "expected_outcome" not in values:
        return {}
    user = {"goal": values["scenario"], "persona": values.get("user_description") or None}
    return {"user": user} | ({"reference": values["expected_outcome"]} if values["expected_outcome"] else {})
