"""A ranking for a terminal."""

from collections.abc import Mapping

from rich.console import Group
from rich.text import Text

from judge.common.text import one_line
from judge.ranking.report import Ranking
from judge.reports.report import Report
from judge.views.terminal.tables import gate_line, sections
from judge.views.terminal.widgets import heading, plain, warnings
from judge.views.wording import ranking as words
from judge.views.wording.breakdown import slices_table
from judge.views.wording.common import cost_text


def ranking_view(found: Ranking) -> Group:
    return Group(
        heading(words.finding(found)),
        plain(words.basis(found)),
        *sections(*words.tables(found)),
        Text(),
        *map(plain, words.remarks(found)),
        *warnings(found.notes),
        *([] if found.cost_usd == 0 else [plain(cost_text(found.cost_usd, of="Judging cost"))]),
    )


def candidates_view(found: Ranking, reports: Mapping[str, Report]) -> Group:
    """The ranking, each candidate's breakdowns, and the first one's gate."""
    slices = [
        table._replace(title=f"{one_line(name, 60)}: {table.title}")
        for name, report in reports.items()
        for table in map(slices_table, report.summary.by.values())
    ]
    name, first = next(iter(reports.items()))
    whose = f"{one_line(name, 60)}, the first candidate. Gate"
    gate = gate_line(first.gate, first.summary.gate_reason, whose)
    return Group(ranking_view(found), *sections(*slices), gate)
