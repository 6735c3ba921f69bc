"""What a check reports."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from judge.checks.regex_timeout import TooSlow
from judge.core.run import Run


class Finding(NamedTuple):
    """Something that is not as expected. A check that holds reports nothing."""

    message: str
    certain: bool = True
    """False when the run gives no evidence either way, or the check itself broke."""
    forbidden: bool = False
    check: str = ""
    """The Case's key, or the function's name."""
    turn: int | None = None


def of_check(key: str, findings: Iterable[Finding]) -> Iterator[Finding]:
    return (finding._replace(check=key) for finding in findings)


def in_time(check: Iterator[Finding], *, forbidden: bool = False) -> Iterator[Finding]:
    """A regex that is too slow makes only its own check uncertain. The others still run."""
    try:
        yield from check
    except TooSlow as error:
        yield Finding(str(error), certain=False, forbidden=forbidden)


def unread(expected: str, run: Run, *, forbidden: bool = False) -> Iterator[Finding]:
    """For a check that found nothing wrong: what it looks for may be in a part that was not read."""
    if run.unread:
        yield Finding(f"{expected}, and {_not_read(run)}", certain=False, forbidden=forbidden)


def lacking(message: str, run: Run) -> Finding:
    """Reports that something is missing. That is uncertain if part of the run was not read."""
    return Finding(f"{message}, but {_not_read(run)}", certain=False) if run.unread else Finding(message)


def _not_read(run: Run) -> str:
    more = f" (and {len(run.unread) - 1:,} more)" if len(run.unread) > 1 else ""
    return f"part of the run was not read: {run.unread[0]}{more}"


def quoted(text: object, limit: int = 200) -> str:
    shown = repr(text)
    return shown if len(shown) <= limit else f"{shown[:limit]}... ({len(str(text)):,} characters)"


def listed(items: list[str], limit: int = 8) -> str:
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return f"[{', '.join(items[:limit])}{more}]"
