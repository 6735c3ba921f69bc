"""Fast, compact JSON, for data that is written on every call."""

import json
from typing import Any

from pydantic_core import PydanticSerializationError, to_json


def json_bytes(value: Any) -> bytes:
    """ASCII JSON. Do not hash it: it may write a value differently from the `json` module."""
    try:
        return to_json(value, ensure_ascii=True)
    except PydanticSerializationError:  # half of a surrogate pair, which JSON can hold
        return json.dumps(value, separators=(",", ":"), default=dict).encode()
