"""A retrieval pipeline's result: an answer, with the passages that it was given."""

from typing import Any

from judge.core.ids import ID_KEYS, ranked_ids
from judge.reader.pieces import field, fields_of, listed, text_of

_ANSWERS = (
    *("answer", "final_answer", "output", "actual_output", "response", "result", "reply", "generation"),
    *("output_text", "completion"),
)
_CONTEXTS = (
    *("context", "contexts", "retrieval_context", "retrieved_context", "retrieved_contexts"),
    "source_documents",
    *("source_nodes", "input_documents", "retrieved_documents", "retrieved_docs", "documents", "docs"),
    *("passages", "chunks", "sources"),
)
_TEXTS = ("page_content", "text", "content")


def answer_and_context(value: Any) -> tuple[Any, str | list[str] | None] | None:
    found = fields_of(value) or value
    answer, context = _first(found, _ANSWERS), _first(found, _CONTEXTS)
    if answer is None or (context is None and field(found, "retrieved_ids") is None):
        return None
    if context is None:
        return answer, None
    return answer, context if isinstance(context, str) else list(map(passage, listed(context)))


def answer_in(value: Any) -> Any:
    """The field that holds the answer, under any of its usual names, or None."""
    return _first(fields_of(value) or value, _ANSWERS)


def retrieved_ids(value: Any) -> list[str] | None:
    """Its own list of ids, or else those of its passages, if each has one."""
    found = fields_of(value) or value
    if (given := field(found, "retrieved_ids")) is not None:
        return ranked_ids(given)
    passages = _first(found, _CONTEXTS)
    ids = [None] if isinstance(passages, str) else [_id(item) for item in listed(passages)]
    return None if None in ids else ranked_ids(ids)


def _id(passage: Any) -> str | int | None:
    passage = field(passage, "node") or passage
    # The team's own id is in the metadata, where the passage itself may have one that a library made up.
    ids = (_first(holder, (*ID_KEYS, "id_")) for holder in (field(passage, "metadata"), passage))
    return next((it for it in ids if type(it) in (str, int) and str(it).strip()), None)


def _first(value: Any, names: tuple[str, ...]) -> Any:
    return next((it for name in names if (it := field(value, name)) is not None and not callable(it)), None)


def passage(item: Any) -> str:
    item = field(item, "node") or item  # LlamaIndex pairs each with its score
    text = _first(fields_of(item) or item, _TEXTS)
    return text if isinstance(text, str) else text_of(item)
