"""The records of one file from a given place on. The file may end in the middle of one."""

import csv
import gzip
import json
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from pydantic import BaseModel

from judge.common.errors import InputError
from judge.files.formats import MAX_ROW_CHARS
from judge.files.read import read_table
from judge.reader.pieces import json_of

_HEAD_BYTES = 4096
_CSV = re.compile(r"\.[ct]sv\b", re.IGNORECASE)
_JSON_LINES = re.compile(r"\.(jsonl|ndjson|log)\b", re.IGNORECASE)
_BOM = "\N{ZERO WIDTH NO-BREAK SPACE}"
Checksum = tuple[int, int]
"""The size and the checksum of some bytes."""


class Cursor(BaseModel):
    """How far a file has been read, and how to recognise that file after a rename."""

    inode: int | None
    name: str
    offset: int = 0
    """Bytes of a file of lines. Records of any other file."""
    line: int = 0
    first: Checksum = (0, 0)
    last: Checksum = (0, 0)
    size: int = 0
    read_at: int | None = None
    """The time of the file's last change, if it has been read to its end since."""
    half_written: bool = False

    def has_read(self, status: os.stat_result) -> bool:
        """Whether the file is unchanged since it was read to its end."""
        return (self.size, self.read_at) == (status.st_size, status.st_mtime_ns)


class FileRecord(NamedTuple):
    place: str
    values: dict[str, Any] | None
    problem: str = ""
    line: bytes = b""
    """The line that could not be read."""


def _checksum(content: bytes) -> Checksum:
    return len(content), zlib.crc32(content)


class RecordFile:
    def __init__(self, path: Path, encoding: str) -> None:
        self._path, self._encoding = path, encoding
        self.handle = path.open("rb")
        packed = self.handle.peek(2).startswith(b"\x1f\x8b")
        self._file: IO[bytes] = gzip.open(self.handle) if packed else self.handle  # type: ignore[assignment]  # noqa: SIM115
        self.ends_half_written = False

    def close(self) -> None:
        self.handle.close()

    def _bytes(self, offset: int, size: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(size)

    def _is_document(self) -> bool:
        """Whether it can only be read whole, as a JSON array or a Parquet file."""
        head = self._bytes(0, _HEAD_BYTES).removeprefix(_BOM.encode()).lstrip()
        if head.startswith((b"PAR1", b"PK\x03\x04", b"\xff\xfe", b"\xfe\xff")):
            return True
        by_lines = _CSV.search(self._path.name) or _JSON_LINES.search(self._path.name)
        return bool(re.match(rb"\[\s*\{|\{\s*\n" if by_lines else rb"\[|\{\s*\n", head))

    def starts_as(self, cursor: Cursor) -> bool:
        return cursor.first[0] > 0 and _checksum(self._bytes(0, cursor.first[0])) == cursor.first

    def continues(self, cursor: Cursor) -> bool:
        """Whether it still holds what the cursor last read, at the same place."""
        if not cursor.offset:
            return True
        if self._is_document():
            marks = (mark for at, (_, mark) in enumerate(self._document_records(), 1) if at == cursor.offset)
            return next(marks, None) == cursor.last
        size = cursor.last[0]
        if size > cursor.offset or not self.starts_as(cursor):
            return False
        return _checksum(self._bytes(cursor.offset - size, size)) == cursor.last

    def records(self, cursor: Cursor, *, idle: bool) -> Iterator[FileRecord]:
        """Moves the cursor past each record before it gives it. `idle` says that nothing is writing to it."""
        if self._is_document():
            return self._from_document(cursor, idle)
        return self._from_csv(cursor, idle) if _CSV.search(self._path.name) else self._from_lines(cursor)

    def _document_records(self) -> Iterator[tuple[FileRecord, Checksum]]:
        try:
            for record in read_table(self._path, encoding=self._encoding):
                found = FileRecord(f"{self._path.name}, {record.place}", record.values)
                yield found, _checksum(json.dumps(record.values).encode())
        except InputError as error:
            yield FileRecord(self._path.name, None, str(error)), (0, 0)

    def _from_document(self, cursor: Cursor, idle: bool) -> Iterator[FileRecord]:
        for at, (found, mark) in enumerate(self._document_records(), 1):
            if found.problem and not idle:
                self.ends_half_written = True
            elif found.problem:
                yield found
            elif at > cursor.offset:
                cursor.offset, cursor.last = at, mark
                yield found

    def _advance(self, cursor: Cursor, content: bytes) -> str:
        """Returns the place of the record that the cursor has passed."""
        if not cursor.offset:
            cursor.first = _checksum(content[:_HEAD_BYTES])
        place = f"{self._path.name}, line {cursor.line + 1}"
        cursor.offset, cursor.last = self._file.tell(), _checksum(content[-_HEAD_BYTES:])
        cursor.line += content.count(b"\n")
        return place

    def _from_lines(self, cursor: Cursor) -> Iterator[FileRecord]:
        self._file.seek(cursor.offset)
        while line := self._file.readline(MAX_ROW_CHARS):
            values, problem = self._object(line)
            piece = line
            while len(piece) == MAX_ROW_CHARS and not piece.endswith(b"\n"):
                piece = self._file.readline(MAX_ROW_CHARS)
                line = line[:_HEAD_BYTES] + line[-_HEAD_BYTES:] + piece
                problem = f"it is over the limit of {MAX_ROW_CHARS:,} bytes."
            # A whole object needs no line break after it, since no more can belong to it.
            if problem and not piece.endswith(b"\n"):
                self.ends_half_written = True
                return
            place = self._advance(cursor, line)
            if problem:
                yield FileRecord(place, None, problem, line)
            elif values:
                yield FileRecord(place, values)

    def _object(self, line: bytes) -> tuple[dict[str, Any] | None, str]:
        try:
            # A file that was emptied under its writer starts with zeros.
            text = line.decode(self._encoding).strip().lstrip(f"{_BOM}\0")
            values = json_of(text) if text else {}
        except UnicodeError:
            return None, f"it is not {self._encoding} text."
        except (ValueError, RecursionError):
            return None, "it is not valid JSON."
        return (values, "") if isinstance(values, dict) else (None, "it is not a JSON object.")

    def _from_csv(self, cursor: Cursor, idle: bool) -> Iterator[FileRecord]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))
        self._file.seek(0)
        start = self._file.readline(MAX_ROW_CHARS)
        if not start.endswith(b"\n"):
            self.ends_half_written = bool(start)
            return
        titles = start.decode(self._encoding, "replace").removeprefix(_BOM)
        separator = max(",;\t|", key=titles.count)
        header = [title.strip() for title in next(csv.reader([titles], delimiter=separator), [])]
        if not cursor.offset:
            self._advance(cursor, start)
        self._file.seek(cursor.offset)
        held: list[bytes] = []

        def lines() -> Iterator[str]:
            while (line := self._file.readline(MAX_ROW_CHARS)).endswith(b"\n") or (line and idle):
                held.append(line)
                yield line.decode(self._encoding, "replace")
            self.ends_half_written = bool(line or held)

        rows = csv.reader(lines(), delimiter=separator)
        while True:
            try:
                cells = next(rows, None)
            except csv.Error:
                cells = ["unreadable"] * (len(header) + 1)
            if cells is None or self.ends_half_written:
                return
            if len(cells) < len(header) and not held[-1].endswith(b"\n"):
                self.ends_half_written = True
                return
            place = self._advance(cursor, b"".join(held))
            held.clear()
            if cells == header or not "".join(cells).strip():
                continue
            if len(cells) == len(header):
                yield FileRecord(place, dict(zip(header, cells, strict=True)))
            else:
                yield FileRecord(place, None, f"it does not have the header's {len(header)} cells.")
