"""A suite's report card, for a terminal."""

from collections.abc import Iterable, Iterator
from itertools import islice

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from judge.common.text import one_line, plural
from judge.reports.scenarios import ScenarioSummary
from judge.views.terminal.widgets import heading, plain, table
from judge.views.wording import card

_COLOURS = {"ok": "green", "?": "yellow", "UNSURE": "yellow"}
_COLOURS |= dict.fromkeys(("NO", "FAILED", "FORBIDDEN"), "red")


def card_view(scenarios: list[ScenarioSummary]) -> Group:
    shown = scenarios
    if sum(len(scenario.wordings) for scenario in shown) > card.MAX_LINES:
        shown = [scenario for scenario in shown if scenario.status != "passed"][: card.MAX_LINES // 2]
    rows = [[*row[:2], *map(_coloured, row[2:])] for row in card.rows(shown)]
    parts: list[RenderableType] = [Text(), table(*card.HEADERS, rows=rows)] if rows else []
    if hidden := len(scenarios) - len(shown):
        parts.append(plain(f"The card leaves out {plural(hidden, 'scenario')}, passed ones first.", "dim"))
    return Group(*parts)


def _coloured(cell: str) -> Text:
    return plain(cell, _COLOURS.get(cell.partition(" ")[0], ""))


def failures_view(failing: Iterable[tuple[str, list[str]]]) -> Iterator[RenderableType]:
    for title, failures in islice(failing, card.MAX_EXPLAINED):
        yield heading(title)
        yield Padding.indent(table("", "", rows=[("-", one_line(why, 400)) for why in failures]), 2)
