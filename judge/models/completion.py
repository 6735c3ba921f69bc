"""Reading a chat completion in OpenAI's form, which both routes and the batch APIs give."""

import json
from typing import Any

from pydantic import BaseModel, Field

from judge.core.run import Message, Usage
from judge.models.seam import CallFailed, Reply

OLLAMA_DEFAULT_CONTEXT = 4096


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] | None = None


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Candidate(BaseModel):
    token: str
    logprob: float | None = None


class _Token(_Candidate):
    top_logprobs: list[_Candidate] | None = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Details(BaseModel):
    cached_tokens: int | None = Field(default=None, ge=0)


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0)
    completion_tokens: int | None = Field(default=None, ge=0)
    total_tokens: int | None = None
    prompt_tokens_details: _Details | None = None


class Completion(BaseModel):
    """The parts of a completion that are read. Servers differ in the rest."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    system_fingerprint: Any = None

    def reply(self, *, by_tool: bool = False, dropped: list[str]) -> Reply:
        """With `by_tool`, a structured reply was asked for as a forced tool call."""
        choice = self.choices[0]
        message = choice.message
        content = message.content or message.refusal or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        calls = [_tool_call(call, number) for number, call in enumerate(message.tool_calls or (), 1)]
        if by_tool and calls:
            text, calls = calls[0]["function"]["arguments"], []
        refused = message.refusal or choice.finish_reason == "content_filter"
        return Reply(
            text=text,
            tool_calls=calls,
            usage=self._usage(),
            problem="refused" if refused else "cut_off" if choice.finish_reason == "length" else None,
            logprobs=_logprobs(choice.logprobs),
            dropped=dropped,
        )

    def check_read_whole(self, messages: list[Message]) -> None:
        """Ollama cuts a prompt to its context size and answers anyway. The count of tokens gives it away."""
        if self.system_fingerprint != "fp_ollama":
            return
        read = self._usage().input_tokens
        a_context_size = read >= OLLAMA_DEFAULT_CONTEXT and read.bit_count() == 1
        if a_context_size and sum(len(str(message.get("content"))) for message in messages) > 3 * read:
            raise CallFailed(
                "too_long",
                f"Ollama read exactly {read} tokens, so it seems to have cut the prompt. "
                "Start it with a larger OLLAMA_CONTEXT_LENGTH.",
                maybe_billed=True,
            )

    def _usage(self) -> Usage:
        if not (self.usage and (read := self.usage.prompt_tokens)):
            return Usage()
        details = self.usage.prompt_tokens_details
        return Usage(
            input_tokens=read,
            # Some servers count hidden reasoning, which is billed as output, only in the total.
            output_tokens=max(self.usage.completion_tokens or 0, (self.usage.total_tokens or 0) - read),
            cached_tokens=min(details.cached_tokens or 0, read) if details else 0,
        )


def _tool_call(call: _ToolCall, number: int) -> dict[str, Any]:
    arguments = call.function.arguments or {}
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    function = {"name": call.function.name, "arguments": text}
    return {"id": call.id or f"call_{number}", "type": "function", "function": function}


def _logprobs(logprobs: _Logprobs | None) -> list[tuple[str, dict[str, float]]] | None:
    if not (logprobs and logprobs.content):
        return None
    return [
        (
            chosen.token,
            {
                option.token: option.logprob
                for option in (*(chosen.top_logprobs or ()), chosen)
                if option.logprob is not None
            },
        )
        for chosen in logprobs.content
    ]
