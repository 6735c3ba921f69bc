"""What a span did, under the names of the GenAI conventions, OpenInference, or Langfuse's SDK."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from judge.core.run import Run, Usage
from judge.reader.chat import is_chat, read_chat
from judge.reader.message_parser import is_message
from judge.reader.pieces import UnreadError, decoded, field, json_of, listed, text_of
from judge.reader.rag_results import passage
from judge.reader.tracing import langfuse
from judge.reader.tracing.span import Span

Kind = Literal["model", "agent", "chain", "tool", "retriever", "reranker", "check", "other"]
Side = Literal["input", "output"]

_GEN_AI: dict[str, Kind] = {
    **dict.fromkeys(("chat", "text_completion", "generate_content"), "model"),
    **dict.fromkeys(("invoke_agent", "invoke_workflow"), "agent"),
    "execute_tool": "tool",
    "retrieval": "retriever",
}
_OTHERS: dict[str, Kind] = {
    **dict.fromkeys(("llm", "generation"), "model"),
    **dict.fromkeys(("chain", "span"), "chain"),
    **dict.fromkeys(("guardrail", "evaluator"), "check"),
    "agent": "agent",
    "tool": "tool",
    "retriever": "retriever",
    "reranker": "reranker",
}
_VALUES = {"input": ("input.value", langfuse.INPUT), "output": ("output.value", langfuse.OUTPUT)}
_STARTS_AS_JSON = re.compile(r'\s*([\[{"\d-]|true|false|null|NaN|Infinity)')
_HIDDEN = "__REDACTED__"
"""What OpenInference writes in place of content that it is told to hide."""
_TOKENS = (
    ("gen_ai.usage.input_tokens", "llm.token_count.prompt"),
    ("gen_ai.usage.output_tokens", "llm.token_count.completion"),
    ("gen_ai.usage.cache_read.input_tokens", "llm.token_count.prompt_details.cache_read"),
)


def kind_of(attributes: Mapping[str, Any]) -> Kind | None:
    """None for a span that follows no convention for models, such as a web server's."""
    if operation := attributes.get("gen_ai.operation.name"):
        return _GEN_AI.get(str(operation), "other")
    if kind := attributes.get("openinference.span.kind") or attributes.get(langfuse.TYPE):
        return _OTHERS.get(str(kind).lower(), "other")
    if "gen_ai.output.messages" in attributes or "gen_ai.completion.0.role" in attributes:
        return "model"
    return "chain" if "input.value" in attributes and "output.value" in attributes else None


class Operation:
    """A span with its content, which is parsed when it is first asked for."""

    __slots__ = ("_chats", "_messages", "attributes", "error", "kind", "span")

    def __init__(self, span: Span) -> None:
        self.span, self.attributes, self.kind = span, span.attributes, kind_of(span.attributes)
        self.error = span.error
        if not span.error and span.attributes.get("langfuse.observation.level") == "ERROR":
            self.error = str(span.attributes.get("langfuse.observation.status_message") or "It failed.")
        self._messages: dict[Side, list[Any]] = {}
        self._chats: dict[Side, Run] = {}

    def parsed(self, name: str) -> Any:
        """Structured values come as JSON text from SDKs whose attributes must be flat."""
        value = self.attributes.get(name)
        if not isinstance(value, str) or not _STARTS_AS_JSON.match(value):  # a failed parse is slow
            return value
        try:
            return json_of(value)
        except (ValueError, RecursionError):
            return value

    def value(self, side: Side) -> Any:
        """What the traced function took or returned, or None if that was not recorded."""
        for name in _VALUES[side]:
            if (found := self.attributes.get(name)) is not None and found != _HIDDEN:
                return decoded(found)
        return None

    def messages(self, side: Side) -> list[Any]:
        if side not in self._messages:
            self._messages[side] = self._gen_ai_messages(side) or self._other_messages(side)
        return self._messages[side]

    def chat(self, side: Side) -> Run:
        if side not in self._chats:
            self._chats[side] = read_chat(self.messages(side))[1]
        return self._chats[side]

    def whole_chat(self) -> Run:
        said = self.messages("output")
        chat = read_chat([*self.messages("input"), *said])[1]
        if said == (chat.messages or [])[-1:] == [{"role": "assistant", "content": chat.output}]:
            self._chats["output"] = Run(output=chat.output)  # it is only text, and needs no second reading
        return chat

    def _gen_ai_messages(self, side: Side) -> list[Any]:
        messages = self.parsed(f"gen_ai.{side}.messages") or []
        if not isinstance(messages, list):
            raise UnreadError(
                f"a span's gen_ai.{side}.messages is not a JSON list. If it was cut short, raise "
                "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT."
            )
        if side == "output" and self.kind == "model":
            messages = messages[:1]  # further outputs are other candidates
        elif side == "input" and messages and (instructions := self.parsed("gen_ai.system_instructions")):
            parts = [
                {"type": "text", "content": it} if isinstance(it, str) else it for it in listed(instructions)
            ]
            messages = [{"role": "system", "parts": parts}, *messages]
        return list(map(_simplified, messages))

    def _other_messages(self, side: Side) -> list[Any]:
        if self.kind != "model":
            return []
        flat = [_from_openinference(it["message"]) for it in self._listed(f"llm.{side}_messages.")]
        # Before the conventions had messages, instrumentations numbered prompts and completions.
        flat = flat or self._listed("gen_ai.prompt." if side == "input" else "gen_ai.completion.")
        if flat and not any(message.get("content") == _HIDDEN for message in flat):
            reason = self.attributes.get("llm.finish_reason")
            if side == "output" and reason not in (None, "stop", "tool_calls"):
                flat[-1]["finish_reason"] = reason
            return flat
        value = self.value(side)
        if side == "input" and is_chat(field(value, "messages")):  # a request's body
            value = value["messages"]
        if value is None or is_chat(value):
            return listed(value)
        role = "user" if side == "input" else "assistant"
        return [value if is_message(value) else {"role": role, "content": value}]

    def _listed(self, prefix: str) -> list[Any]:
        """The list that was flattened into attributes such as `PREFIX0.message.role`."""
        tree: dict[str, Any] = {}
        for key, value in self.attributes.items():
            if key.startswith(prefix) and key[len(prefix) : len(prefix) + 1].isdecimal():
                *path, last = key[len(prefix) :].split(".")
                node = tree
                for name in path:
                    node = node.setdefault(name, {})
                node[last] = value
        return _with_lists(tree) or []

    def results_in_input(self) -> Iterator[tuple[Any, Any]]:
        """The id and the value of each tool's result that the model was given, the latest first."""
        for message in reversed(self.messages("input")):
            if parts := field(message, "parts"):
                for part in reversed(parts):
                    if part.get("type") == "tool_call_response":  # the conventions have used both keys
                        yield part.get("id"), part.get("response", part.get("result"))
            elif field(message, "role") not in ("system", "assistant"):
                turns = reversed(read_chat([message])[1].messages or ())
                yield from (
                    (turn["tool_call_id"], turn["content"]) for turn in turns if turn["role"] == "tool"
                )

    def asks_for_a_tool(self) -> bool:
        if parts := [part for message in self.messages("output") for part in field(message, "parts") or ()]:
            return any(part.get("type") in ("tool_call", None) and "text" not in part for part in parts)
        turns = self.chat("output").messages
        return bool(turns and turns[-1].get("tool_calls"))

    def tool_call(self) -> tuple[Any, dict[str, Any]]:
        """The call's id, and the call as `read_step` takes it."""
        get = self.attributes.get
        if "gen_ai.operation.name" in self.attributes:
            name, call_id = get("gen_ai.tool.name"), get("gen_ai.tool.call.id")
            arguments, result = (self.parsed(f"gen_ai.tool.call.{key}") for key in ("arguments", "result"))
        else:
            name, call_id = get("tool.name") or self.span.name, get("tool.id") or get("tool_call.id")
            arguments, result = without_wrapping(self.value("input")), self.value("output")
        error = self.error
        if field(result, "type") == "tool" and isinstance(message := result.get("data", result), dict):
            # LangChain's tools return a whole message.
            call_id, result = message.get("tool_call_id", call_id), message.get("content")
            error = error or (text_of(result) if message.get("status") == "error" else None)
        return call_id, {"name": name, "args": arguments, "result": result, "error": error}

    def documents(self) -> Any:
        """What a retriever found or a reranker kept, where the span lists it."""
        flat = self._listed("retrieval.documents.") or self._listed("reranker.output_documents.")
        return [it.get("document", it) for it in flat] or self.parsed("gen_ai.retrieval.documents")

    def passages(self) -> list[str] | None:
        """The text of its documents. None if that was not recorded."""
        if (documents := self.documents()) is not None:
            texts = (field(it, "content") or field(it, "text") for it in listed(documents))
            return [text_of(text) for text in texts if text and text != _HIDDEN] or None
        found = self.value("output")
        return None if found is None else list(map(passage, listed(field(found, "documents") or found)))

    def usage(self) -> Usage | None:
        get = self.attributes.get
        read, written, cached = (int(get(ours) or get(theirs) or 0) for ours, theirs in _TOKENS)
        if not (read or written) and isinstance(details := self.parsed(langfuse.USAGE), dict):
            read, written = int(details.get("input") or 0), int(details.get("output") or 0)
        return (
            Usage(input_tokens=read, output_tokens=written, cached_tokens=cached) if read or written else None
        )

    def cost(self) -> float | None:
        """The GenAI conventions have no cost. `operation.cost` is pydantic-ai's."""
        cost = self.attributes.get("operation.cost", self.attributes.get("llm.cost.total"))
        cost = field(self.parsed(langfuse.COST), "total") if cost is None else cost
        return None if cost is None else float(cost)


def without_wrapping(arguments: Any) -> Any:
    """Langfuse's decorator records a function's arguments as `args` and `kwargs`."""
    if not isinstance(arguments, dict) or arguments.keys() != {"args", "kwargs"}:
        return arguments
    if not arguments["args"]:
        return arguments["kwargs"]
    return arguments["args"][0] if len(arguments["args"]) == 1 and not arguments["kwargs"] else arguments


def _simplified(message: Any) -> Any:
    """A message that is only text, in the form that the reader is quickest with."""
    parts = message.get("parts") if isinstance(message, dict) else None
    if not isinstance(parts, list) or len(parts) != 1 or not isinstance(part := parts[0], dict):
        return message
    if len(part) != 2 or part.get("type") != "text" or not isinstance(part.get("content"), str):
        return message
    for key, value in message.items():
        if key not in ("role", "parts") and value is not None and (key, value) != ("finish_reason", "stop"):
            return message
    return {"role": message.get("role"), "content": part["content"]}


def _with_lists(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if node and all(map(str.isdecimal, node)):
        return [_with_lists(node[key]) for key in sorted(node, key=int)]
    return {key: _with_lists(value) for key, value in node.items()}


def _from_openinference(message: dict[str, Any]) -> dict[str, Any]:
    """As OpenAI's message. Keys that are not known stay, for the reader to name."""
    if contents := message.pop("contents", None):
        parts = [_content_part(it["message_content"]) for it in contents]
        has_text = "content" in message and not any(part.get("type") == "text" for part in parts)
        message["content"] = [{"type": "text", "text": message["content"]}, *parts] if has_text else parts
    if "tool_calls" in message:
        message["tool_calls"] = [it["tool_call"] for it in message["tool_calls"]]
    if name := message.pop("function_call_name", None):
        message["function_call"] = {
            "name": name,
            "arguments": message.pop("function_call_arguments_json", None),
        }
    return message


def _content_part(part: dict[str, Any]) -> dict[str, Any]:
    if part.get("type") == "image":
        return {"type": "image_url", "image_url": part["image"].get("image", part["image"])}
    if part.get("type") in ("reasoning", "tool_use"):  # the message lists its calls in `tool_calls` too
        return {"type": "reasoning", "content": ""}
    return part
