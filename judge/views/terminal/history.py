"""A job's history for a terminal."""

from collections.abc import Iterator

from rich.console import Group
from rich.text import Text

from judge.reports.history import History
from judge.views.terminal.tables import sections
from judge.views.terminal.widgets import heading, warnings
from judge.views.wording import history as words

_LINES = 6
_MAX_POINTS = 40


def history_view(found: History) -> Group:
    return Group(
        heading(words.finding(found)),
        *_chart(found),
        *sections(words.table(found)),
        Text(),
        *warnings([*words.remarks(found), *found.notes]),
    )


def _chart(found: History) -> Iterator[Text]:
    """A mark for each report, oldest on the left, with its interval as a line."""
    points = [it for it in found.reports if it.pass_rate.value is not None][-_MAX_POINTS:]
    if len(points) < 2:
        return
    rates = [it.pass_rate for it in points]
    bottom = min(min(it.low if it.low is not None else it.value or 0 for it in rates) // 0.1 * 0.1, 0.9)
    step = (1 - bottom) / (_LINES - 1)
    yield Text()
    for line in reversed(range(_LINES)):
        marks = []
        for rate in rates:
            ends = (rate.value if end is None else end for end in (rate.low, rate.value, rate.high))
            low, value, high = (round(((end or 0) - bottom) / step) for end in ends)
            marks.append("o" if line == value else "|" if low <= line <= high else " ")
        yield Text.assemble((f"  {bottom + line * step:4.0%}  ", "dim"), (" ".join(marks), "cyan"))
    if any(it.changes for it in points):
        marks = ["^" if it.changes else " " for it in points]
        yield Text(f"        {' '.join(marks)}  ^ {words.CHANGED}", "yellow")
