"""Rows under a header: CSV and TSV, and the part that spreadsheets share with them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any

from judge.common.errors import InputError
from judge.common.text import plural
from judge.files.cells import blank, unescape_formula
from judge.files.fields import OUR_PREFIX, RANDOM_COLUMN, field_of
from judge.files.formats import MAX_ROW_CHARS, TOO_LONG, Rows

_HEAD_ROWS = 30
_QUOTING = "Put text that holds a separator, a quote or a line break in double quotes, and double its own."


def delimited(lines: Iterator[str], name: str, notes: list[str], usual: str) -> Rows:
    """The rows of a CSV or TSV file, whichever separator it really has."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))
    head: list[str] = []
    size = 0
    for line in lines:
        head.append(line)
        if (size := size + len(line)) > MAX_ROW_CHARS or (len(head) >= _HEAD_ROWS and line.strip()):
            break
    skipped = 0
    if head and (stated := re.fullmatch(r'"?sep=([^"\r\n])"?[,;\s]*', head[0], re.IGNORECASE)):
        separator, skipped = stated[1], 1
    else:
        separator = max(usual + ",;\t|", key=lambda candidate: _fit(head, candidate))
    sample = _sample(head[skipped:], separator)
    header = sample[_header_index(sample)] if sample else []
    padded = len(header) > 1 and all(title.startswith(" ") for title in header[1:] if title)
    cells = _split(chain(head[skipped:], lines), name, separator, padded, skipped)
    return under_header(cells, name, notes, is_text=True)


def _sample(head: list[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # it is reported when the rows are read
        rows.extend(filter(_filled, csv.reader(head, delimiter=separator)))
    return rows


def _fit(head: list[str], separator: str) -> tuple[float, ...]:
    """How well a separator turns the first lines into a header with rows of its width."""
    if not (rows := _sample(head, separator)):
        return ()
    at = _header_index(rows)
    header, width = rows[at], _filled(rows[at])
    alike = sum(len(row) == len(header) for row in rows) / len(rows)
    return _known(header), width > 1, alike if width > 1 else 0, -at, width


def _split(lines: Iterable[str], name: str, separator: str, padded: bool, skipped: int) -> Rows:
    size, row, line = 0, 1, 1 + skipped
    held: list[str] = []  # the lines of the row that is being read

    def place() -> str:
        return f"row {row}" if row == line else f"row {row} (line {line})"

    def bounded() -> Iterator[str]:
        nonlocal size
        for text in lines:
            if (size := size + len(text)) > MAX_ROW_CHARS:
                raise InputError(f"{name}, {place()}: {TOO_LONG} Look for a quote that is never closed.")
            held.append(text)
            yield text

    source = bounded()
    reader = partial(csv.reader, delimiter=separator, skipinitialspace=padded)
    strict = reader(source, strict=True)
    while True:
        try:
            cells = next(strict, None)
        except csv.Error:
            # Spaces after a closing quote are harmless. Anything else there means that cells have shifted.
            cells = next(reader(chain(list(held), source)))
            if not _spaced_row(separator, padded).fullmatch("".join(held)):
                raise InputError(
                    f"{name}, {place()}: a quote is not closed where its cell ends. {_QUOTING}"
                ) from None
        if cells is None:
            return
        yield place(), cells
        size, row, line = 0, row + 1, line + len(held)
        held.clear()


def _spaced_row(separator: str, padded: bool) -> re.Pattern[str]:
    mark, lead = re.escape(separator), " *+" if padded else ""
    field = rf'{lead}(?:"(?:[^"]++|"")*+"[^\S{mark}\r\n]*+|(?!")[^{mark}\r\n]*+)'
    return re.compile(rf"{field}(?:{mark}{field})*+[\r\n]*")


def _filled(row: Sequence[Any]) -> int:
    return sum(not blank(value) for value in row)


def _extent(row: Sequence[Any]) -> int:
    return max((at for at, value in enumerate(row, 1) if not blank(value)), default=0)


def _known(row: Sequence[Any]) -> int:
    return len({field_of(value) for value in row if isinstance(value, str) and len(value) < 60} - {None})


def _header_index(rows: Sequence[Sequence[Any]]) -> int:
    """The first row that names fields or is as wide as the data. Rows above it are a title."""
    if named := next((row for row in rows if _known(row) > 1), None):
        return next(at for at, row in enumerate(rows) if _known(row) and _filled(row) >= _filled(named))
    widths = Counter(map(_extent, rows))
    usual = max(widths, key=lambda width: (widths[width], width))
    return next(at for at, row in enumerate(rows) if _known(row) or _extent(row) >= usual)


def under_header(grid: Rows, name: str, notes: list[str], *, is_text: bool) -> Rows:
    """Turns lists of cells into dicts. A wrong number of cells is an error in CSV, but not in a workbook."""
    # In a file of one column, a lone `""` is an empty answer and not an empty row.
    grid = (entry for entry in grid if entry[1] == [""] or not all(map(blank, entry[1])))
    head = list(islice(grid, _HEAD_ROWS))
    if not (sample := [entry for entry in head if _filled(entry[1])]):
        return
    header_place, header = found = sample[_header_index([row for _, row in sample])]
    if found is not sample[0]:
        notes.append(f"The header is {header_place} of {name}; the rows above it were skipped.")
    titles = ["" if blank(title) else str(title) for title in header]
    is_ours = is_text and any(title.startswith(OUR_PREFIX) or title == RANDOM_COLUMN for title in titles)
    columns = _columns(
        [unescape_formula(title) for title in titles] if is_ours else titles, f"{name}, {header_place}"
    )
    named = _extent(titles)
    whole = all(titles[1:])
    first: tuple[str, list[Any]] | None = None
    for place, row in chain(head[head.index(found) + 1 :], grid):
        if (row == [""] and len(header) > 1) or (row == header and _known(header) > 1):
            continue  # files joined end to end repeat their header
        if not is_text:
            row += [None] * (len(header) - len(row))
            columns += [f"column {at + 1}" for at in range(len(columns), len(row))]
        elif len(row) != len((first := first or (place, row))[1]):
            raise _ragged(name, header, *((place, row) if len(row) != len(header) else first))
        elif len(row) != len(header) and (len(row) < named or _extent(row) > named):
            raise _ragged(name, header, place, row)
        values = dict(zip(columns, map(unescape_formula, row) if is_ours else row, strict=False))
        if not whole or len(row) > len(header):
            values = {key: value for key, value in values.items() if key in titles or not blank(value)}
        yield place, values


def _columns(titles: list[str], where: str) -> list[str]:
    """Unnamed columns are numbered, except the first, which is where pandas writes its index."""
    columns = [title or (f"column {at + 1}" if at else "") for at, title in enumerate(titles)]
    refuse_repeats(columns, where)
    return columns


def refuse_repeats(columns: Iterable[str], where: str) -> None:
    for column, count in Counter(column.strip() for column in columns).items():
        if count > 1:
            raise InputError(f"{where}: {count} columns are named {column!r}. Give each a name of its own.")


def _ragged(name: str, header: list[str], place: str, row: list[str]) -> InputError:
    fix = _QUOTING if len(row) > len(header) else "Add the missing cells, or remove the row."
    cells = plural(len(row), "cell")
    return InputError(f"{name}, {place}: it has {cells} and the header has {len(header)}. {fix}")
