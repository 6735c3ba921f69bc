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
    """Rows that share a filter. `items` are those that matter most first, and need not be all `total`."""

    name: str
    total: int
    items: Iterable[Any]
    urgent: bool = True
    order: Callable[[Any], int] = lambda _: 0
    """Sorts the items that are kept. It has no say in which those are."""
    kept: list[Markup] = field(default_factory=list)
    _ranks: list[int] = field(default_factory=list)

    def add(self, item: Any, row: Markup) -> None:
        at = bisect(self._ranks, rank := self.order(item))
        self._ranks.insert(at, rank)
        self.kept.insert(at, row)


def keep(kinds: Sequence[RowGroup], render: Callable[[str, Any], Markup], limit: PageLimit) -> list[RowGroup]:
    """Takes rows from each kind in turn, so that none is missing, and more from the urgent ones."""
    kinds = [kind for kind in kinds if kind.total]
    turns = [(kind, iter(kind.items)) for kind in kinds]
    rows, size, first = limit.rows, limit.bytes, True
    while turns and rows and size > 0:
        for kind, items in list(turns):
            before = len(kind.kept)
            for item in islice(items, min(URGENT_SHARE if kind.urgent and not first else 1, rows)):
                row = render(kind.name, item)
                if (length := len(row.encode())) <= size:
                    kind.add(item, row)
                    rows, size = rows - 1, size - length
            if len(kind.kept) == before and not first:
                turns.remove((kind, items))
        first = False
    return kinds
