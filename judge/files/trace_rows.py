"""Traces as rows: one for each trace, or for each span of a given name."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import chain
from typing import Any

from pydantic_core import from_json, to_json

from judge.common.errors import InputError, suggest
from judge.core.run import Message, Run
from judge.files.cells import encodable, json_value
from judge.files.fields import field_of
from judge.files.formats import Rows
from judge.files.read import Record, Table
from judge.reader.pieces import PARSE_ERRORS, UnreadError, decoded, json_of, text_of
from judge.reader.trace_runs import (
    BLANK_REPLY,
    NO_REPLY,
    Traced,
    last_question,
    ranked,
    read_trace,
    retrieved,
)
from judge.reader.tracing import langfuse
from judge.reader.tracing.conventions import Operation, kind_of
from judge.reader.tracing.span import Span, have_trace_ids, iso_time
from judge.reader.tracing.span_formats import hex_id, recorded_spans
from judge.store.scratch import Grouped

MAX_ATTRIBUTES = 200
MAX_ATTRIBUTE_CHARS = 2000
SESSIONS = (
    *("gen_ai.conversation.id", "session.id", "langfuse.session.id", "sessionId", "session_id"),
    *("conversation_id", "thread_id", "user.id", "enduser.id", "userId", "user_id"),
)
"""The attributes or columns that name a conversation or else a user, best first."""
_NO_ROOT = (
    "The trace has no root span, so some of it may be missing. If the root is filtered out on purpose, "
    "name the span to grade with --span."
)
_NO_PARENT = (
    "The parent of the span {name!r} is not in the trace, so some of it is missing. If spans are filtered "
    "out on purpose, name the span to grade with --span."
)
_DAMAGED = "A record with spans of this trace could not be read, so some of it is missing."
_LOST_SPAN = "lost"
"""The id of a span that stands for those of a record that could not be read."""
_TRACE_ID = re.compile(r'"trace_?id"\s*:\s*"(?:0x)?([\w+/=-]{1,128})"', re.IGNORECASE | re.ASCII)
_EXPORT_START = re.compile(r'(?=\{\s*"resourceSpans")')
# Content is in the row's fields already, and counts differ from span to span.
_NOT_COLUMNS = (
    *("gen_ai.input.", "gen_ai.output.", "gen_ai.prompt", "gen_ai.completion", "gen_ai.system_instructions"),
    *("gen_ai.tool.", "gen_ai.retrieval.", "gen_ai.usage.", "gen_ai.operation.", "gen_ai.response.finish"),
    *("input.", "output.", "llm.input_", "llm.output_", "llm.tools", "llm.token_count", "llm.prompts"),
    *("retrieval.", "reranker.", "embedding.", "tool.", "openinference.span.", "telemetry.", "logfire."),
    *(langfuse.TYPE, langfuse.INPUT, langfuse.OUTPUT, langfuse.USAGE, langfuse.COST, langfuse.EXPORTED),
    *("langfuse.internal.", "pydantic_ai.", "final_result", "model_request_parameters"),
)
_OWN_COLUMNS = ("time", "trace_id", "span_id", "span_name")
_FIELDS_FROM_ATTRIBUTES = (None, "reference", "relevant_ids", "contains", "log", "label", "labels")


def spans_in(record: dict[str, Any], *, output_mapped: bool = False) -> list[Span] | None:
    """None for a record that is a row. With --map output, so is each of Langfuse's, with its own columns."""
    if output_mapped and "input" in record:
        return None
    try:
        spans = recorded_spans(record)
    except PARSE_ERRORS as error:
        raise InputError(f"it looks like a trace, but cannot be read ({error!r:.100}).") from None
    if spans and not have_trace_ids(spans):
        raise InputError("a span has no valid trace id.")
    return spans


def salvaged(line: str) -> list[Span]:
    """From a line that cannot be read: a span for each trace that it names, which keeps that from passing.

    A writer that crashed and started again may have put a whole export on the same line. That one is read.
    """
    spans: list[Span] = []
    for part in _EXPORT_START.split(line):
        try:
            spans += spans_in(json_of(part)) or ()
        except (*PARSE_ERRORS, InputError):
            for trace in set(_TRACE_ID.findall(part)):
                with suppress(ValueError):
                    trace = hex_id(trace) if "traceId" in part and "spanId" in part else trace
                spans.append(Span(trace, _LOST_SPAN, None, False, "", 0, 0, {}, {}, None))
    return spans


def packed(spans: Sequence[Span]) -> str:
    """As JSON that ends in a comma, so that the parts of a trace can be joined as text."""
    try:
        return to_json(spans).decode()[1:-1] + ","
    except ValueError:  # half of a surrogate pair
        return to_json(encodable(list(map(list, spans)))).decode()[1:-1] + ","


def unpacked(text: str) -> list[Span]:
    """A span that was sent twice is kept once."""
    return list({span[1]: Span(*span) for span in from_json(f"[{text[:-1]}]")}.values())


def rows_of(spans: list[Span], wanted: str | None = None) -> list[dict[str, Any]]:
    """One trace's rows. There are none if it used no model, or has no span that is `wanted`."""
    damage = _DAMAGED if any(span.id == _LOST_SPAN for span in spans) else None
    if damage:
        spans = [span for span in spans if span.id != _LOST_SPAN]
    if wanted is None:
        if not any(kind_of(span.attributes) not in (None, "other") for span in spans):
            return []
        return [_row(spans[0].trace, spans, spans, damage or _gap(spans))]
    picked = [span for span in spans if span.name == wanted or fnmatchcase(span.name, wanted)]
    trees = [_under(span, spans) for span in sorted(picked, key=lambda span: span.start)]
    inner = {span.id for tree in trees for span in tree[1:]}
    return [_row(tree[0].id, tree, spans, damage, tree[0]) for tree in trees if tree[0].id not in inner]


def _gap(spans: Sequence[Span]) -> str | None:
    """Why some spans may be missing. A parent ends, and so is sent, after its children."""
    ids = {span.id for span in spans}
    orphans = [span for span in spans if span.parent not in ids and not span.is_root]
    has_root = any(span.is_root for span in spans)
    if (has_root and not orphans) or any(langfuse.EXPORTED in span.attributes for span in spans):
        return None
    # A filter may have dropped what is above the span that encloses the run, such as a web server's span.
    is_top = len(orphans) == 1 and all(span.parent for span in spans)
    if is_top and kind_of(orphans[0].attributes) in ("agent", "chain", None):
        return None
    return _NO_PARENT.format(name=orphans[0].name[:60]) if has_root else _NO_ROOT


def _under(top: Span, spans: list[Span]) -> list[Span]:
    children: dict[str | None, list[Span]] = {}
    for span in spans:
        if span is not top:
            children.setdefault(span.parent, []).append(span)
    tree = [top._replace(is_root=True)]
    for span in tree:
        tree += children.pop(span.id, ())
    return tree


def _row(
    id: str, spans: list[Span], trace: list[Span], gap: str | None, picked: Span | None = None
) -> dict[str, Any]:
    """`gap` says why some spans may be missing."""
    try:
        task, run, subject = _read_picked(spans, trace) if picked else read_trace(spans)
    except PARSE_ERRORS as error:
        cause = error if isinstance(error, UnreadError) else f"{error!r:.100}"
        task, run, subject = None, Run(unread=[f"The trace cannot be read: {cause}"]), spans[0]
    status, failure, unread = run.status, run.error, [*run.unread, *([gap] if gap else ())]
    no_reply = failure in (NO_REPLY, BLANK_REPLY)
    if failure and no_reply and task is None:
        unread.append(failure)  # nothing was captured, which is no fault of the agent's
    if unread and failure and (no_reply or (gap and not any(span.error for span in spans))):
        status, failure = "completed", None
    attributes = _attributes(trace, subject)
    row = {
        "id": id,
        "time": iso_time(min(span.start for span in spans) / 1e9),
        "input": task,
        "output": run.output,
        "context": run.context,
        "retrieved_ids": run.retrieved_ids,
        "steps": None if run.steps is None else [it.model_dump(exclude_none=True) for it in run.steps],
        "messages": _exchange(run.messages or [], run.output),
        "error": failure or (None if status == "completed" else status),
        "group": next(filter(None, map(attributes.get, SESSIONS)), None),
        "trace_id": subject.trace,
        "span_id": None if subject.id == subject.trace else (picked or subject).id,
        "span_name": (picked or subject).name,
        "trace_seconds": run.seconds,
        "trace_cost_usd": run.cost_usd,
        "trace_unread": unread or None,
    }
    return {key: value for key, value in row.items() if value is not None} | attributes


def _read_picked(spans: list[Span], trace: list[Span]) -> Traced:
    """A span that was asked for by name is graded on what it took and gave, whatever its kind."""
    top, own = spans[0], Operation(spans[0])
    if own.kind == "tool":
        call = own.tool_call()[1]
        unread = [NO_REPLY] if call["result"] is None and not call["error"] else []
        run = Run(output=text_of(call["result"]), error=call["error"], unread=unread)
        return Traced(text_of(call["args"]) or None, run, top)
    if own.kind in ("retriever", "reranker"):
        query = own.attributes.get("gen_ai.retrieval.query.text") or own.attributes.get("reranker.query")
        run = Run(context=own.passages(), retrieved_ids=ranked([own]), error=own.error)
        return Traced(text_of(query or own.value("input")) or None, run, top)
    if own.kind not in ("model", "agent", "chain"):
        as_chain = top.attributes | {"gen_ai.operation.name": None, "openinference.span.kind": "CHAIN"}
        spans = [top._replace(attributes=as_chain), *spans[1:]]
    task, run, subject = read_trace(spans)
    earlier = [Operation(span) for span in trace if span.end <= top.end]
    return Traced(task, run.model_copy(update={"context": run.context or retrieved(earlier)}), subject)


def _exchange(turns: list[Message], output: str) -> list[Message] | None:
    """The chat from the user's last turn on, if the agent said more in it than its reply.

    Earlier turns are in the input. They were graded with their own traces.
    """
    turns = turns[last_question(turns) :]
    said = [turn["content"] for turn in turns if turn["role"] == "assistant" and turn["content"]]
    if not said[:-1] or turns[-1].get("tool_calls"):
        return None
    return turns if said[-1] == output else [*turns[:-1], {"role": "assistant", "content": output}]


def _attributes(trace: list[Span], subject: Span) -> dict[str, Any]:
    """Of all the spans and their resources. The subject's come first, then the root's."""
    merged: dict[str, Any] = {}
    ordered = [*(it for it in trace if not it.is_root), *(it for it in trace if it.is_root), subject]
    for span in ordered:
        merged |= span.resource
    for span in ordered:
        merged |= span.attributes
    if isinstance(metadata := decoded(merged.get("metadata")), dict):  # OpenInference has it as JSON
        del merged["metadata"]
        merged |= {f"metadata.{key}": value for key, value in metadata.items()}
    columns: dict[str, Any] = {}
    for key, value in merged.items():
        if (column := _column(key)) and len(columns) < MAX_ATTRIBUTES:
            if type(value) is not str:
                columns[column] = json_value(value)
            elif len(value) <= MAX_ATTRIBUTE_CHARS or field_of(column):
                columns[column] = value
    return columns


@lru_cache(maxsize=4096)
def _column(attribute: str) -> str | None:
    """An attribute with the name of a field that the trace gives must not be taken for that field."""
    if attribute.startswith(_NOT_COLUMNS):
        return None
    taken = attribute in _OWN_COLUMNS or field_of(attribute) not in _FIELDS_FROM_ATTRIBUTES
    return f"attribute.{attribute}" if taken else attribute


def with_traces_as_rows(table: Table, wanted: str | None, *, output_mapped: bool) -> Table:
    """The table as it is, unless its records are spans. Those are gathered by trace, in flat memory."""

    def rows() -> Rows:
        records = iter(table)
        first = next(records)
        if _spans_at(table, first, output_mapped=output_mapped and wanted is None) is None:
            if wanted is not None:
                raise InputError(f"--span picks spans of traces, and {table.name} holds none. Leave it out.")
            yield from ((record.place, record.values) for record in chain([first], records))
        else:
            yield from _trace_rows(table, chain([first], records), wanted)

    return Table(table.name, table.path, table.notes, rows(), table.reading)


def _spans_at(table: Table, record: Record, *, output_mapped: bool = False) -> list[Span] | None:
    try:
        return spans_in(record.values, output_mapped=output_mapped)
    except InputError as error:
        raise InputError(f"{table.name}, {record.place}: {error} Remove it, or export it again.") from None


def _trace_rows(table: Table, records: Iterator[Record], wanted: str | None) -> Rows:
    traces, names = Grouped(), Counter[str]()
    for record in records:
        if (spans := _spans_at(table, record)) is None:
            raise InputError(
                f"{table.name}, {record.place}: this is no span, unlike what is before it. Remove it."
            )
        for span in spans:
            traces.add(span.trace, packed([span]))
            if len(names) < 50:
                names[span.name] += 1
    count = left_out = 0
    for parts in traces:
        spans = unpacked("".join(parts))
        rows = rows_of(spans, wanted)
        count, left_out = count + 1, left_out + (not rows)
        yield from ((f"trace {spans[0].trace}", row) for row in rows)
    lacking = "no span of a model, agent or tool" if wanted is None else f"no span named {wanted!r}"
    if left_out == count:
        conventions = "They must follow the GenAI, OpenInference or Langfuse conventions."
        fix = conventions if wanted is None else suggest(wanted, names)
        raise InputError(f"The traces in {table.name} have {lacking}. {fix}")
    each = "trace" if wanted is None else f"span named {wanted!r}"
    table.notes.append(f"{table.name} is read as traces, with a row for each {each}.")
    if left_out:
        table.notes.append(f"Left out: {left_out:,} of the {count:,} traces, which have {lacking}.")
