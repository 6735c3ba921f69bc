"""A chat, and where two versions of it differ, for a terminal."""

from collections.abc import Iterator
from itertools import islice

from rich.console import RenderableType
from rich.padding import Padding

from judge.common.text import one_line
from judge.core.result import Result
from judge.reports.comparison import KINDS, MAX_WITH_TURNS, Comparison
from judge.reports.report import Report
from judge.views.terminal.widgets import heading, plain, table
from judge.views.wording import card
from judge.views.wording import chat as words

MAX_CHATS = 3
TURNS_BEFORE = 2
_STYLES = {"user": "cyan", "agent": "", "error": "red"}


def chat_view(result: Result, *, brief: bool = False) -> Iterator[RenderableType]:
    """`brief` keeps the first failing turn and the two before it, or else the last three, in short lines."""
    turns = words.chat_of(result)
    if not turns:
        return
    if brief:
        last = min(result.failed_turns, default=turns[-1].number)
        turns = [turn for turn in turns if max(last - TURNS_BEFORE, 1) <= turn.number <= last]
    rows = [
        (
            plain(line.turn, "bold red" if line.failed else "dim"),
            plain(line.who, "dim"),
            plain(one_line(line.text, 160) if brief else line.text, _STYLES.get(line.who, "dim")),
        )
        for line in words.lines(turns, result.failed_turns)
    ]
    yield table("", "", "", rows=rows)
    if ending := words.ending_text(result.run):
        yield plain(ending, "dim")


def failed_chats_view(report: Report) -> Iterator[RenderableType]:
    """The worst run of the first few scenarios that did not pass."""
    names = [it.name for it in report.summary.scenarios if it.status != "passed"][: card.MAX_EXPLAINED]
    results = filter(None, map(report.saved.worst_of_each(set(names)), names)) if names else ()
    for result in islice((it for it in results if it.run.turns), MAX_CHATS):
        yield heading(f"{one_line(result.name, 60)}: the conversation")
        yield from (Padding.indent(part, 2) for part in chat_view(result, brief=True))


def turn_differences_view(comparison: Comparison) -> Iterator[RenderableType]:
    parted = (it for kind in KINDS for it in getattr(comparison, kind)[:MAX_WITH_TURNS] if it.partings)
    for change in islice(parted, card.MAX_EXPLAINED):
        yield heading(one_line(change.name, 60))
        yield from (plain(f"  {line}") for line in words.difference_lines(change.partings))
