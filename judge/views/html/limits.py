"""Which rows a page keeps, when it cannot hold them all."""

from bisect import bisect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from markupsafe import Markup

URGENT_SHARE = 5


@dataclass(frozen=True)
class PageLimit:
    rows: int
    bytes: int


FILE = PageLimit(rows=2_000, bytes=6_000_000)
NOTEBOOK = PageLimit(rows=100, bytes=400_000)


@dataclass
class RowGroup:
    """The rows of one filter. `items` has the most important first, and may hold fewer than `total`."""

    name: str
    total: int
    items: Iterable[Any]
    urgent: bool = True
    order: Callable[[Any], int] = lambda _: 0
    """Sorts the items that are kept. It does not affect which are kept."""
    kept: list[Markup] = field(default_factory=list)
    _ranks: list[int] = field(default_factory=list)

    def add(self, item: Any, row: Markup) -> None:
        at = bisect(self._ranks, rank := self.order(item))
        self._ranks.insert(at, rank)
        self.kept.insert(at, row)


def keep(
    groups: Sequence[RowGroup], render: Callable[[str, Any], Markup], limit: PageLimit
) -> list[RowGroup]:
    """Takes rows from each group in turn, so that none is missing, and more from the urgent ones."""
    groups = [group for group in groups if group.total]
    turns = [(group, iter(group.items)) for group in groups]
    rows, size, first = limit.rows, limit.bytes, True
    while turns and rows and size > 0:
        for group, items in list(turns):
            before = len(group.kept)
            for item in islice(items, min(URGENT_SHARE if group.urgent and not first else 1, rows)):
                row = render(group.name, item)
                if (length := len(row.encode())) <= size:
                    group.add(item, row)
                    rows, size = rows - 1, size - length
            if len(group.kept) == before and not first:
                turns.remove((group, items))
        first = False
    return groups
