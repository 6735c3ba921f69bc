"""Stable hashes of plain data."""

import json
from hashlib import sha256
from typing import Any

_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=str).encode


def digest(value: Any, length: int = 32) -> str:
    return sha256(_encode(value).encode()).hexdigest()[:length]
