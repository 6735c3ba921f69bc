"""One span, whatever format it came in."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple


class Span(NamedTuple):
    """It holds only what JSON can, so that it can wait in a store for the rest of its trace."""

    trace: str
    id: str
    parent: str | None
    is_root: bool
    """It has no parent, or its parent is in the process that called this one."""
    name: str
    start: int
    end: int
    """Nanoseconds since 1970, like `start`."""
    attributes: dict[str, Any]
    resource: dict[str, Any]
    """The attributes of the process that made it."""
    error: str | None


def have_trace_ids(spans: Iterable[Span]) -> bool:
    return all(span.trace and span.trace.isascii() for span in spans)


def error_of(
    failed: bool, description: str | None, attributes: Mapping[str, Any], events: Iterable[Mapping[str, Any]]
) -> str | None:
    """`events` are the attributes of the span's events."""
    kind = attributes.get("error.type")
    if not failed and not kind:
        return None
    raised = [text for event in events if (text := event.get("exception.message"))]
    return str(description or (raised and raised[-1]) or kind or "The span ended in an error.")


def nanoseconds(time: str) -> int:
    """From ISO 8601. A time with no zone is in UTC."""
    moment = datetime.fromisoformat(time.strip().strip('"'))
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6) * 1000


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
