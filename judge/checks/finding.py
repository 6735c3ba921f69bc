"""What a check reports."""

from typing import NamedTuple


class Finding(NamedTuple):
    """Something that is not as expected. A check that holds reports nothing."""

    message: str
    certain: bool = True
    """False when the run gives no evidence either way, or the check itself broke."""
    forbidden: bool = False


def quoted(text: object, limit: int = 200) -> str:
    shown = repr(text)
    return shown if len(shown) <= limit else f"{shown[:limit]}... ({len(str(text)):,} characters)"


def listed(items: list[str], limit: int = 8) -> str:
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return f"[{', '.join(items[:limit])}{more}]"
