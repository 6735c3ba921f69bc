"""What a check reports."""

from dataclasses import dataclass

from judge.core.result import Mark


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that is not as expected. A check that holds reports nothing."""

    mark: Mark
    message: str
    certain: bool = True
    """False when the run gives no evidence either way, or the check itself broke."""
    forbidden: bool = False


def quoted(text: object, limit: int = 200) -> str:
    shown = repr(text)
    return shown if len(shown) <= limit else f"{shown[:limit]}... ({len(str(text)):,} characters)"
