"""What is grouped, and a group of them."""

from typing import NamedTuple

OTHER = "other"
MAX_NAME = 80


class Item(NamedTuple):
    """A failure, or just a text."""

    reason: str
    note: str = ""
    """A reviewer's note."""
    input: str = ""
    output: str = ""
    cause: str = ""
    """The failed check or criterion, which is known without reading the reason."""
    final: bool = False
    """The cause is the whole theme, as a failed check is, so the reasons are not grouped."""
    specific: bool = False
    """The cause names a theme, even if the reasons have nothing in common."""

    @property
    def text(self) -> str:
        return self.note or self.reason


class Group(NamedTuple):
    name: str
    members: list[int]
    """Positions among the items, the most typical first."""
    description: str = ""
    question: str = ""
    """For a criterion: yes means that an answer has this fault."""
