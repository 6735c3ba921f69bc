"""Reading a chat completion in OpenAI's form, which both routes and the batch APIs give."""

import json
from collections.abc import Sequence
from json.encoder import encode_basestring
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import PydanticSerializationError

from judge.core.run import Message, Usage
from judge.models.base import CallFailed, Reply
from judge.models.picture_tokens import without_pictures
from judge.models.secrets import masked

OLLAMA_DEFAULT_CONTEXT = 4096
REASONING_FIELDS = (
    "reasoning_content",
    "reasoning",
    "reasoning_details",
    "reasoning_items",
    "thinking_blocks",
)
_MAY_HOLD_REASONING = frozenset({*REASONING_FIELDS, "provider_specific_fields"})


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] | None = None


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function
    # Gemini's thought signature, from its own server and from litellm.
    extra_content: Any = None
    provider_specific_fields: Any = None

    def signatures(self) -> dict[str, Any]:
        return {name: value for name, value in self if value and name not in ("id", "function")}


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None
    reasoning_content: Any = None
    reasoning: Any = None
    reasoning_details: Any = None
    reasoning_items: Any = None
    thinking_blocks: Any = None
    provider_specific_fields: dict[str, Any] | None = None

    def reasoning_fields(self) -> dict[str, Any]:
        """The reasoning, under the names that it came by. litellm moves names that it does not know."""
        if self.model_fields_set.isdisjoint(_MAY_HOLD_REASONING):
            return {}
        moved = self.provider_specific_fields or {}
        found = {name: getattr(self, name) for name in REASONING_FIELDS}
        found["reasoning_details"] = self.reasoning_details or moved.get("reasoning_details")
        if signatures := moved.get("thought_signatures"):
            found["provider_specific_fields"] = {"thought_signatures": signatures}
        return {name: value for name, value in found.items() if value}

    def json_in_reasoning(self) -> str:
        """Some servers return a whole structured reply as reasoning. JSON amid prose may be a quotation."""
        text = str(self.reasoning_content or self.reasoning or "").strip()
        return text if text.startswith(("{", "```")) and text.endswith(("}", "```")) else ""


class _Candidate(BaseModel):
    token: str
    logprob: float | None = None


class _Token(_Candidate):
    top_logprobs: list[_Candidate] | None = None

    def alternatives(self) -> dict[str, float]:
        return {it.token: it.logprob for it in (*(self.top_logprobs or ()), self) if it.logprob is not None}


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Details(BaseModel):
    cached_tokens: int | None = Field(default=None, ge=0)
    cache_write_tokens: int | None = Field(default=None, ge=0)
    reasoning_tokens: int | None = None


_NO_DETAILS = _Details()


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0)
    completion_tokens: int | None = Field(default=None, ge=0)
    total_tokens: int | None = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None
    cache_creation_input_tokens: int | None = Field(default=None, ge=0)


class Completion(BaseModel):
    """The parts of a completion that are read. Servers differ in the rest."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    system_fingerprint: Any = None

    def without(self, keys: Sequence[str]) -> "Completion":
        """With the keys masked, wherever a gateway has repeated them."""
        if not keys:
            return self
        for choice in self.choices:
            tokens = choice.logprobs and choice.logprobs.content
            if tokens and masked(spelt := "".join(it.token for it in tokens), keys) != spelt:
                choice.logprobs = None
        if not self._may_hold(keys):
            return self
        return Completion.model_validate(_masked(self.model_dump(exclude_defaults=True), keys))

    def _may_hold(self, keys: Sequence[str]) -> bool:
        """A search of its JSON is much quicker than a walk through its fields."""
        try:
            text = self.model_dump_json()
        except PydanticSerializationError:
            return True
        return any(encode_basestring(key)[1:-1] in text for key in keys)

    def reply(self, *, structured: bool = False, by_tool: bool = False, dropped: list[str]) -> Reply:
        """With `by_tool`, a structured reply was asked for as a forced tool call."""
        choice = self.choices[0]
        message = choice.message
        content = message.content or message.refusal or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        calls = [_tool_call(call, number) for number, call in enumerate(message.tool_calls or (), 1)]
        if by_tool and calls:
            text, calls = calls[0]["function"]["arguments"], []
        if structured and not (calls or text.strip()):
            text = message.json_in_reasoning()
        resend = message.reasoning_fields()
        hidden = self.usage and self.usage.completion_tokens_details
        reasoned = resend or (hidden and hidden.reasoning_tokens) or not (text or calls) or "<think>" in text
        signatures = [call.signatures() for call in message.tool_calls or ()]
        if calls and any(signatures):
            resend["tool_calls"] = [call | signed for call, signed in zip(calls, signatures, strict=True)]
        refused = message.refusal or choice.finish_reason == "content_filter"
        return Reply(
            text=text,
            tool_calls=calls,
            usage=self._usage(),
            problem="refused" if refused else "cut_off" if choice.finish_reason == "length" else None,
            logprobs=_logprobs(choice.logprobs),
            dropped=dropped,
            reasoned=bool(reasoned),
            resend=resend,
        )

    def check_read_whole(self, messages: list[Message]) -> None:
        """Ollama cuts a prompt to its context size and answers anyway. The token count shows that."""
        if self.system_fingerprint != "fp_ollama":
            return
        read = self._usage().input_tokens
        a_context_size = read >= OLLAMA_DEFAULT_CONTEXT and read.bit_count() == 1
        texts, _ = without_pictures(messages)
        if a_context_size and sum(len(str(message.get("content"))) for message in texts) > 3 * read:
            raise CallFailed(
                "too_long",
                f"Ollama read exactly {read} tokens, so it seems to have cut the prompt. "
                "Start it with a larger OLLAMA_CONTEXT_LENGTH.",
                maybe_billed=True,
            )

    def _usage(self) -> Usage:
        if not (self.usage and (read := self.usage.prompt_tokens)):
            return Usage()
        details = self.usage.prompt_tokens_details or _NO_DETAILS
        cached = min(details.cached_tokens or 0, read)
        written = details.cache_write_tokens or self.usage.cache_creation_input_tokens or 0
        return Usage(
            input_tokens=read,
            # Some servers count hidden reasoning, which is billed as output, only in the total.
            output_tokens=max(self.usage.completion_tokens or 0, (self.usage.total_tokens or 0) - read),
            cached_tokens=cached,
            cache_write_tokens=min(written, read - cached),
        )


def _masked(value: Any, keys: Sequence[str]) -> Any:
    if isinstance(value, dict):
        return {name: _masked(part, keys) for name, part in value.items()}
    if isinstance(value, list):
        return [_masked(part, keys) for part in value]
    return masked(value, keys) if isinstance(value, str) else value


def _tool_call(call: _ToolCall, number: int) -> dict[str, Any]:
    arguments = call.function.arguments or {}
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    function = {"name": call.function.name, "arguments": text}
    return {"id": call.id or f"call_{number}", "type": "function", "function": function}


def _logprobs(logprobs: _Logprobs | None) -> list[tuple[str, dict[str, float]]] | None:
    if not (logprobs and logprobs.content):
        return None
    return [(chosen.token, chosen.alternatives()) for chosen in logprobs.content]
