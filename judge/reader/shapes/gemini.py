"""Gemini's responses and parts, which have no `type`: a part is known by its one key."""

from typing import Any

from judge.reader.pieces import (
    Fields,
    Piece,
    ToolCall,
    ToolResult,
    fields_of,
    listed,
    media,
    part_text,
    take_call,
)
from judge.reader.stops_and_usage import ending

_RESPONSE_KEYS = {"usage_metadata", "model_version", "prompt_feedback", "response_id"}


def unwrap(item: Fields) -> list[Any] | None:
    first, *others = listed(item.get("candidates")) or [None]
    candidate = fields_of(first) or Fields()
    blocked = item.inner("prompt_feedback").get("block_reason")
    is_candidate = "finish_reason" in candidate or "parts" in candidate.inner("content")
    if not (is_candidate or blocked or ("candidates" in item and item.keys() & _RESPONSE_KEYS)):
        return None
    item.drop("sdk_http_response", "parsed")
    item["candidates"] = [candidate, *others]
    if not candidate:
        item["finish_reason"] = "blocked" if blocked else "error"
    reply = {"role": "model", **(fields_of(candidate.take("content")) or {})}
    return [*listed(item.take("automatic_function_calling_history")), reply, ending(candidate), ending(item)]


def part(item: Fields) -> list[Piece] | None:
    if item.kind:
        return None
    if "function_call" in item or "tool_call" in item:
        call = item.inner("function_call") or item.inner("tool_call")
        own = call.take("tool_type")  # a tool of Google's own
        return [take_call(call, own and str(getattr(own, "value", own)).lower())]
    if answer := item.inner("function_response") or item.inner("tool_response"):
        return [_answer(answer)]
    if code := fields_of(item.take("executable_code")):
        return [ToolCall(code.take("id"), "code_execution", code)]
    if ran := fields_of(item.take("code_execution_result")):
        return [
            ToolResult(ran.get("id"), ran.get("output"), ran.get("outcome") != "OUTCOME_OK", "code_execution")
        ]
    if file := item.inner("inline_data") or item.inner("file_data"):
        return [] if item.get("thought") else [media(file.take("data", "file_uri"), file.get("mime_type"))]
    if "text" in item:
        text = part_text(item.pop("text"))
        return [] if item.get("thought") else [text]
    return [] if item and item.keys() <= {"thought", "thought_signature"} else None


def _answer(answer: Fields) -> ToolResult:
    """A response must be an object, so a plain result comes under one of a few usual keys."""
    content, name = answer.take("response"), answer.take("name")
    failed = isinstance(content, dict) and bool(content.get("error"))
    if isinstance(content, dict) and len(keys := content.keys() - {"name"}) == 1:
        content = content[key] if (key := keys.pop()) in ("output", "result", "content", "error") else content
    return ToolResult(answer.take("id"), content, failed, name)
