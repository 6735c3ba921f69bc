"""Why a model stopped and what it used, under each provider's names."""

import re
from typing import Any

from judge.core.run import Usage
from judge.reader.pieces import Fields, Stop, field, fields_of, snake, text_of

STOP_KEYS = ("finish_reason", "stop_reason", "done_reason")
_STATUSES = {
    "completed": r"^(stop(_sequence)?|end(_turn)?|eos(_token)?|complete(d)?|(tool|function)_(calls?|use)"
    r"|unknown|finish_reason_unspecified)$",
    "cut_off": r"length|max_|context_window|incomplete|continuation",
    "refused": r"refus|filter|safety|recitation|block|prohibited|spii|guardrail|armor|language|escalation",
    "paused": r"pause|suspend|interrupt|in_progress|queued|requires_action",
    "error": r"error|fail|malformed|unexpected|too_many|missing|no_image|other|cancel|abort|timeout|disabled",
}


def status_of(stop: Stop) -> str | None:
    return next((status for status, words in _STATUSES.items() if re.search(words, snake(stop.reason))), None)


def take_stops(message: Fields) -> list[Stop]:
    stops = []
    # LangChain keeps them in `response_metadata`.
    for holder in filter(None, (message, message.inner("response_metadata"))):
        if reason := holder.take(*STOP_KEYS):
            reason = field(reason, "unified") or reason  # Vercel's version 6
            stops.append(Stop(text_of(getattr(reason, "value", reason))))
        # Logs use these keys for other things too, so only the words for a bad ending count.
        for state in (holder.take("status"), holder.take("state")):
            if isinstance(state, str) and status_of(Stop(state)):
                why = holder.inner("incomplete_details").get("reason")
                stops.append(Stop(str(why) if why and status_of(Stop(str(why))) else state))
        if error := holder.take("error"):
            stops.append(Stop("error", text_of(field(error, "message") or error)))
    return stops


def take_usage(message: Fields) -> Usage | None:
    used = fields_of(message.take("usage_metadata", "usage"))
    if not used:
        return None
    for name in ("input_token_details", "input_tokens_details", "prompt_tokens_details"):
        used.update(used.inner(name))

    def count(*names: str) -> int:
        found: Any = next((used[name] for name in names if used.get(name)), 0)
        return found if isinstance(found, int) else 0

    # Anthropic, Bedrock and inspect_ai count the cache's tokens apart from the rest of the input.
    reread = count("cache_read_input_tokens", "input_tokens_cache_read")
    written = count("cache_creation_input_tokens", "cache_write_input_tokens", "input_tokens_cache_write")
    usage = Usage(
        input_tokens=count("prompt_tokens", "prompt_token_count") or count("input_tokens") + reread + written,
        output_tokens=count("completion_tokens", "output_tokens", "candidates_token_count")
        + count("thoughts_token_count"),
        cached_tokens=reread
        or count("cached_tokens", "cache_read", "cache_read_tokens")
        or count("cached_content_token_count", "cached_input_tokens"),
        cache_write_tokens=written or count("cache_creation", "cache_write_tokens"),
    )
    return usage if usage.input_tokens or usage.output_tokens else None


def ending(response: Fields, **more: Any) -> Fields:
    """A response's own stop reason, error and usage, as a last message with no content."""
    keys = (*STOP_KEYS, "status", "incomplete_details", "error", "usage", "usage_metadata")
    return Fields({key: response.pop(key) for key in keys if key in response}, role="assistant", **more)
