"""OpenAI's chat completions and Responses, and what copies them: inspect_ai, Ollama, Cohere, Mistral."""

from typing import Any

from judge.reader.pieces import (
    ARGUMENT_KEYS,
    TEXT_TYPES,
    Fields,
    Piece,
    Stop,
    ToolResult,
    fields_of,
    listed,
    media,
    part_text,
    take_call,
    take_result,
)
from judge.reader.stops_and_usage import STOP_KEYS, ending

_IGNORED_TYPES = {
    *("reasoning", "reasoning_text", "summary_text", "reasoning_deadline"),
    *("compaction", "compaction_trigger"),
    *("mcp_list_tools", "mcp_approval_response", "additional_tools", "configuration_update"),
    "current_time_reminder",
}
_MEDIA = {"image", "audio", "video", "file", "document"}
_NAMED = {"function_call", "custom_tool_call", "mcp_call", "tool_call"}


def unwrap(item: Fields) -> list[Any] | None:
    if item.get("object") == "response" and isinstance(item.get("output"), list):
        item.drop("tools", "tool_choice", "text", "instructions", "prompt", "output_text")  # the request's
        return [*item.pop("output"), ending(item)]
    choices = item.get("choices")
    first = fields_of(choices[0]) if isinstance(choices, list) and choices else None
    if first and (_is_message(first.get("message")) or {"text", "finish_reason"} <= first.keys()):
        item["choices"] = [first, *listed(choices)[1:]]
        item.drop("completion")  # inspect_ai's copy of the text
        message = first.take("message") or {"role": "assistant", "content": first.pop("text")}
        return [message, ending(first), ending(item)]
    if choices == [] and item.keys() & {"object", "model"}:
        item.setdefault("error", "the response has no choices")
        return [ending(item)]
    if _is_message(item.get("message")):
        counts = {"input_tokens": item.get("prompt_eval_count"), "output_tokens": item.get("eval_count")}
        item.setdefault("usage", counts)
        return [item.pop("message"), ending(item)]
    if {"response", "done", "model"} <= item.keys():  # Ollama's `generate`
        return [ending(item, content=item.pop("response"))]
    error = fields_of(item.get("error")) or Fields()
    is_error = "message" in error and error.keys() & {"type", "code", "status"}
    return [ending(item)] if is_error and item.keys() <= {"error", "type", "request_id", *STOP_KEYS} else None


def _is_message(value: Any) -> bool:
    found = fields_of(value) or Fields()
    return "role" in found and bool(
        found.keys() & {"content", "tool_calls", "function_call", "refusal", "audio"} or len(found) == 1
    )


def part(item: Fields) -> list[Piece] | None:
    kind = item.kind
    if kind in TEXT_TYPES and "text" in item:
        return [part_text(item.pop("text")), *([Stop("refusal")] if item.get("refusal") else [])]
    if kind == "refusal":
        return [part_text(item.take("refusal")), Stop("refusal")]
    if kind in _IGNORED_TYPES:
        item.drop("tools", "reasoning", "text", "summary")
        return []
    if (medium := kind.removeprefix("input_").removeprefix("output_").removesuffix("_url")) in _MEDIA:
        return [_media(item, medium)]
    if kind == "mcp_approval_request":
        return [take_call(item)]
    if kind.endswith("_call") or kind == "program":
        return _call(item, kind)
    if kind.endswith("_call_output") or kind in ("program_output", "tool_search_output"):
        failed = item.get("status") in ("failed", "incomplete")
        return [ToolResult(item.take("call_id", "id"), item.take("output", "result", "tools"), failed)]
    return None


def _media(item: Fields, medium: str) -> Piece:
    """Anthropic, LangChain, Vercel and inspect_ai use these types too, each with keys of its own."""
    holder = item.inner("image_url") or item.inner("source") or item.inner("file") or item
    source = holder.take("url", "image_url", "image", "data", "base64", "file_data")
    media_type = holder.take("media_type", "mime_type") or medium
    if source is None and (file_id := holder.take("file_id")):
        source = f"file-id:{file_id}"
    return media(source, media_type)


def _call(item: Fields, kind: str) -> list[Piece]:
    """A tool of the provider's own is named by its item's type."""
    unnamed = kind == "tool_search_call" or not (kind in _NAMED or item.keys() & {*ARGUMENT_KEYS})
    approval, status = item.take("approval_request_id"), item.take("status")
    hosted = "call_id" not in item and kind not in ("function_call", "tool_call")
    if approval:
        item["call_id"] = approval
    pictures = []
    if kind == "image_generation_call" and item.get("result"):
        pictures, item["result"] = [media(item["result"], "image")], "[image]"
    call = take_call(item, kind.removesuffix("_call") if unnamed else None)
    answer = take_result(item, call)
    call.may_repeat = bool(approval)
    if call.arguments is None and unnamed:
        call.arguments = {key: value for key, value in item.items() if key not in ("id", "caller")}
        item.drop("actions")
    if status == "failed" and not any(it.failed for it in answer):
        answer = [ToolResult(call.id, None, failed=True)]
    elif hosted and status == "completed" and not answer:
        answer = [ToolResult(call.id, "")]
    return [call, *answer, *pictures]
