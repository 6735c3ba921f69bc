"""A pairwise report for a terminal."""

from rich.console import Group

from judge.common.text import plural
from judge.pairs.report import PairwiseReport
from judge.views.terminal.tables import explanation_lines, sections
from judge.views.terminal.widgets import heading, plain
from judge.views.wording import pairwise as words
from judge.views.wording.common import cost_text


def pairwise_view(report: PairwiseReport) -> Group:
    counts = ", ".join(f"{outcome} {count:,}" for outcome, count in words.outcomes(report).items())
    return Group(
        heading(report.finding),
        plain(f"{plural(report.rows, 'pair')}: {counts}"),
        *explanation_lines(words.explain(report)),
        *sections(words.measures_table(report)),
        *map(plain, ["", *report.notes, cost_text(report.cost_usd, report.spent_usd)]),
    )
