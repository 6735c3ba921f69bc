"""Spans from the SDK's objects, OTLP as JSON or protobuf, the console exporter, and Langfuse's exports."""

from base64 import b64decode
from collections.abc import Iterator, Mapping
from typing import Any

from judge.reader.pieces import plain
from judge.reader.tracing import langfuse
from judge.reader.tracing.span import Span, error_of, nanoseconds

_ERROR = (2, "STATUS_CODE_ERROR")
_CALLED_FROM_OUTSIDE = (
    2,
    5,
    "SPAN_KIND_SERVER",
    "SPAN_KIND_CONSUMER",
    "SpanKind.SERVER",
    "SpanKind.CONSUMER",
)
_REMOTE_PARENT = 0x200
_LAST_TIME = 2**63


def otel_spans(item: Any) -> list[Span] | None:
    """The spans in one value of OpenTelemetry's. None for any other value."""
    if not isinstance(item, dict):
        if hasattr(item, "get_span_context"):
            return [_from_sdk(item)]
        if not isinstance(item, Mapping):
            return None
    if "resourceSpans" in item:
        return [span for group in item["resourceSpans"] for span in _of_resource(group)]
    if "scopeSpans" in item:
        return list(_of_resource(item))
    if "spanId" in item and "startTimeUnixNano" in item:
        return [_from_otlp(item, {})]
    if "parent_id" in item and isinstance(item.get("context"), dict) and "span_id" in item["context"]:
        return [_from_console(item)] if "attributes" in item else None
    return None


def recorded_spans(record: dict[str, Any]) -> list[Span] | None:
    """The spans in one record of a file. None for a record that is a row."""
    spans = otel_spans(record)
    if spans is None and ("resourceLogs" in record or "resourceMetrics" in record):
        return []  # one file exporter may serve all three signals
    return langfuse.spans(record) if spans is None else spans


def _of_resource(group: Mapping[str, Any]) -> Iterator[Span]:
    resource = _pairs((group.get("resource") or {}).get("attributes"))
    for scope in group.get("scopeSpans") or ():
        for span in scope.get("spans") or ():
            yield _from_otlp(span, resource)


def _from_otlp(span: Mapping[str, Any], resource: dict[str, Any]) -> Span:
    attributes, status = _pairs(span.get("attributes")), span.get("status") or {}
    events = (_pairs(event.get("attributes")) for event in span.get("events") or ())
    parent = hex_id(span.get("parentSpanId") or "")
    if not parent.strip("0"):
        parent = ""
    remote = span.get("kind") in _CALLED_FROM_OUTSIDE or bool(int(span.get("flags", 0)) & _REMOTE_PARENT)
    start, end = int(span.get("startTimeUnixNano", 0)), int(span.get("endTimeUnixNano", 0))
    if not (0 <= start < _LAST_TIME and 0 <= end < _LAST_TIME):
        raise ValueError("a span's time is out of range")
    return Span(
        hex_id(span.get("traceId") or ""),
        hex_id(span["spanId"]),
        parent or None,
        remote or not parent,
        str(span.get("name", "")),
        start,
        end,
        attributes,
        resource,
        error_of(status.get("code") in _ERROR, status.get("message"), attributes, events),
    )


def hex_id(id: str) -> str:
    """OTLP's JSON has ids in hex, and protobuf's own JSON has them in base64."""
    return b64decode(id).hex() if id.endswith("=") else id.lower()


def _pairs(pairs: list[Any] | None) -> dict[str, Any]:
    found = {}
    for pair in pairs or ():
        value = pair.get("value") or {}
        found[str(pair["key"])] = value["stringValue"] if "stringValue" in value else _unwrapped(value)
    return found


def _unwrapped(value: Mapping[str, Any]) -> Any:
    """An OTLP AnyValue."""
    kind, inner = next(iter(value.items()), ("", None))
    if kind == "kvlistValue":
        return _pairs((inner or {}).get("values"))
    if kind == "arrayValue":
        return [_unwrapped(item) for item in (inner or {}).get("values") or ()]
    return int(inner or 0) if kind == "intValue" else inner


def protobuf_spans(request: Any) -> Iterator[Span]:
    """From a parsed export request. Turning it into JSON first would take several times as long."""
    for group in request.resource_spans:
        resource = _protobuf_pairs(group.resource.attributes)
        for span in (span for scope in group.scope_spans for span in scope.spans):
            attributes, parent = _protobuf_pairs(span.attributes), span.parent_span_id.hex()
            events = (_protobuf_pairs(event.attributes) for event in span.events)
            remote = span.kind in _CALLED_FROM_OUTSIDE or bool(span.flags & _REMOTE_PARENT)
            yield Span(
                span.trace_id.hex(),
                span.span_id.hex(),
                parent or None,
                remote or not parent,
                span.name,
                span.start_time_unix_nano,
                span.end_time_unix_nano,
                attributes,
                resource,
                error_of(span.status.code in _ERROR, span.status.message, attributes, events),
            )


def _protobuf_pairs(pairs: Any) -> dict[str, Any]:
    return {pair.key: pair.value.string_value or _protobuf_value(pair.value) for pair in pairs}


def _protobuf_value(value: Any) -> Any:
    kind = value.WhichOneof("value")
    if kind == "kvlist_value":
        return _protobuf_pairs(value.kvlist_value.values)
    if kind == "array_value":
        return [_protobuf_value(item) for item in value.array_value.values]
    return value.bytes_value.hex() if kind == "bytes_value" else kind and getattr(value, kind)


def _from_sdk(span: Any) -> Span:
    attributes = plain(dict(span.attributes or {}))
    events = (event.attributes or {} for event in span.events)
    parent, start = span.parent and f"{span.parent.span_id:016x}", span.start_time or 0
    return Span(
        f"{span.context.trace_id:032x}",
        f"{span.context.span_id:016x}",
        parent,
        not parent or span.parent.is_remote,
        span.name,
        start,
        span.end_time or start,
        attributes,
        plain(dict(span.resource.attributes)),
        error_of(span.status.status_code.name == "ERROR", span.status.description, attributes, events),
    )


def _from_console(span: Mapping[str, Any]) -> Span:
    """As `ReadableSpan.to_json` writes it."""
    ids = (span["context"]["trace_id"], span["context"]["span_id"], span["parent_id"] or "")
    trace, own, parent = (it.removeprefix("0x") for it in ids)
    attributes, status = dict(span["attributes"] or {}), span.get("status") or {}
    events = (event.get("attributes") or {} for event in span.get("events") or ())
    return Span(
        trace,
        own,
        parent or None,
        not parent or span.get("kind") in _CALLED_FROM_OUTSIDE,
        str(span["name"]),
        nanoseconds(span["start_time"]),
        nanoseconds(span["end_time"]),
        attributes,
        dict((span.get("resource") or {}).get("attributes") or {}),
        error_of(status.get("status_code") == "ERROR", status.get("description"), attributes, events),
    )
