"""A watch's report for a terminal."""

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from judge.views.terminal.tables import sections
from judge.views.terminal.widgets import COLOURS, heading, plain, table
from judge.views.wording import watch as words
from judge.views.wording.common import cost_text
from judge.watching.report import WatchReport

SHOWN_ALARMS = 3
"""Of each kind."""


def watch_view(report: WatchReport) -> Group:
    parts: list[RenderableType] = [heading(words.summary(report))]
    parts += [plain(line, "yellow") for line in words.not_counted(report)]
    parts += sections(words.versions(report))
    if alarms := words.some_alarms(report, SHOWN_ALARMS):
        rows = [(f"{it.row:,}", f"{it.time[:19]}Z", it.reason) for it in alarms]
        parts += [heading(words.alarms_title(report, len(alarms)))]
        parts += [Padding.indent(table("row", "time", "evidence", rows=rows, right=[0]), 2)]
    parts.append(Text())
    if report.judges:
        parts.append(plain(cost_text(report.cost_usd, report.spent_usd)))
    if report.store and (report.passed < report.rows or report.forbidden):
        parts.append(plain(f"To label the rows that did not pass: {words.command(report, 'review')}"))
    word, reason = words.verdict(report)
    return Group(*parts, plain(f"{word}: {reason}", f"bold {COLOURS[report.outcome]}"))
