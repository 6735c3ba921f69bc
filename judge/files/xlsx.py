"""Excel workbooks, in and out."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import IO, Any

from judge.core.errors import InputError
from judge.core.evidence import as_text
from judge.files.cells import plain
from judge.files.formats import Rows
from judge.files.grid import under_header

MAX_CELL_CHARS = 32_767
MAX_ROWS = 1_048_576

# The format spells a character that XML cannot hold as `_x000D_`, and so must escape that spelling too.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")


def read_xlsx(file: IO[bytes], name: str, notes: list[str]) -> Rows:
    return under_header(_grid(file, name, notes), name, notes, is_text=False)


def _grid(file: IO[bytes], name: str, notes: list[str]) -> Rows:
    # openpyxl gives a formula or its saved value, never both. The second pass starts only if one is met.
    saved = enumerate(_first_sheet(file, name, [], data_only=True), 1)
    for count, cells in enumerate(_first_sheet(file, name, notes, data_only=False), 1):
        if any(cell.data_type == "f" for cell in cells):
            results = next(row for at, row in saved if at == count)
            cells = [
                cell if result.value is None and result.data_type != "str" else result
                for cell, result in zip(cells, results, strict=True)
            ]
        yield f"row {count}", [_value(cell.value) for cell in cells]


def _first_sheet(file: IO[bytes], name: str, notes: list[str], *, data_only: bool) -> Iterator[Any]:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = load_workbook(file, read_only=True, data_only=data_only)
        sheets: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs state a wrong size
            if any(value is not None for row in sheet.iter_rows(values_only=True) for value in row):
                if len(sheets) > 1:
                    notes.append(f"{name} has {len(sheets)} sheets; only {sheet.title!r} was read.")
                yield from sheet.iter_rows()
                return
    except Exception as error:  # a damaged workbook fails in the zip, XML or any other layer
        raise InputError(f"Cannot read {name} as a workbook ({error}). Save it again as .xlsx.") from None


def _value(value: Any) -> Any:
    return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value) if isinstance(value, str) else plain(value)


def write_xlsx(file: IO[bytes], columns: list[str], rows: Iterable[dict[str, Any]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("rows")

    def kept(value: Any, count: int) -> Any:
        if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15):
            return value  # Excel would round a longer whole number, so that goes as text
        text = _UNSAFE.sub(lambda found: f"_x{ord(found[0]):04X}_", as_text(value))
        if len(text) > MAX_CELL_CHARS:
            raise _too_big(f"Row {count} has a cell over Excel's limit of {MAX_CELL_CHARS:,} characters.")
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # or `=1+1` would be a formula and `#N/A` an error
        return cell

    with closing(sheet):
        for count, row in enumerate(chain([columns], (map(row.get, columns) for row in rows)), 1):
            if count > MAX_ROWS:
                raise _too_big(f"Excel holds at most {MAX_ROWS:,} rows.")
            sheet.append([kept(value, count) for value in row])
    book.save(file)


def _too_big(problem: str) -> InputError:
    return InputError(f"{problem} Write .csv, .jsonl or .parquet instead.")
