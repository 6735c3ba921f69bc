"""What the tools' rows have in common: unique ids, and columns for their own scores."""

import re
from collections.abc import Container
from typing import Any

from judge.common.errors import InputError

Cells = dict[str, Any]


def unused(name: str, taken: Container[str]) -> str:
    """The name, or else it with `#2`, `#3` and so on after it."""
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name}#{count}"
    return candidate


def add_score(row: Cells, tool: str, metric: Any, score: Any, reason: Any = None) -> str:
    """Adds a column such as `deepeval_score_answer_relevancy`, and one for its reason. Returns the first."""
    name = "_".join(re.findall(r"[^\W_]+", str(metric).lower()))
    column = unused(f"{tool}_score_{name}", row)
    row[column] = score
    if reason:
        row[column.replace("score", "reason")] = reason
    return column


def objects(value: Any, what: str) -> list[Cells]:
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise InputError(f"`{what}` is not a list of objects.")
    return value
