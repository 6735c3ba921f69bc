"""The fields of a row, and the usual names of their columns and of run statuses."""

import re
from collections.abc import Collection, Sequence

OUR_PREFIX = "judge_"
RANDOM_COLUMN = "random_label"
"""In a file that `judge review` exported, the labels that may correct a pass rate."""

ALIASES = {
    "id": "",
    "input": "question prompt query instruction user_input",
    "output": "answer response completion prediction actual_output model_output model_answer model_response "
    "generated_answer provider_output",
    "reference": "references expected expected_output expected_answer reference_answer correct_answer "
    "ground_truth ground_truths gold gold_answer ideal target",
    "context": "contexts retrieval_context retrieved_context retrieved_contexts",
    "retrieved_ids": "retrieved_doc_ids retrieved_document_ids retrieved_context_ids retrieved_chunk_ids "
    "retrieved_passage_ids retrieval_ids ranked_ids ranked_doc_ids",
    "relevant_ids": "relevant_doc_ids relevant_document_ids relevant_context_ids relevant_chunk_ids "
    "relevant_passage_ids reference_context_ids reference_ids reference_doc_ids expected_ids "
    "expected_doc_ids gold_ids gold_doc_ids ground_truth_ids ground_truth_doc_ids qrels",
    "policy": "",
    "status": "",
    "error": "error_message",
    "contains": "",
    "steps": "tool_calls tools_called",
    "expected_tools": "expected_tool_calls reference_tool_calls",
    "log": "",
    "messages": "conversation conversations turns",
    "label": "human_label gold_label",
    "labels": "human_labels",
    "group": "group_id",
    "trace_seconds": "",
    "trace_cost_usd": "",
    "trace_unread": "",
    "output_a": "answer_a response_a",
    "output_b": "answer_b response_b",
}

CASE_FIELDS = ("input", "reference", "context", "policy", "group", "contains", "relevant_ids")
"""The fields that go into a row's Case. The others describe its Run."""

COMPLETED = frozenset(
    {"completed", "complete", "success", "successful", "succeeded", "ok", "done", "finished"}
)
NOT_COMPLETED = frozenset(
    {"failed", "failure", "error", "errored", "exception", "crashed", "timeout", "timedout", "expired"}
    | {"cancelled", "canceled", "aborted", "interrupted", "incomplete", "paused", "pending", "queued"}
    | {"running", "inprogress", "requiresaction", "budgetexceeded", "maxsteps", "maxturns"}
)

_IGNORED = re.compile(r"[\s\ufeff\u200b]+|(?<=[^\W_])[_-]")


def folded(name: str) -> str:
    """The same for `actual_output`, `actualOutput` and ` Actual Output`."""
    return _IGNORED.sub("", name).casefold()


_FIELDS = {folded(name): field for field, names in ALIASES.items() for name in (field, *names.split())}


def field_of(column: str) -> str | None:
    return _FIELDS.get(folded(column))


def find_column(wanted: str, columns: Collection[str]) -> str | None:
    """A column, or a dotted path that starts with one, as the file spells it."""
    parts = wanted.split(".")
    for split in range(len(parts), 0, -1):
        head = ".".join(parts[:split])
        fits = [head] if head in columns else [it for it in columns if folded(it) == folded(head)]
        if len(fits) == 1:
            return ".".join(fits + parts[split:])
    return None


def quoted_names(names: Sequence[str], most: int = 20) -> str:
    return ", ".join(repr(name[:60]) for name in names[:most]) + (", ..." if len(names) > most else "")
