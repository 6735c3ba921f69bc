"""The Vercel AI SDK's model messages and UI messages, from version 4 on."""

from typing import Any

from judge.reader.pieces import Fields, Piece, ToolResult, field, take_call, take_step
from judge.reader.stops_and_usage import ending

_IGNORED_TYPES = ("step-start", "source", "source-url", "source-document", "redacted-reasoning")
_APPROVALS = ("tool-approval-request", "tool-approval-response")
_OUTPUTS = ("text", "json", "content", "error-text", "error-json", "execution-denied")


def unwrap(item: Fields) -> list[Any] | None:
    """The result of `generateText`. Its other fields repeat what its messages hold."""
    messages = field(item.get("response"), "messages")
    if "finish_reason" not in item or not isinstance(messages, list):
        return None
    item["usage"] = item.take("total_usage", "usage")
    return [*messages, ending(Fields(item.take_all()))]


def part(item: Fields) -> list[Piece] | None:
    kind = item.kind
    if kind in _IGNORED_TYPES or kind in _APPROVALS or kind.startswith("data-"):
        return []
    if kind == "tool-invocation" and "tool_invocation" in item:
        return take_step(item.inner("tool_invocation"))
    # A UI message names the tool in the type, and a tool may be called `call` or `result`.
    if kind == "dynamic-tool" or (kind.startswith("tool-") and "state" in item):
        denied = item["state"] == "output-denied"
        item.setdefault("error_text", "The call was denied." if denied else None)
        if (raw := item.take("raw_input")) is not None:
            item.setdefault("input", raw)
        return take_step(item, kind.removeprefix("tool-") if kind != "dynamic-tool" else None)
    if kind == "tool-call":
        return [take_call(item)]
    if kind in ("tool-result", "tool-error"):
        content, failed = item.take("output", "result", "error"), item.get("is_error") or kind == "tool-error"
        if (form := field(content, "type")) in _OUTPUTS and content.keys() <= {"type", "value", "reason"}:
            content, failed = content.get("value", content.get("reason")), failed or form in _OUTPUTS[3:]
        return [ToolResult(item.take("tool_call_id"), content, bool(failed), item.take("tool_name"))]
    return None
