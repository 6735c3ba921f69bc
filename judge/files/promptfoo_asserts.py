"""promptfoo's assertions: `__expected` columns in a CSV file, and `assert` lists in JSON or YAML."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from judge.common.text import as_text
from judge.files.cells import blank, cell, structure
from judge.reader.pieces import listed

FIELDS = {
    "equals": "reference",
    "similar": "reference",
    "factuality": "reference",
    "contains": "contains",
    "contains-all": "contains",
}
COLUMN = re.compile(r"\s*(__expected\d*|assert)\s*")

# A cell is `type: value` or `type(threshold): value`. Any other text is the exact answer that is expected.
_TYPED = re.compile(
    r"((?:not-)?(?:equals|similar|factuality|i?contains(?:-[a-z]+)?|is-[a-z-]+|starts-with|regex|javascript|fn"
    r"|eval|python|grade|llm-rubric|g-eval|model-graded-[a-z]+|answer-relevance|context-[a-z]+|levenshtein"
    r"|rouge-n|bleu|latency|cost|perplexity(?:-score)?|classifier|moderation|webhook|file))"
    r"(?:\((\d*\.?\d+)\))?(?::(.*))?",
    re.DOTALL,
)
# An item of a list is in double quotes, within which a quote is doubled or has a backslash, or it is bare.
_ITEM = re.compile(r'\s*+(?:"((?:\\["\\]|""|[^"])*+)"\s*+(?=,|\Z)|([^,]+))')
_OF_A_LIST = ("contains-all", "contains-any")
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_COMPUTED = re.compile(r"\{\{|\{%|^(file://|package:)")

Assertion = dict[str, Any]
"""Its `type`, its `value` and any `threshold`."""


def _items(text: str) -> list[str]:
    found = _ITEM.findall(text.strip())
    items = (bare.strip() or re.sub(r'\\(["\\])|"(")', r"\1\2", quoted) for quoted, bare in found)
    return [item for item in items if item]


def rendered(assertion: Mapping[str, Any], variables: Mapping[str, Any]) -> Assertion:
    """Fills in `{{name}}`. An assertion that only promptfoo can compute gets a type that is not checked."""
    kind, value = str(assertion.get("type")), assertion.get("value")
    if kind.endswith(_OF_A_LIST) and isinstance(value, str):
        value = _items(value)

    def filled(item: Any) -> Any:
        if not isinstance(item, str):
            return item
        return _VARIABLE.sub(lambda found: as_text(variables.get(found[1], found[0])), item)

    items = [filled(item) for item in (value if isinstance(value, list) else [value])]
    if assertion.get("transform") or any(isinstance(item, str) and _COMPUTED.search(item) for item in items):
        return {"type": f"{kind.removesuffix(' (computed)')} (computed)", "value": value}
    threshold = {"threshold": assertion["threshold"]} if "threshold" in assertion else {}
    return {"type": kind, "value": items if isinstance(value, list) else items[0], **threshold}


def assertions(values: Mapping[str, Any], columns: Iterable[str]) -> Iterator[Assertion]:
    variables = structure(values.get("vars"))
    # A test's own transform changes the output that all its assertions see.
    transform = {"transform": True} if cell(values, "options.transform") else {}
    for assertion in as_written(values, columns):
        yield rendered(assertion | transform, variables if isinstance(variables, dict) else values)


def as_written(values: Mapping[str, Any], columns: Iterable[str]) -> Iterator[Assertion]:
    for column in columns:
        value = values.get(column)
        if column.strip() == "assert":
            for item in listed(structure(value)):
                if isinstance(item, dict):
                    yield item
                elif isinstance(item, str) and item.startswith("file://"):
                    yield {"type": "file", "value": item}
        elif isinstance(value, str) and (typed := _TYPED.fullmatch(value.strip())):
            threshold = {"threshold": float(typed[2])} if typed[2] else {}
            yield {"type": typed[1], "value": (typed[3] or "").strip(), **threshold}
        elif not blank(value):
            yield {"type": "equals", "value": value}


def expected(field: str, values: Mapping[str, Any], columns: Iterable[str]) -> list[Any] | None:
    """What a row's assertions give for `reference` or `contains`."""
    found = [it["value"] for it in assertions(values, columns) if FIELDS.get(it["type"]) == field]
    return [item for value in found for item in (value if isinstance(value, list) else [value])] or None
