"""Rows from a file, stdin or memory, one at a time and with their values untouched."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, Union

from judge.common.errors import InputError
from judge.common.shipped import shipped
from judge.common.text import as_text
from judge.files import objects
from judge.files.catalogue import KnownDataset, catalogue
from judge.files.formats import MAX_DOCUMENT_CHARS, ReadState, Rows, format_of, lines
from judge.files.grid import delimited, under_header
from judge.files.parquet import read_parquet
from judge.files.promptfoo_config import is_config
from judge.files.promptfoo_files import with_files
from judge.files.results.detect import archive_rows
from judge.files.xlsx import xlsx_cells
from judge.loading.handwritten import MAX_FILE_BYTES, parse_yaml

if TYPE_CHECKING:
    from pandas import DataFrame

Source: TypeAlias = Union[str, os.PathLike[str], "DataFrame", Iterable[Mapping[str, Any]]]
"""A path, `-` for stdin, a dataset's name, a DataFrame, a Hugging Face dataset, or dicts."""


class Record(NamedTuple):
    """One row. `position` counts from 0, and `place` is where the user's editor shows it."""

    position: int
    place: str
    values: dict[str, Any]


class Table:
    """Rows that can be read once. `notes` is complete when they have been."""

    def __init__(
        self, name: str, path: Path | None, notes: list[str], rows: Rows, reading: ReadState | None = None
    ) -> None:
        self.name, self.path, self.notes = name, path, notes
        self.reading = reading
        """For a file or stdin, which is not opened until the first row is asked for."""
        self._rows = rows

    def __iter__(self) -> Iterator[Record]:
        position = 0
        for place, values in self._rows:
            if not isinstance(values, dict):
                raise InputError(
                    f"{self.name}, {place}: a row must be an object such as "
                    f'{{"input": "...", "output": "..."}}, not {as_text(values)[:40]!r}.'
                )
            if values:
                yield Record(position, place, values)
                position += 1
        if not position:
            raise InputError(f"There are no rows in {self.name}. Add at least one answer to grade.")


def read_table(source: Source, *, encoding: str = "utf-8") -> Table:
    reading = ReadState()
    if not isinstance(source, str | os.PathLike):
        name = "the DataFrame" if hasattr(source, "columns") else "the data"
        return Table(name, None, [], objects.in_memory(source, name))
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"--encoding {encoding!r} is not known. Try utf-8, cp1252 or utf-16.") from None
    name = os.fspath(source)
    if name == "-":
        return Table("stdin", None, reading.notes, _file_rows(None, "stdin", reading, encoding), reading)
    path = _locate(name)
    if isinstance(path, KnownDataset):
        return Table(path.name, None, [f"Data: {path.credit} ({path.licence})."], path.read())
    return Table(name, path, reading.notes, _file_rows(path, name, reading, encoding), reading)


def _locate(name: str) -> Path | KnownDataset:
    """The file of that name, or else the dataset."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib raises for an unknown user)
    is_folder = os.path.isdir(path)  # noqa: PTH112 (pathlib raises for a name that is too long)
    if os.path.exists(path) and not is_folder:  # noqa: PTH110
        return path
    datasets: dict[str, Path | KnownDataset] = {**shipped("datasets", ".jsonl"), **catalogue()}
    if name.lower() in datasets:
        return datasets[name.lower()]
    if is_folder:
        raise InputError(f"{name!r} is a folder. Name a file in it.")
    beside = (
        [str(path.with_name(file.name)) for file in Path(path.parent).glob("*.*")] if len(name) < 256 else []
    )
    nearest = get_close_matches(name, [*datasets, *beside], n=1, cutoff=0.75)
    fix = f"Did you mean {nearest[0]!r}?" if nearest else "Check the path, or see `judge datasets`."
    raise InputError(f"There is no file or dataset named {name[:300]!r}. {fix}")


def no_sheets(name: str) -> InputError:
    return InputError(f"--sheet is for an .xlsx workbook, which {name} is not. Leave it out.")


def _file_rows(path: Path | None, name: str, reading: ReadState, encoding: str) -> Rows:
    try:
        with ExitStack() as stack:
            file: Any = stack.enter_context(path.open("rb")) if path else sys.stdin.buffer
            if not hasattr(file, "peek"):
                file = io.BufferedReader(file)
                stack.callback(file.detach)
            if packed := file.peek(2).startswith(b"\x1f\x8b"):
                file = stack.enter_context(gzip.open(file))
            head = file.peek(512)[:512]
            if reading.sheet is not None and not head.startswith(b"PK\x03\x04"):
                raise no_sheets(name)
            if head.startswith((b"PK\x03\x04", b"PAR1\x15")):
                file = file if file.seekable() and not packed else io.BytesIO(file.read())
                if not head.startswith(b"PK"):
                    yield from objects.checked(read_parquet(file, name), name, "row")
                elif results := archive_rows(file, name, reading):
                    yield from objects.checked(results, name, "result")
                elif path and format_of(path) == "eval":
                    raise InputError(f"{name} is damaged, or is not an inspect_ai log.")
                else:
                    reading.is_grid = True
                    yield from under_header(
                        xlsx_cells(file, name, reading), name, reading.notes, is_text=False
                    )
                return
            kind = format_of(path) if path else ""
            if kind in ("xlsx", "parquet") or head.startswith(b"\xd0\xcf\x11\xe0"):
                raise InputError(f"{name} is damaged, locked or in an old format. Save it as .xlsx or .csv.")
            text = io.TextIOWrapper(file, encoding, newline="")
            stack.callback(text.detach)  # so that stdin stays open
            start = head.decode(encoding, "ignore")
            yield from _text_rows(text, kind, start.lstrip("\ufeff \t\r\n"), name, reading)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from None


def _text_rows(text: io.TextIOWrapper, kind: str, start: str, name: str, reading: ReadState) -> Rows:
    if kind == "yaml":
        data = parse_yaml(objects.whole_text(lines(text, name), name, MAX_FILE_BYTES), name)
        # Only YAML, which people write, may name other files. JSON may be a log that anyone added to.
        if is_config(data):
            data = with_files(data, Path(name).expanduser().parent)
        return objects.document(data, name, reading)
    if kind in ("csv", "tsv") or not (kind in ("json", "jsonl") or start.startswith(("{", "["))):
        reading.is_grid = True
        return delimited(lines(text, name), name, reading.notes, "\t" if kind == "tsv" else ",")
    if kind == "json" or re.match(r"\[|\{[ \t]*[\r\n]", start):
        content = objects.whole_text(lines(text, name, MAX_DOCUMENT_CHARS), name)
        return objects.json_document(content, name, reading)
    return objects.json_lines(lines(text, name), name, reading)
