"""Rows to a file or stdout, one at a time."""

import codecs
import csv
import gzip
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from judge.common.atomic import atomic
from judge.common.errors import FatalError, InputError
from judge.common.text import as_text
from judge.files.cells import escape_formula
from judge.files.formats import format_of
from judge.files.parquet import write_parquet
from judge.files.xlsx import check_xlsx, write_xlsx

Cells = dict[str, Any]

_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


def check_writable(out: str | os.PathLike[str], source_path: Path | None = None) -> None:
    """Raises what `write_table` would, before any work is paid for."""
    if os.fspath(out) != "-":
        _writer(Path(out))
        check_destination(out, source_path)


def check_bom(out: str | os.PathLike[str] | None, bom: bool) -> None:
    if bom and (out is None or format_of(Path(out)) not in ("csv", "tsv")):
        raise InputError("--bom is for CSV and TSV output. End --out in .csv or .tsv, or leave --bom out.")


def check_fits(
    out: str | os.PathLike[str], columns: list[str], rows: Iterable[tuple[str, Cells]], name: str
) -> None:
    """Raises if `out` is a workbook that cannot hold these rows, which are pairs of a place and cells."""
    if format_of(Path(out)) == "xlsx":
        check_xlsx(columns, rows, name)


def check_destination(out: str | os.PathLike[str], source_path: Path | None = None) -> None:
    """Raises if the file cannot be written, or is the input."""
    try:
        target = Path(os.path.realpath(Path(out).expanduser()))
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {out}: its folder does not exist. Create it first.")
        with suppress(FileNotFoundError):
            target.stat()  # from Python 3.14, `exists` hides a name that is too long
            if source_path and source_path.exists() and target.samefile(source_path):
                raise InputError(f"{out} is the input file, which is never overwritten. Choose another name.")
            if not target.is_file() or not os.access(target, os.W_OK):
                raise InputError(f"{out} is not a file that can be replaced. Choose another name.")
        TemporaryFile(dir=target.parent).close()
    except (OSError, RuntimeError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot write {out}: {reason}. Choose another place.") from None


def write_table(
    out: str | os.PathLike[str], columns: list[str], rows: Iterable[Cells], *, bom: bool = False
) -> None:
    """Writes in the format that the suffix names. `-` is stdout, as JSON Lines."""
    check_bom(out, bom)
    if os.fspath(out) == "-":
        return _to_stdout(columns, rows)
    write = _writer(Path(out))
    packed = os.fspath(out).lower().endswith(".gz")
    # With no name and no time in it, the same rows give the same bytes.
    with atomic(out) as raw, gzip.GzipFile("", "wb", 6, raw, mtime=0) if packed else nullcontext(raw) as file:
        if bom:
            file.write(codecs.BOM_UTF8)
        return write(file, columns, rows)


def _to_stdout(columns: list[str], rows: Iterable[Cells]) -> None:
    try:
        sys.stdout.flush()
        if hasattr(sys.stdout, "buffer"):
            _write_jsonl(sys.stdout.buffer, columns, rows)
        else:  # a notebook's stdout takes only text
            sys.stdout.writelines(f"{line.decode()}\n" for line in _objects(columns, rows))
        sys.stdout.flush()
    except BrokenPipeError:
        raise  # the reader has all it wants, as with `| head`
    except OSError as error:
        raise FatalError(f"Cannot write to stdout: {error.strerror}.") from error


def _objects(columns: list[str], rows: Iterable[Cells]) -> Iterator[bytes]:
    for row in rows:
        # A lone surrogate becomes `\ud83d`, which is also how JSON spells it.
        yield _encode({key: row[key] for key in columns if key in row}).encode(errors="backslashreplace")


def _write_jsonl(file: Any, columns: list[str], rows: Iterable[Cells]) -> None:
    file.writelines(line + b"\n" for line in _objects(columns, rows))


def _write_json(file: Any, columns: list[str], rows: Iterable[Cells]) -> None:
    file.write(b"[")
    file.writelines((b",\n" if at else b"\n") + line for at, line in enumerate(_objects(columns, rows)))
    file.write(b"\n]\n")


def _write_delimited(separator: str, file: Any, columns: list[str], rows: Iterable[Cells]) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(file, "backslashreplace"), delimiter=separator)
    writer.writerow(map(escape_formula, columns))
    writer.writerows(
        ["" if value is None else escape_formula(as_text(value)) for value in map(row.get, columns)]
        for row in rows
    )


_WRITERS: dict[str, Callable[[Any, list[str], Iterable[Cells]], None]] = {
    "csv": partial(_write_delimited, ","),
    "tsv": partial(_write_delimited, "\t"),
    "jsonl": _write_jsonl,
    "json": _write_json,
    "xlsx": write_xlsx,
    "parquet": write_parquet,
}


def _writer(path: Path) -> Callable[[Any, list[str], Iterable[Cells]], None]:
    kind = format_of(path)
    if kind not in _WRITERS or (kind in ("xlsx", "parquet") and path.suffix.lower() == ".gz"):
        raise InputError(
            f"Cannot tell a format from the name {path}. End it in .csv, .tsv, .jsonl or .json "
            "(with or without .gz), or in .xlsx or .parquet."
        )
    return _WRITERS[kind]
