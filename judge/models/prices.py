"""Prices and limits from the table that litellm ships, read without the seconds that importing it takes."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.util import find_spec, module_from_spec
from typing import Any

from judge.models.seam import DEFAULT_OUTPUT_LIMIT, Price

# Hidden reasoning counts against the output limit, and can use up a small one before any reply is written.
REASONING_OUTPUT_LIMIT = 16_384


@dataclass(frozen=True, slots=True)
class Facts:
    """What is known of a model. None means unknown."""

    price: Price | None = None
    provider: str | None = None
    max_output_tokens: int | None = None
    reasons: bool | None = None
    takes_schema: bool | None = None
    takes_forced_tool: bool | None = None
    caches_prompts: bool | None = None

    @property
    def output_limit(self) -> int:
        wanted = REASONING_OUTPUT_LIMIT if self.reasons else DEFAULT_OUTPUT_LIMIT
        return min(wanted, self.max_output_tokens or wanted)


@cache
def facts_of(name: str) -> Facts:
    entry = _find(name, _read_table())
    if not entry:
        return Facts()
    return Facts(
        price=_price(entry),
        provider=entry.get("litellm_provider"),
        max_output_tokens=entry.get("max_output_tokens"),
        reasons=entry.get("supports_reasoning", False),
        takes_schema=entry.get("supports_response_schema", False),
        takes_forced_tool=all(
            (
                entry.get("supports_function_calling"),
                entry.get("supports_tool_choice"),
                entry.get("supports_forced_tool_use", True),
            )
        ),
        caches_prompts=entry.get("supports_prompt_caching", False),
    )


def _read_table() -> dict[str, Any]:
    spec = find_spec("litellm")
    if spec is None:
        return {}
    path = files(module_from_spec(spec)) / "model_prices_and_context_window_backup.json"
    table: dict[str, Any] = json.loads(path.read_bytes())
    del table["sample_spec"]
    return table


def _find(name: str, table: dict[str, Any]) -> dict[str, Any]:
    def entry_at(key: str) -> dict[str, Any]:
        entry: dict[str, Any] = table.get(key, {})
        return entry_at(entry["alias_of"]) | entry if "alias_of" in entry else entry

    if name in table:
        return entry_at(name)
    # Some keys lack their provider's prefix. Another provider's price for the same model does not count.
    provider, _, bare = name.partition("/")
    entry = entry_at(bare)
    return entry if provider and entry.get("litellm_provider", "").startswith(provider) else {}


def _price(entry: dict[str, Any]) -> Price | None:
    def per_million(kind: str) -> float | None:
        return None if entry.get(kind) is None else round(float(entry[kind]) * 1e6, 9)

    fresh, output = per_million("input_cost_per_token"), per_million("output_cost_per_token")
    if fresh is None or output is None:
        return None
    return Price(fresh, output, per_million("cache_read_input_token_cost"))
