"""Atomic file writes."""

import os
import secrets
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from judge.common.errors import FatalError


@contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only when the block ends without an error."""
    target = Path(os.path.realpath(Path(path).expanduser()))  # a link stays a link
    draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")
    try:
        with _removed_when_stopped(draft):
            with draft.open("xb") as file:
                with suppress(OSError):
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise FatalError(
            f"Cannot write {path}: {error.strerror or error}. Free some space or choose another place."
        ) from error


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with atomic(path) as file:
        file.write(text.encode())


@contextmanager
def _removed_when_stopped(draft: Path) -> Iterator[None]:
    """SIGTERM and SIGHUP would end the process with no cleaning up. A program's own handlers stay."""

    def remove() -> None:
        with suppress(OSError):
            draft.unlink()

    def stop(number: int, _: object) -> None:
        remove()
        raise SystemExit(128 + number)  # so that libraries remove their temporary files too

    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    in_main = threading.current_thread() is threading.main_thread()
    unhandled = [number for number in known if in_main and signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in unhandled:
            signal.signal(number, stop)
        yield
    finally:
        remove()
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)
