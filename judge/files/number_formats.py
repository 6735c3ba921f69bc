"""The text that a sheet shows for a number, a date or a boolean."""

import re
from datetime import date, time, timedelta
from functools import lru_cache
from typing import Any

from judge.common.formatted import FormattedCell

# Excel shows these as the reader's computer is set up, so they get a form that means the same everywhere.
_BY_REGION = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
# openpyxl's table has the accounting format without the semicolons between its parts.
_ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'
_LITERAL_OR_DOT = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|(\.)(?!0)')


def shown(value: Any, number_format: str) -> Any:
    """A number with no format stays a number, at the 15 digits that Excel keeps."""
    from openpyxl.utils.datetime import to_excel

    if isinstance(value, bool):
        return FormattedCell.of(str(value).upper(), value, "General")
    if number_format == _ACCOUNTING.replace(";", ""):
        number_format = _ACCOUNTING
    unformatted = number_format.casefold() in ("general", "@", "")
    if isinstance(value, date | time | timedelta):
        if unformatted:
            return str(value)
        code = _date_code(number_format)
        days = to_excel(value)  # type: ignore[no-untyped-call, unused-ignore]
        return FormattedCell.of(_formatted(days, code) or str(value), days, number_format)
    if isinstance(value, float):
        value = float(f"{value:.15g}")
        value = int(value) if value.is_integer() and abs(value) < 10**15 else value
    if unformatted:
        return value
    return FormattedCell.of(_formatted(value, number_format) or str(value), value, number_format)


@lru_cache(maxsize=256)
def _date_code(number_format: str) -> str:
    """The format with its dots escaped, since xlfmt would drop those of `dd.mm.yyyy`."""
    code = _BY_REGION.get(number_format, number_format)
    return _LITERAL_OR_DOT.sub(lambda found: r"\." if found[1] else found[0], code)


def _formatted(value: float, code: str) -> str:
    """Empty where the format hides the value, or cannot show it."""
    from xlfmt import format_value

    try:
        text = str(format_value(value, code)).strip()
    except (ArithmeticError, ValueError):
        return ""
    return text if text.strip("#") else ""
