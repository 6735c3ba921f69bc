"""The file formats, their limits, and the lines of the text ones."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from judge.common.errors import InputError

MAX_ROW_CHARS = 20_000_000
MAX_DOCUMENT_CHARS = 200_000_000
MAX_COLUMNS = 16_384
TOO_LONG = f"it is over the limit of {MAX_ROW_CHARS:,} characters for a row."

Rows = Iterator[tuple[str, Any]]
"""What each format's reader yields: a location such as "line 3", and the row there."""


@dataclass
class ReadState:
    """The options for a format's reader, and the notes and facts that it reports back."""

    sheet: str | None = None
    output_mapped: bool = False
    notes: list[str] = field(default_factory=list)
    is_grid: bool = False
    """CSV, TSV or a workbook, where a row may hold totals."""
    other_sheets: str = ""
    """A sentence that names them, if a workbook has any and none was asked for."""


def format_of(path: Path) -> str:
    """The suffix that names the format, under any `.gz`."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix[1:]
    return {"ndjson": "jsonl", "yml": "yaml", "tab": "tsv"}.get(suffix, suffix)


def lines(text: TextIO, name: str, limit: int = MAX_ROW_CHARS) -> Iterator[str]:
    """Lines with their ends, and without a byte-order mark. An overlong one is an error."""
    count = 0
    try:
        while line := text.readline(limit + 1):
            count += 1
            if len(line) > limit:
                raise InputError(f"{name}, line {count}: it is over the limit of {limit:,} characters.")
            if count == 1 and "\0" in line[:4]:
                raise UnicodeError  # UTF-16 without a mark is also valid UTF-8
            yield line.removeprefix("\ufeff") if count == 1 else line
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            count += error.object[: error.start].count(b"\n") + 1
        raise InputError(
            f"{name}, line {count or 1}: this is not {text.encoding} text. Save the file as UTF-8, "
            "or name its encoding with --encoding (such as cp1252 or utf-16)."
        ) from None
