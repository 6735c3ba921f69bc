"""promptfoo's assertions as the checks of a Case. One that has no check is kept, so its row cannot pass."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from pydantic import ValidationError

from judge.common.text import as_text
from judge.core.case import Checks
from judge.files.fields import quoted_names
from judge.files.promptfoo_asserts import FIELDS, Assertion

_TEXT = re.compile(r"(not-)?(i?contains(?:-all|-any)?|starts-with|regex|equals)")
_FOR_A_JUDGE = re.compile(
    r"similar|factuality|grade|llm-rubric|g-eval|model-graded-[a-z]+|answer-relevance|context-[a-z]+"
)
_LIMITS = {"latency": ("max_seconds", 1000), "cost": ("max_cost_usd", 1)}


def checks_for(assertions: Iterable[Assertion], left_out: Collection[str]) -> dict[str, Any]:
    """Fields of a Case. `left_out` are the fields that the user mapped, whose assertions do not count."""
    checks: dict[str, Any] = {}
    imported: dict[str, list[str]] = {}
    for assertion in assertions:
        kind, value = assertion["type"], assertion["value"]
        if FIELDS.get(kind) in left_out:
            continue
        if kind == "equals" and (texts := _texts([value])):
            imported.setdefault("equals", []).extend(texts)
        elif _FOR_A_JUDGE.fullmatch(kind):
            imported.setdefault("for_a_judge", []).append(kind)
        elif (check := _valid(_check(assertion))) is None:
            imported.setdefault("for_a_judge" if kind == "equals" else "unchecked", []).append(kind)
        else:
            for key, given in check.items():
                checks[key] = _stricter(checks[key], given) if key in checks else given
    return checks | ({"imported": imported} if imported else {})


def notes_on(kinds: Collection[str]) -> Iterator[str]:
    judged = sorted(kind for kind in kinds if _FOR_A_JUDGE.fullmatch(kind))
    checked = ("is-json", *_LIMITS)
    others = sorted(it for it in kinds if not (it in judged or it in checked or _TEXT.fullmatch(it)))
    if judged:
        yield replaced_note(judged)
    if others:
        yield (
            f"promptfoo assertions of these types are not checked: {quoted_names(others)}. "
            "Their rows cannot pass. Remove them, or leave out all assertions with --map assert="
        )


def replaced_note(kinds: Collection[str]) -> str:
    return (
        f"These model-graded assertions are not run: {quoted_names(sorted(kinds))}. "
        "Your judge takes their place, and grades by its own rubric. With no judge their rows cannot pass."
    )


def _stricter(first: Any, second: Any) -> Any:
    return first + second if isinstance(first, list) else min(first, second)


def _valid(check: dict[str, Any] | None) -> dict[str, Any] | None:
    """The check, or None if it is invalid here, such as a regex that only JavaScript can read."""
    try:
        Checks.model_validate(check)
    except ValidationError:
        return None
    return check


def _texts(items: list[Any]) -> list[str]:
    """Empty unless each is text or a number."""
    texts = [as_text(item) for item in items if isinstance(item, str | int | float)]
    return texts if len(texts) == len(items) and all(map(str.strip, texts)) else []


def _check(assertion: Assertion) -> dict[str, Any] | None:
    kind, value = assertion["type"], assertion["value"]
    if kind == "is-json":
        return None if value else {"valid_json": True}  # a value is a schema
    if kind in _LIMITS and isinstance(threshold := assertion.get("threshold"), int | float):
        key, unit = _LIMITS[kind]
        return {key: threshold / unit}
    texts = _texts(value if isinstance(value, list) else [value])
    if not texts or not (typed := _TEXT.fullmatch(kind)):
        return None
    patterns = _patterns(typed[2], texts, negated=bool(typed[1]))
    return {"not_contains" if typed[1] else "contains": patterns}


def _patterns(kind: str, texts: list[str], *, negated: bool) -> list[Any]:
    """Each must be in the reply or, when negated, none may be."""
    any_case = kind.startswith("i")
    escaped = [re.escape(text) for text in texts]
    if kind == "regex":
        regex = "|".join(texts)
    elif kind == "starts-with":
        regex = rf"\A(?:{'|'.join(escaped)})"
    elif kind == "equals":
        regex = rf"\A\s*(?:{'|'.join(escaped)})\s*\Z"
    elif kind.endswith("-any") and not negated:
        regex = "|".join(escaped)
    elif kind.endswith("-all") and negated:
        regex = r"(?s)\A" + "".join(f"(?=.*{text})" for text in escaped)
    else:
        return [{"text": text, "ignore_case": True} if any_case else text for text in texts]
    return [{"regex": regex, "ignore_case": any_case}]
