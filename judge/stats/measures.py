"""Tests of many measures at once, each a pass rate or a mean score, on the same items or on others."""

from collections.abc import Sequence
from math import comb, hypot, prod, sqrt
from statistics import fmean
from typing import NamedTuple

from judge.stats.figure import Figure
from judge.stats.rates import Z, wilson
from judge.stats.significance import (
    ALPHA,
    Direction,
    Method,
    Overall,
    change_with_interval,
    holm,
    mcnemar,
    mean_change,
    permutation,
)

MIN_SCORE_CHANGE = 0.05
"""With enough rows any edit shifts a mean score significantly, so smaller changes are ignored."""
FEW_ITEMS = 10
DRAWS = 9999

Items = Sequence[Sequence[float | None]]
"""For each independent item, the value of each run: from 0 to 1, or None if it is not known."""
_Known = list[list[float]]


class Sides(NamedTuple):
    old: Items
    new: Items
    paired: bool
    """The two have the same items, in the same order."""
    rate: bool = True
    """Every value is 0 or 1."""
    repeated: bool = False
    """An item's runs are separate tries of one task, so each is evidence when the items are few."""

    def known(self) -> tuple[_Known, _Known]:
        old, new = ([[it for it in runs if it is not None] for runs in side] for side in (self.old, self.new))
        if not self.paired:
            return list(filter(None, old)), list(filter(None, new))
        both = [pair for pair in zip(old, new, strict=True) if all(pair)]
        return [before for before, _ in both], [after for _, after in both]

    def worst_and_best(self) -> list[tuple[_Known, _Known]]:
        """Both sides with unknown values filled in: first as the worst case for the new, then the best."""
        if not any(None in runs for side in (self.old, self.new) for runs in side):
            return [self.known()]
        return [(_filled(self.old, 1 - value), _filled(self.new, value)) for value in (0, 1)]

    def means(self) -> tuple[float | None, float | None]:
        old, new = (_mean(side, self.paired) if side else None for side in self.known())
        return old, new


class _Tested(NamedTuple):
    method: Method
    change: float
    p_value: float
    least: float
    """The lowest p-value that so many items could give."""


def each_measure(family: Sequence[Sides], seed: int = 0) -> list[Overall]:
    """Two-sided, with Holm's correction. Measures with the same values count as one test."""
    distinct: dict[int, Sides] = {}
    keys = [hash((*(tuple(map(tuple, side)) for side in (it.old, it.new)), it.paired)) for it in family]
    for key, sides in zip(keys, family, strict=True):
        distinct.setdefault(key, sides)
    tested = [[_test(*values, it, seed) for values in it.worst_and_best()] for it in distinct.values()]
    drops, rises = (holm([outcomes[way].p_value for outcomes in tested]) for way in (0, -1))
    found = {}
    for (key, sides), outcomes, drop, rise in zip(distinct.items(), tested, drops, rises, strict=True):
        worst, best = outcomes[0], outcomes[-1]
        enough = 1e-12 if sides.rate else MIN_SCORE_CHANGE - 1e-9
        finding: Direction = "not distinguishable"
        if drop <= ALPHA and worst.change <= -enough:
            finding = "regressed" if rise <= ALPHA and best.change <= -enough else "inconclusive"
        elif max(drop, rise) <= ALPHA and worst.change >= enough:
            finding = "improved"
        found[key] = Overall(
            finding=finding,
            p_value=max(drop, rise),
            too_few=min(drop, rise) > ALPHA and worst.least * len(distinct) > ALPHA,
            method=worst.method,
            change=_size(sides, worst.method, seed),
        )
    return [found[key] for key in keys]


def newcombe(old_passed: float, old_count: int, new_passed: float, new_count: int) -> Figure:
    """The new rate less the old, on independent rows, from the two Wilson intervals."""
    old, new = old_passed / old_count, new_passed / new_count
    before, after = wilson(old_passed, old_count), wilson(new_passed, new_count)
    below = hypot(new - (after.low or 0), (before.high or 0) - old)
    above = hypot((after.high or 0) - new, old - (before.low or 0))
    return Figure(value=new - old, low=new - old - below, high=new - old + above)


def _filled(side: Items, value: float) -> _Known:
    return [[value if it is None else it for it in runs] for runs in side]


def _mean(side: _Known, by_item: bool) -> float:
    return fmean(map(fmean, side)) if by_item else fmean(it for runs in side for it in runs)


def _changes(old: _Known, new: _Known) -> list[float]:
    return [round(fmean(after) - fmean(before), 12) for before, after in zip(old, new, strict=True)]


def _test(old: _Known, new: _Known, sides: Sides, seed: int) -> _Tested:
    single = sides.rate and all(len(runs) == 1 for runs in (*old, *new))
    if sides.repeated and len(old) < FEW_ITEMS and any(len(runs) > 1 for runs in (*old, *new)):
        return _within_items(old, new, seed)
    if sides.paired:
        changes = _changes(old, new)
        p_value = mcnemar(changes.count(-1), changes.count(1)) if single else permutation(changes, seed)
        method: Method = "McNemar" if single else "permutation"
        return _Tested(method, fmean(changes), 1 if p_value is None else p_value, 2 * 0.5 ** len(changes))

    import numpy as np
    from scipy.special import stdtr
    from scipy.stats import fisher_exact

    change = _mean(new, False) - _mean(old, False)
    few, many = sorted([len(old), len(new)])
    least = min((1 + (few == many)) / comb(few + many, min(few, 50)), 1)
    if single:
        table = [[(passed := int(sum(map(sum, side)))), len(side) - passed] for side in (old, new)]
        return _Tested("Fisher", change, float(fisher_exact(np.array(table)).pvalue), least)
    if few < 2 or abs(change) < 1e-12:
        return _Tested("bootstrap", change, 1, 1 if few < 2 else least)
    error = _standard_error(old, new, seed)
    p_value = 2 * float(stdtr(few - 1, -abs(change) / error)) if error else 0
    return _Tested("bootstrap", change, max(p_value, least), least)


def _within_items(old: _Known, new: _Known, seed: int) -> _Tested:
    """A permutation test of the runs within each item. Its result holds for these items only."""
    import numpy as np

    random, dealt = np.random.default_rng(seed % 2**32), np.zeros(DRAWS)
    for before, after in zip(old, new, strict=True):
        values, counts = np.unique([*before, *after], return_counts=True)
        drawn = random.multivariate_hypergeometric(counts, len(after), DRAWS) @ values
        dealt += drawn / len(after) - (values @ counts - drawn) / len(before)
    change = fmean(_changes(old, new))
    p_value = (1 + int((abs(dealt) / len(old) >= abs(change) - 1e-9).sum())) / (1 + DRAWS)
    ways = prod(comb(len(before) + len(after), len(after)) for before, after in zip(old, new, strict=True))
    return _Tested("permutation", change, p_value, 2 / ways)


def _standard_error(old: _Known, new: _Known, seed: int) -> float:
    """The standard error of the change, by bootstrap. Percentiles are too narrow with few items."""
    from judge.stats.bootstrap import Groups, mean_by_group

    errors = []
    for side in (old, new):
        items = [at for at, runs in enumerate(side) for _ in runs]
        mean = mean_by_group([it for runs in side for it in runs], Groups(items, len(items)), seed)
        errors.append(((mean.high or 0) - (mean.low or 0)) / (2 * Z) * sqrt(len(side) / (len(side) - 1)))
    return hypot(*errors)


def _size(sides: Sides, method: Method, seed: int) -> Figure:
    old, new = sides.known()
    if not old or not new:
        return Figure(value=None, why="no run was scored in one of the versions")
    if sides.paired:
        return mean_change(_changes(old, new), seed)
    if method == "Fisher":
        return newcombe(sum(map(sum, old)), len(old), sum(map(sum, new)), len(new))
    change, few = _mean(new, False) - _mean(old, False), min(len(old), len(new))
    if few < 2 or not (error := _standard_error(old, new, seed)):
        return Figure(value=change, why="the groups are too few, or all alike")
    return change_with_interval(change, error, few)
