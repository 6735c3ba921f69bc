"""Rows of a sheet that sum up the others."""

import re
from collections.abc import Sequence
from typing import Literal

from judge.common.errors import InputError
from judge.files.cells import blank
from judge.files.layout import Layout
from judge.files.read import Record

Totals = Literal["skip", "keep"]

_HEADING = re.compile(
    r"((grand|sub|overall)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt(ergebnis)?|average|avg\.?|mean"
    r"|median|count|overall|mittelwert|moyenne|promedio|итого|合计|总计|合計|総計|平均)"
    r"( (rows|score|général|general))?\s*(:\s*\d*|\(\d+ \w+\))?",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[\W\d]*(\d ?[^\W\d]{1,3})?|=[A-Z]+\(.*\)|#DIV/0!")
_ANSWERS = ("output", "messages", "output_a", "output_b")


def heading(record: Record) -> str | None:
    """The column of a word such as `Total`, if it comes first in its row and only figures follow."""
    filled = ((column, value) for column, value in record.values.items() if not blank(value))
    column, first = next(filled, ("", None))
    if not isinstance(first, str) or len(first) > 40 or not _HEADING.fullmatch(first.strip()):
        return None
    texts = (value.strip() for _, value in filled if type(value) is str)  # a FormattedCell is a figure
    only_figures = all(len(it) < 80 and (_FIGURE.fullmatch(it) or _HEADING.fullmatch(it)) for it in texts)
    return column if only_figures else None


def totals_among(found: Sequence[Record], rows: int, layout: Layout, choice: Totals | None) -> list[Record]:
    """Of the rows that have a `heading`, those to leave out. One that may be a real row needs a `choice`."""
    answers = [layout.columns[field] for field in _ANSWERS if field in layout.columns]
    task, skipped = layout.columns.get("input", ""), []
    for index, record in enumerate(found if choice != "keep" else ()):
        column, values = heading(record) or "", record.values
        at_end = record.position + len(found) - index == rows
        if column in answers and not (at_end and sum(not blank(it) for it in values.values()) > 1):
            continue  # an answer that is one such word
        no_task = at_end if column == task else blank(values.get(task))
        if not choice and not (no_task and all(blank(values.get(answer)) for answer in answers)):
            raise InputError(
                f"{layout.name}, {record.place}: {values[column].strip()!r} may be a row of totals. "
                "Leave such rows out with --totals skip, or grade them with --totals keep."
            )
        skipped.append(record)
    return skipped
