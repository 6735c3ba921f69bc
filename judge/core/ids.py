"""The ids of documents: those that a run retrieved, and those that are relevant to a case."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from judge.core.spec import Share, Spec

ID_KEYS = ("id", "doc_id", "document_id", "chunk_id", "passage_id", "docid", "_id", "doc_uri")
_GRADE_KEYS = ("relevance", "grade")


def _id(item: Any) -> str:
    """7, 7.0 and "7" are one id, since files and data frames turn each into the others."""
    if isinstance(item, Mapping):
        item = next((item[key] for key in ID_KEYS if key in item), None)
    if item is None or isinstance(item, bool | Mapping | list | tuple) or not str(item).strip():
        raise ValueError('an id is text, a number, or an object such as {"id": "doc-7"}.')
    return re.sub(r"^(\d+)\.0$", r"\1", str(item).strip())


def _listed(value: Any) -> list[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, list | tuple) else [value]


def ranked_ids(value: Any) -> list[str]:
    if isinstance(value, set | frozenset):
        raise ValueError("a set has no order. Give a list, with the best result first.")
    return [_id(item) for item in _listed(value)]


def _graded(value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return {_id(name): grade for name, grade in value.items()}
    items = sorted(value, key=_id) if isinstance(value, set | frozenset) else _listed(value)
    return {_id(item): _grade(item) for item in items}


def _grade(item: Any) -> Any:
    return next((item[key] for key in _GRADE_KEYS if key in item), 1) if isinstance(item, Mapping) else 1


def _or_list(schema: dict[str, Any]) -> None:
    schema["anyOf"] = [*schema["anyOf"], {"type": ["array", "string", "number"]}]


RetrievedIds = Annotated[list[str], BeforeValidator(ranked_ids)]
RelevantIds = Annotated[
    Annotated[dict[str, Annotated[float, Field(allow_inf_nan=False)]], BeforeValidator(_graded)] | None,
    Field(json_schema_extra=_or_list),
]


class Retrieval(Spec):
    """The minimum for each measure of the first `k` results. If none is given, recall must be 1."""

    k: int | None = Field(default=None, ge=1)
    min_recall: Share | None = None
    min_precision: Share | None = None
    min_mrr: Share | None = None
    min_ndcg: Share | None = None
