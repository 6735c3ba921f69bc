"""Which systems can be told apart, and so the range of ranks that each may have."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from judge.stats.bootstrap import Array
from judge.stats.bradley_terry import BradleyTerry, Games
from judge.stats.figure import Figure
from judge.stats.rates import Z

MIN_GROUPS = 6
"""With fewer groups, a system can win them all by chance."""


class Order(NamedTuple):
    ratings: list[Figure]
    margin: Array
    """For each two systems, the first's lead divided by the least significant lead. Above 1 it is better."""

    def rank_range(self, system: int) -> tuple[int, int]:
        above, below = (self.margin[:, system] > 1).sum(), (self.margin[system] > 1).sum()
        return 1 + int(above), len(self.ratings) - int(below)


def order(games: Games, seed: int = 0, *, length: bool = False) -> Order:
    """A system's range comes from bootstrap intervals that hold for all of its differences at once.

    Percentiles of the resampled ranks would be simpler, but they miss too often among close systems.
    """
    model, groups = BradleyTerry(games, length=length), np.maximum(games.groups_by_system(), 1)
    draws, ratings = model.draws(seed), model.ratings
    # Resamples of groups that all agree never vary. One group the other way would move a lead this far.
    one_group = 4 * np.abs(2 * games.points - 1).max() / groups
    widening = stdtrit(np.maximum(groups - 1, 1), 0.975) / Z * np.sqrt(groups / np.maximum(groups - 1, 1))

    centred = draws - draws.mean(axis=0)
    errors, critical = np.zeros((games.systems, games.systems)), np.zeros(games.systems)
    for system in range(games.systems):
        differences = centred - centred[:, [system]]
        errors[system] = differences.std(axis=0)
        largest = (np.abs(differences) / np.maximum(errors[system], 1e-9)).max(axis=1)
        critical[system] = max(np.quantile(largest, 0.95), Z) * widening[system]
    least = np.maximum.outer(critical, critical) * np.hypot(errors, np.maximum.outer(one_group, one_group))
    enough = np.minimum.outer(groups, groups) >= MIN_GROUPS
    margin = (ratings[:, None] - ratings) / np.maximum(least, 1e-6) * enough

    figures = []
    for system, (low, high) in enumerate(np.quantile(centred, [0.025, 0.975], axis=0).T):
        value = float(ratings[system])
        if groups[system] < MIN_GROUPS:
            figures.append(Figure(value=value, why=f"it was compared on under {MIN_GROUPS} inputs"))
            continue
        below, above = (max(abs(it) * widening[system], one_group[system]) for it in (low, high))
        figures.append(Figure(value=value, low=value - below, high=value + above))
    return Order(figures, margin)


def kendall(first: Array, second: Array) -> float | None:
    """Tau-b between two sets of ratings. None where either has no order."""
    signs = [np.sign(np.round(it[:, None] - it, 6)) for it in (first, second)]
    untied = np.abs(signs[0]).sum() * np.abs(signs[1]).sum()
    return float((signs[0] * signs[1]).sum() / np.sqrt(untied)) if untied else None
