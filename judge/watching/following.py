"""Follows a file or a folder, through rotation by renaming, by copying and by compressing."""

import os
import re
import time
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path

from pydantic import TypeAdapter

from judge.watching.records import Cursor, FileRecord, RecordFile

IDLE_SECONDS = 5
MAX_LOST_CURSORS = 20
_CURSORS = TypeAdapter(list[Cursor])
_READABLE = re.compile(r"\.(jsonl?|ndjson|log|[ct]sv|parquet)([.-][\d._T-]+)?(\.gz)?$", re.IGNORECASE)
# As logrotate, Python's logging and the Collector name the files that they set aside.
_ROTATED = r"({name}[.-]\d[\d._T-]*|{stem}(\.\d+|-\d{{4}}-\d\d-\d\dT[\w.-]+){suffix})(\.gz)?"
_ANY_ROTATED = re.compile(_ROTATED.format(name=r".+\.\w+", stem=".+", suffix=r"\.\w+"))


class Follower:
    """`lost` is told the name of a file that has gone, and how many of its bytes were never read."""

    def __init__(
        self,
        path: Path,
        cursors: str,
        *,
        since: float,
        encoding: str,
        once: bool,
        say: Callable[[str], None],
        lost: Callable[[str, int], None],
    ) -> None:
        self._path, self._since, self._encoding, self._once = path, since, encoding, once
        self._say, self._lost = say, lost
        self._cursors = _CURSORS.validate_json(cursors)
        self._is_folder = path.is_dir()
        names = {part: re.escape(getattr(path, part)) for part in ("name", "stem", "suffix")}
        self._rotated = _ANY_ROTATED if self._is_folder else re.compile(_ROTATED.format(**names))
        self.unreadable: set[Path] = set()
        self.changed_at = 0.0
        """When the file that is being read last changed."""

    @property
    def half_written(self) -> list[str]:
        """The names of the files that end in the middle of a record."""
        return sorted(it.name for it in self._cursors if it.half_written and it.inode is not None)

    def cursors(self) -> str:
        """As JSON. They are just past the last record that was given."""
        return _CURSORS.dump_json(self._cursors).decode()

    def records(self) -> Generator[FileRecord, None, None]:
        """What has been written since the last call, from the oldest file to the newest."""
        files = sorted(self._files(), key=lambda it: (it[0] == self._path, it[1].st_mtime_ns, it[0]))
        self._release_cursors(files)
        self.unreadable &= {path for path, _ in files}
        by_inode = {cursor.inode: cursor for cursor in self._cursors}
        for path, status in files:
            cursor = by_inode.get(status.st_ino)
            if cursor and cursor.inode and cursor.has_read(status):
                continue
            if cursor is None and not self._is_ours(path, status):
                continue
            try:
                yield from self._read(path)
                self.unreadable.discard(path)
            except FileNotFoundError:
                pass  # it has just been renamed
            except EOFError:  # it is still being compressed, or was cut short
                self.unreadable.add(path)
            except (OSError, zlib.error) as error:
                if path not in self.unreadable:
                    self.unreadable.add(path)
                    self._say(f"Cannot read {path}, and will keep trying: {error}.")
        self._forget_lost()

    def _files(self) -> Iterator[tuple[Path, os.stat_result]]:
        paths: list[Path] = []
        if self._is_folder:
            for folder, folders, names in os.walk(self._path):
                folders[:] = [name for name in folders if not name.startswith(".")]
                paths += [Path(folder, name) for name in names if not name.startswith(".")]
        else:
            with suppress(OSError):
                paths += [it for it in self._path.parent.iterdir() if it.name.startswith(self._path.stem)]
        for path in paths:
            with suppress(OSError):
                if path.is_file():
                    yield path, path.stat()

    def _is_ours(self, path: Path, status: os.stat_result) -> bool:
        """Whether to read a file with no cursor. A single file's rotations from before the watch are not."""
        if self._is_folder:
            return bool(_READABLE.search(path.name))
        if path == self._path:
            return True
        if not self._rotated.fullmatch(path.name):
            return False
        return status.st_mtime >= self._since or any(cursor.inode is None for cursor in self._cursors)

    def _release_cursors(self, files: list[tuple[Path, os.stat_result]]) -> None:
        """A cursor whose file has gone or been emptied loses its inode, and may then be claimed by a copy."""
        by_inode = {status.st_ino: (path, status) for path, status in files}
        for cursor in self._cursors:
            if cursor.inode not in by_inode:
                cursor.inode = None
                continue
            path, status = by_inode[cursor.inode]
            if not cursor.has_read(status):
                with (
                    suppress(OSError, EOFError, zlib.error),
                    closing(RecordFile(path, self._encoding)) as file,
                ):
                    cursor.inode = cursor.inode if file.continues(cursor) else None

    def _read(self, path: Path) -> Iterator[FileRecord]:
        with closing(RecordFile(path, self._encoding)) as file:
            status = os.fstat(file.handle.fileno())
            if (cursor := self._cursor_of(path, file, status)) is None:
                return
            cursor.inode, cursor.name = status.st_ino, path.name
            cursor.size, cursor.read_at = status.st_size, None
            self.changed_at = status.st_mtime
            idle = self._once or time.time() - status.st_mtime > IDLE_SECONDS
            yield from file.records(cursor, idle=idle)
            cursor.half_written = file.ends_half_written
            if idle or not file.ends_half_written:
                cursor.read_at = status.st_mtime_ns

    def _cursor_of(self, path: Path, file: RecordFile, status: os.stat_result) -> Cursor | None:
        """None for a file that is not to be read, or not yet."""
        for cursor in self._cursors:
            if cursor.inode == status.st_ino:
                return cursor if file.continues(cursor) else None
        for cursor in reversed(self._cursors):
            if cursor.inode is None and cursor.offset and file.continues(cursor):
                return cursor
        if path != self._path and self._rotated.fullmatch(path.name):
            # A copy whose original has yet to be emptied or removed.
            live = (cursor for cursor in self._cursors if cursor.inode is not None)
            if time.time() - status.st_ctime < IDLE_SECONDS and any(map(file.starts_as, live)):
                return None
            if not self._is_folder and status.st_mtime < self._since:
                return None
        self._cursors.append(cursor := Cursor(inode=status.st_ino, name=path.name))
        return cursor

    def _forget_lost(self) -> None:
        lost = [cursor for cursor in self._cursors if cursor.inode is None]
        for cursor in lost:
            if cursor.line and cursor.size > cursor.offset and not cursor.name.endswith(".gz"):
                self._lost(cursor.name, cursor.size - cursor.offset)
            cursor.size = 0
        for cursor in lost[:-MAX_LOST_CURSORS]:
            self._cursors.remove(cursor)
