"""The pieces of terminal views. Users' text goes through `plain`, so it is never markup or an escape."""

import io
from collections.abc import Iterable, Sequence

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from judge.common.text import harmless

COLOURS = {"passed": "green", "failed": "red", "incomplete": "magenta", "unscored": "yellow"}
COLOURS["inconclusive"] = COLOURS["unscored"]


def plain(text: object, style: str = "") -> Text:
    return Text(harmless(text), style)


def heading(text: object) -> Text:
    return plain(f"\n{text}", "bold")


def warnings(lines: Iterable[str]) -> list[Text]:
    return [plain(line, "yellow") for line in lines]


def diff(lines: Iterable[str], indent: str = "") -> list[Text]:
    return [plain(indent + line, {"+": "green", "-": "red"}.get(line[:1], "dim")) for line in lines]


def table(*headers: str, rows: Sequence[Sequence[object]], right: Sequence[int] = ()) -> Table:
    """`right` lists the columns to align on the right."""
    grid = Table(box=None, show_header=any(headers), pad_edge=False, header_style="dim")
    for index, header in enumerate(headers):
        grid.add_column(plain(header), justify="right" if index in right else "left", overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return grid


def labelled(rows: Iterable[tuple[str, object]]) -> Table:
    """One line for each text that is not empty."""
    return table("", "", rows=[(plain(label, "dim"), text) for label, text in rows if text])


def as_plain_text(view: RenderableType) -> str:
    text = io.StringIO()
    Console(file=text, width=100, color_system=None, force_jupyter=False).print(view)
    return "\n".join(line.rstrip() for line in text.getvalue().strip().splitlines())
