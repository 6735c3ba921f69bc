"""Formats text and numbers for people to read."""

import json
import re
from typing import Any

# Controls can drive a terminal, and the bidirectional marks can reorder what it shows.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def harmless(text: object) -> str:
    """The text with control characters and bidirectional marks written as escapes."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text).replace("\r\n", "\n"))


def one_line(text: object, width: int) -> str:
    line = " ".join(harmless(str(text)[: width * 8]).split())
    return line if len(line) <= width else f"{line[: width - 3]}..."


def both_ends(text: object, width: int) -> str:
    """One line, cut in the middle: long names often differ only at their end."""
    line = " ".join(harmless(text).split())
    kept = (width - 3) // 2
    return line if len(line) <= width else f"{line[:kept]}...{line[-kept:]}"


def dollars(usd: float | None) -> str:
    if usd is None:
        return "unknown"
    if not usd:
        return "$0"
    return f"${usd:,.2f}" if usd >= 0.1 else f"${usd:.4f}" if usd >= 0.001 else f"${usd:.6f}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
