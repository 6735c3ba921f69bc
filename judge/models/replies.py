"""Reading a model's structured reply."""

import re

from pydantic import ValidationError
from pydantic_core import from_json

from judge.common.validation import M, explain

_WHOLE_FENCE = re.compile(r"```[\w-]*(.*)```", re.DOTALL)
_END_OF_REASONING = re.compile(r"</think(?:ing)?>|\[/THINK\]")


def parse(model: type[M], text: str) -> M:
    """Reads a reply that is JSON and nothing else. JSON amid prose could be quoted from the answer."""
    text = _unfenced(text[after_reasoning(text) :])
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        if error.errors()[0]["type"] == "json_invalid":
            raise ValueError(f"It is not one JSON object: {text[:80]!r}.") from None
        raise ValueError(explain(error).replace("\n", "; ") + ".") from None


def after_reasoning(text: str) -> int:
    """Where the reply starts. Many servers put the opening tag in the prompt, so only the closing one counts.

    The reasoning and the JSON may both quote that tag: the right one has only JSON after it.
    """
    if not _END_OF_REASONING.search(text):
        return 0
    ends = [tag.end() for tag in _END_OF_REASONING.finditer(text)]
    return next((start for start in [0, *ends] if _is_json(_unfenced(text[start:]))), ends[-1])


def refuse_quoted(text: str, shown: str) -> None:
    """Prose that ends by quoting an answer's own closing tag and verdict looks like reasoning and a reply."""
    start = after_reasoning(text)
    if start and _is_json(verdict := _unfenced(text[start:])) and _bare(verdict) in _bare(shown):
        raise ValueError("Its verdict is quoted from the text that it was to grade.")


def _unfenced(text: str) -> str:
    fence = _WHOLE_FENCE.fullmatch(text := text.strip())
    return fence[1] if fence else text


def _is_json(text: str) -> bool:
    try:
        from_json(text)
    except (ValueError, TypeError):
        return False
    return True


def _bare(text: str) -> str:
    return re.sub(r"\\[nrt]|[\W_]", "", text)
