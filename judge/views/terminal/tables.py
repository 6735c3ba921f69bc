"""Shows the tables of the wording package in a terminal."""

from collections.abc import Iterator, Mapping

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from judge.common.text import one_line
from judge.views.terminal.widgets import COLOURS, heading, labelled, plain, table
from judge.views.wording.common import Explanation, gate_text
from judge.views.wording.tables import BadgeCell, Cell, FigureCell, Section


def explanation_lines(sentences: Explanation) -> list[Text]:
    return [plain(f"{heading}: {sentence}") for heading, sentence in sentences.items() if sentence]


def gate_line(gate: str, reason: str | None, noun: str = "Gate") -> Text:
    return plain(gate_text(gate, reason, noun), f"bold {COLOURS[gate]}")


def sections(*tables: Section) -> Iterator[RenderableType]:
    for it in tables:
        if it.rows:
            counts = [at for at, cell in enumerate(it.rows[0]) if isinstance(cell, int)]
            yield heading(it.title)
            rows = [list(map(_cell, row)) for row in it.rows]
            yield Padding.indent(table(*it.headers, rows=rows, right=counts), 2)
            if it.note:
                yield Padding.indent(plain(it.note), 2)


def fields(texts: Mapping[str, str], limit: int, indent: int = 2) -> RenderableType:
    return Padding.indent(labelled((name, one_line(text, limit)) for name, text in texts.items()), indent)


def _cell(cell: Cell) -> object:
    if isinstance(cell, BadgeCell):
        return plain(cell.text, COLOURS.get(cell.state, "dim"))
    if not isinstance(cell, FigureCell):
        return f"{cell:,}" if isinstance(cell, int) else one_line(cell, 80)
    if cell.figure is None or cell.figure.value is None:
        return "-"
    # The interval has no leading zeros, so that four figures fit on a line.
    value, space, interval = cell.figure.show(cell.style).partition(" ")
    return value + space + (interval if "%" in cell.style else interval.replace("0.", "."))
