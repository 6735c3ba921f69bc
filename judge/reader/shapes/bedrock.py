"""Bedrock's Converse responses and content blocks. A text block is read as Gemini's is."""

from typing import Any

from judge.reader.pieces import (
    Fields,
    Piece,
    ToolResult,
    field,
    fields_of,
    listed,
    media,
    part_text,
    take_call,
)
from judge.reader.stops_and_usage import ending


def unwrap(item: Fields) -> list[Any] | None:
    if "role" not in item.inner("output").inner("message"):
        return None
    item.drop("response_metadata", "trace")
    return [item["output"].pop("message"), ending(item)]


def part(item: Fields) -> list[Piece] | None:
    if item.kind:
        return None
    if call := item.inner("tool_use"):
        return [take_call(call)]
    if answer := item.inner("tool_result"):
        blocks = [_result(block) for block in listed(answer.take("content"))]
        content = blocks[0] if len(blocks) == 1 else blocks
        return [ToolResult(answer.take("tool_use_id"), content, answer.take("status") == "error")]
    for medium in ("image", "document", "video", "audio"):
        if file := fields_of(item.take(medium)):
            source = file.inner("source")
            where = source.get("bytes") or source.inner("s3_location").get("uri")
            return [media(where, f"{medium}/{file.get('format', '')}")]
    if cited := item.inner("citations_content"):
        return [part_text(field(block, "text")) for block in cited.pop("content")]
    if guarded := item.inner("guard_content").inner("text"):
        return [part_text(guarded.take("text"))]
    return [] if item.take("reasoning_content", "cache_point") is not None else None


def _result(block: Any) -> Any:
    known = fields_of(block) or Fields()
    return known.get("text", known.get("json", f"[{next(iter(known))}]")) if len(known) == 1 else block
