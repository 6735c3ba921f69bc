"""Excel workbooks, in and out."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import IO, Any
from xml.parsers import expat

from judge.common.errors import InputError, suggest
from judge.common.formatted import FormattedCell
from judge.common.text import as_text
from judge.files.cells import blank, json_value
from judge.files.formats import ReadState, Rows
from judge.files.number_formats import shown

MAX_CELL_CHARS = 32_767
MAX_ROWS = 1_048_576

# The format spells a character that XML cannot hold as `_x000D_`, and so must escape that spelling too.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
_INSTEAD = "Write .csv, .jsonl or .parquet instead."


def xlsx_cells(file: IO[bytes], name: str, reading: ReadState) -> Rows:
    try:
        if (sheet := _chosen(_sheets(file, data_only=False), name, reading)) is not None:
            for count, row in enumerate(_unmerged(_values(file, sheet), _merged(sheet)), 1):
                yield f"row {count}", row
    except InputError:
        raise
    except Exception as error:  # a damaged workbook fails in the zip, XML or any other layer
        raise InputError(f"Cannot read {name} as a workbook ({error}). Save it again as .xlsx.") from None


def _sheets(file: IO[bytes], *, data_only: bool) -> dict[str, Any]:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # about parts that are not read
        sheets: list[Any] = load_workbook(file, read_only=True, data_only=data_only).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state a wrong size
    return {sheet.title: sheet for sheet in sheets}


def _chosen(sheets: dict[str, Any], name: str, reading: ReadState) -> Any:
    """The sheet that was asked for, or else the first visible one with data."""
    if reading.sheet is not None:
        for title, sheet in sheets.items():
            if title.strip().casefold() == reading.sheet.strip().casefold():
                return sheet
        raise InputError(f"--sheet: {name} has no sheet {reading.sheet!r}. {suggest(reading.sheet, sheets)}")
    visible = [sheet for sheet in sheets.values() if sheet.sheet_state == "visible"]
    for sheet in visible:
        if any(value is not None for row in sheet.iter_rows(values_only=True) for value in row):
            if others := ", ".join(repr(other.title) for other in visible if other is not sheet):
                reading.other_sheets = (
                    f"In {name}, only {sheet.title!r} was read. The other sheets are {others}: "
                    "pick one with --sheet NAME."
                )
                reading.notes.append(reading.other_sheets)
            return sheet
    return None


def _values(file: IO[bytes], sheet: Any) -> Iterator[list[Any]]:
    def saved_rows() -> Iterator[tuple[int, Any]]:
        yield from enumerate(_sheets(file, data_only=True)[sheet.title].iter_rows())

    # openpyxl gives a formula or its saved value, never both. The second pass starts only if one is met.
    saved = saved_rows()
    for count, cells in enumerate(sheet.iter_rows()):
        if any(cell.data_type == "f" for cell in cells):
            results = next(row for at, row in saved if at == count)
            cells = [
                cell if result.value is None and result.data_type != "str" else result
                for cell, result in zip(cells, results, strict=True)
            ]
        yield [_value(cell) for cell in cells]


def _value(cell: Any) -> Any:
    if isinstance(cell.value, str):
        return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), cell.value)
    if cell.value is None or cell.data_type == "f":
        return json_value(getattr(cell.value, "text", None))  # an array formula that has no saved value
    return shown(cell.value, cell.number_format or "")


def _merged(sheet: Any) -> dict[int, dict[int, int]]:
    """By first row and column, the last row of each merged range. All count from 0."""
    from openpyxl.utils import range_boundaries

    ranges: dict[int, dict[int, int]] = {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith("mergeCell"):
            left, top, _, bottom = range_boundaries(attributes["ref"])
            if left and top and bottom:
                ranges.setdefault(top - 1, {})[left - 1] = bottom - 1

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with sheet._get_source() as xml:  # openpyxl lists the ranges only when it holds the whole sheet in memory
        parser.ParseFile(xml)
    return ranges


def _unmerged(rows: Iterable[list[Any]], ranges: dict[int, dict[int, int]]) -> Iterator[list[Any]]:
    """Copies a merged cell down its rows. Copying it across would make a merged title look like a header."""
    reaching: dict[int, int] = {}
    above: list[Any] = []
    for at, row in enumerate(rows):
        reaching = {column: last for column, last in reaching.items() if last >= at and column < len(above)}
        taller = all(map(blank, row)) and all(blank(it) or n in reaching for n, it in enumerate(above))
        for column in reaching:
            row += [None] * (column + 1 - len(row))
            row[column] = above[column]
        reaching |= ranges.get(at, {})
        above = list(row)
        yield [] if taller else row  # a row whose every cell is merged downwards is still one row


def check_xlsx(columns: list[str], rows: Iterable[tuple[str, dict[str, Any]]], name: str) -> None:
    """Raises what `write_xlsx` would for these rows, each of which comes after its place."""
    for count, (place, row) in enumerate(chain([("header", dict(zip(columns, columns, strict=True)))], rows)):
        _check_row_count(count + 1)
        for column, value in row.items():
            _text(value, f"{name}, {place}, column {column[:60]!r}")


def write_xlsx(file: IO[bytes], columns: list[str], rows: Iterable[dict[str, Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("rows")

    def kept(value: Any, count: int) -> Any:
        if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):
            return value  # Excel would round a longer whole number, so that goes as text
        if isinstance(value, FormattedCell):
            cell = WriteOnlyCell(sheet, value.value)
            cell.number_format = value.number_format
        else:
            cell = WriteOnlyCell(sheet, _text(value, f"Row {count}"))
            cell.data_type = "s"  # or `=1+1` would be a formula and `#N/A` an error
        return cell

    with closing(sheet):
        for count, row in enumerate(chain([columns], (map(row.get, columns) for row in rows)), 1):
            _check_row_count(count)
            sheet.append([kept(value, count) for value in row])
    book.save(file)


def _text(value: Any, place: str) -> str:
    text = _UNSAFE.sub(lambda found: f"_x{ord(found[0]):04X}_", as_text(value))
    if len(text.encode("utf-16-le")) > 2 * MAX_CELL_CHARS:  # Excel counts an emoji as two
        raise InputError(
            f"{place} has a cell over Excel's limit of {MAX_CELL_CHARS:,} characters. {_INSTEAD}"
        )
    return text


def _check_row_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"Excel holds at most {MAX_ROWS:,} rows. {_INSTEAD}")
