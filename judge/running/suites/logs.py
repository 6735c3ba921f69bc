"""Where a run's log comes from, beside the Run itself: the environment, Python's logging, or a file."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from judge.checks.typos import is_typo
from judge.common.errors import InputError
from judge.core.run import LogEntry
from judge.reader import plain


@dataclass(eq=False)
class Captured:
    entries: list[LogEntry] = field(default_factory=list)
    whole: bool = True


_CURRENT: ContextVar[Captured | None] = ContextVar("captured", default=None)
_NEVER_USED: set[str] = set()
"""The loggers that exist only because a suite asked for them. Loggers last as long as the process."""


class LogCapture(logging.Handler):
    """Gives each record of one logger to the run whose code made it."""

    def __init__(self, name: str) -> None:
        super().__init__()
        known = {it for it in logging.root.manager.loggerDict if it not in _NEVER_USED}
        if name not in known and (meant := next((it for it in sorted(known) if is_typo(name, it)), None)):
            raise InputError(f"There is no logger named {name!r}. Did you mean {meant!r}?")
        if name not in known and name not in ("", "root"):
            _NEVER_USED.add(name)
        self._logger = logging.getLogger(name)
        self._running: set[Captured] = set()

    @property
    def is_used(self) -> bool:
        """False while nothing shows that any other code uses a logger of this name, which may be mistyped."""
        name = self._logger.name
        if name in _NEVER_USED and any(
            it.startswith(f"{name}.") for it in list(logging.root.manager.loggerDict)
        ):
            _NEVER_USED.discard(name)
        return name not in _NEVER_USED

    @property
    def unused_note(self) -> str:
        return (
            f"nothing has used the logger {self._logger.name!r}. Check the name; if it is right, "
            "get the logger when the agent's module is imported"
        )

    @contextmanager
    def attached(self) -> Iterator[None]:
        level = self._logger.level
        # At the default level of WARNING, what an agent did would look as if it had not happened.
        if self._logger.getEffectiveLevel() > logging.INFO:
            self._logger.setLevel(logging.INFO)
        self._logger.addHandler(self)
        try:
            yield
        finally:
            self._logger.removeHandler(self)
            self._logger.setLevel(level)

    @contextmanager
    def capturing(self) -> Iterator[Captured]:
        token = _CURRENT.set(captured := Captured(whole=self._logger.isEnabledFor(logging.INFO)))
        self._running.add(captured)
        try:
            yield captured
        finally:
            self._running.remove(captured)
            _CURRENT.reset(token)

    def emit(self, record: logging.LogRecord) -> None:
        _NEVER_USED.discard(self._logger.name)
        current = _CURRENT.get()
        # A thread that the agent started itself has no context, and could belong to any run under way.
        owners = self._running.copy() if current is None else self._running & {current}
        for owner in owners:
            if len(owners) > 1:
                owner.whole = False
            else:
                owner.entries.append(
                    plain(record.msg) if isinstance(record.msg, dict) else record.getMessage()
                )


def size_of(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def lines_after(path: Path, offset: int = 0) -> list[LogEntry]:
    if not path.exists():
        return []
    with path.open("rb") as file:
        file.seek(offset if offset <= size_of(path) else 0)  # it was emptied or rotated
        return list(file.read().decode("utf-8-sig", errors="replace").splitlines())


def log_of(env: Any) -> list[LogEntry] | None:
    """A copy of the environment's `log`: entries, text, a file's Path, or a method that returns one."""
    log = attribute(env, "log")
    if isinstance(log, Path):
        return lines_after(log)
    entries = [log] if isinstance(log, str) else log
    return None if log is None else [_entry(plain(entry)) for entry in list(entries)]


def attribute(env: Any, name: str) -> Any:
    value = env.get(name) if isinstance(env, dict) else getattr(env, name, None)
    return value() if callable(value) else value


def _entry(value: Any) -> LogEntry:
    if isinstance(value, list):  # such as the tuple ("refund-issued", 1045)
        return " ".join(map(str, value))
    return value if isinstance(value, dict) else str(value)
