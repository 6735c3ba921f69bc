"""Makes names unique, since results and columns are looked up by name."""

from collections.abc import Sequence
from itertools import count


def made_unique(names: Sequence[str], form: str) -> list[str]:
    """A repeated name gets a number, in the given `form`. A new name never equals a given one."""
    unique: dict[str, None] = {}
    for name in names:
        numbered = (form.format(name=name, number=number) for number in count(2))
        free = (it for it in numbered if it not in unique and it not in names)
        unique[next(free) if name in unique else name] = None
    return list(unique)
