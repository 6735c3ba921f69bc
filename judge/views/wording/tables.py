"""A table as plain data, which the terminal and HTML both show."""

from collections.abc import Sequence
from typing import NamedTuple

from judge.stats.figure import Figure


class FigureCell(NamedTuple):
    figure: Figure | None
    style: str = ".2f"


class BadgeCell(NamedTuple):
    state: str
    """Sets the colour."""
    text: str


Cell = str | int | FigureCell | BadgeCell


class Section(NamedTuple):
    """A table with its title. One with no rows is not shown."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
