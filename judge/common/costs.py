"""Dollar amounts, where None stands for a cost that is not known."""

from collections.abc import Iterable


def total_cost(costs: Iterable[float | None]) -> float | None:
    """None if any cost is unknown, since a partial sum would be mistaken for the total."""
    total = 0.0
    for cost in costs:
        if cost is None:
            return None
        total += cost
    return total
