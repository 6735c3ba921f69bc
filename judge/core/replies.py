"""Reading a model's structured reply."""

import re

from pydantic import ValidationError

from judge.core.spec import M, explain

_WHOLE_FENCE = re.compile(r"```[\w-]*(.*)```", re.DOTALL)


def parse(model: type[M], text: str) -> M:
    """Reads a reply that is JSON and nothing else. JSON amid prose could be quoted from the answer."""
    text = text.strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    if fence := _WHOLE_FENCE.fullmatch(text):
        text = fence[1]
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        if error.errors()[0]["type"] == "json_invalid":
            raise ValueError(f"It is not one JSON object: {text[:80]!r}.") from None
        raise ValueError(explain(error).replace("\n", "; ") + ".") from None
