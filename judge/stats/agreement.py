"""How well verdicts and scores agree with labels, and raters with each other. A pass is positive."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from judge.stats.agreement_figures import Agreement
from judge.stats.bootstrap import Array, Groups, bootstrap
from judge.stats.figure import Figure
from judge.stats.rates import clustered_rate, wilson


def cells(labels: Array, verdicts: Array) -> list[Array]:
    """Four masks of rows: true passes, false fails, true fails and false passes."""
    return [labels & verdicts, labels & ~verdicts, ~labels & ~verdicts, ~labels & verdicts]


def kappa(tp: Any, fn: Any, tn: Any, fp: Any) -> Any:
    """Cohen's kappa, from counts or arrays of them. NaN when the labels are of one class."""
    passes, fails = tp + fn, tn + fp
    apart = np.where(passes * fails > 0, (tp + fp) * fails + passes * (fn + tn), np.nan)
    return 2 * (tp * tn - fn * fp) / apart


def kappa_of(labels: Array, verdicts: Array) -> float:
    return float(kappa(*(cell.sum() for cell in cells(labels, verdicts))))


def agreement(
    labels: ArrayLike,
    verdicts: ArrayLike,
    scores: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    grades: ArrayLike | None = None,
    seed: int = 0,
) -> Agreement:
    """Every figure, with intervals that respect groups. `scores` defaults to the verdicts as 0 and 1."""
    good, passed = np.asarray(labels, bool), np.asarray(verdicts, bool)
    given = np.asarray(passed if scores is None else scores, float)
    if not len(good):
        return Agreement.undefined("no row has both a label and a score")
    grouped = Groups(groups, len(good))
    sums = grouped.sums(*cells(good, passed), (given - good) ** 2)
    by_score = _Ranked(given, grouped)
    by_grade = None if grades is None or len(good) < 3 else _Ranked(np.asarray(grades, float), grouped)
    passes_by_score = by_score.table(good)

    def statistics(weights: Array) -> dict[str, Array]:
        tp, fn, tn, fp, squares = (weights @ sums).T
        passes, fails = tp + fn, tn + fp
        ranks = by_score.ranks(weights)
        # With ranks counted from 0, the passes' own share of the rank sum is half of their number squared.
        above = (ranks * (passes_by_score @ weights.T)).sum(axis=0) - passes**2 / 2
        found = {
            "kappa": kappa(tp, fn, tn, fp),
            "auc": above / (passes * fails),
            "brier": squares / (passes + fails),
            "brier_skill": 1 - squares * (passes + fails) / (passes * fails),
        }
        if by_grade:
            rows = ranks[by_score.level], by_grade.ranks(weights)[by_grade.level]
            found["spearman"] = _correlation(*rows, weights.T[grouped.index])
        return found

    figures = bootstrap(statistics, grouped, seed)
    tp, fn, tn, fp = sums[:, :4].T
    figures |= {
        "accuracy": _rate(tp + tn, fp + fn, ""),
        "tpr": _rate(tp, fn, "no label is a pass"),
        "tnr": _rate(tn, fp, "no label is a fail"),
    }
    if grades is not None and figures.get("spearman", Figure(value=None)).value is None:
        figures["spearman"] = Figure(value=None, why="under 3 rows, or the scores or the grades are constant")
    if good.all() or not good.any():
        one_class = Figure(value=None, why=f"every label is a {'pass' if good.all() else 'fail'}")
        figures |= dict.fromkeys(("kappa", "auc", "brier_skill"), one_class)
    elif grouped.count > 1:
        figures |= _intervals_for_perfect(figures, good, grouped)
    counts = {"tp": tp.sum(), "fn": fn.sum(), "tn": tn.sum(), "fp": fp.sum()}
    return Agreement.model_validate(figures | counts)


def _rate(hits: Array, misses: Array, why_none: str) -> Figure:
    rows = hits + misses
    if not rows.any():
        return Figure(value=None, why=why_none)
    return clustered_rate(zip(hits[rows > 0].tolist(), rows[rows > 0].astype(int).tolist(), strict=True))


def _intervals_for_perfect(figures: dict[str, Figure], good: Array, groups: Groups) -> dict[str, Figure]:
    """If the rows have no mistake, no resample has one. Wilson's bound gives an interval instead."""
    widened = {}
    if figures["brier"].value == 0:
        widened["brier"] = wilson(0, groups.count)
    if figures["auc"].value in (0, 1):
        rarer = min(groups.among(good), groups.among(~good))
        widened["auc"] = wilson(rarer * (figures["auc"].value or 0), rarer)
    if figures["kappa"].value == 1:
        errors = wilson(0, groups.count).high or 0
        low = 1 - errors / (2 * good.mean() * (1 - good.mean()))
        widened["kappa"] = Figure(value=1, low=max(float(low), -1), high=1)
    return widened


class _Ranked:
    """Values sorted once, so that any weights give their ranks with no further sorting."""

    def __init__(self, values: Array, groups: Groups) -> None:
        distinct, self.level = np.unique(values, return_inverse=True)
        self._groups, self._levels = groups, len(distinct)
        self._all = self.table(np.ones(len(values)))

    def table(self, rows: Array) -> Any:
        """How many of the rows each group has at each distinct value."""
        where = self.level, self._groups.index
        return csr_array((rows.astype(float), where), shape=(self._levels, self._groups.count))

    def ranks(self, weights: Array) -> Array:
        """The mid-rank of each distinct value, with a column for each draw."""
        tied: Array = self._all @ weights.T
        return np.asarray(np.cumsum(tied, axis=0) - tied / 2)


def _correlation(left: Array, right: Array, weights: Array) -> Array:
    middle = weights.sum(axis=0) / 2
    left, right = left - middle, right - middle
    spread = np.sqrt((weights * left**2).sum(axis=0) * (weights * right**2).sum(axis=0))
    return np.asarray((weights * left * right).sum(axis=0) / spread)


def kappa_gain(
    labels: ArrayLike, before: ArrayLike, after: ArrayLike, *, groups: ArrayLike | None = None, seed: int = 0
) -> Figure:
    """How much higher kappa is with the verdicts `after`, on the same rows."""
    good = np.asarray(labels, bool)
    if good.all() or not good.any():
        return Figure(value=None, why="the labels are not of both classes")
    grouped = Groups(groups, len(good))
    sums = grouped.sums(*cells(good, np.asarray(before, bool)), *cells(good, np.asarray(after, bool)))

    def gain(weights: Array) -> dict[str, Array]:
        counts = (weights @ sums).T
        return {"gain": kappa(*counts[4:]) - kappa(*counts[:4])}

    return bootstrap(gain, grouped, seed)["gain"]


def krippendorff_alpha(
    ratings: Sequence[Sequence[float]], *, groups: ArrayLike | None = None, seed: int = 0
) -> Figure:
    """The ordinal form, which for 0/1 ratings is the nominal one too. `ratings` are by row, with no gaps."""
    shared = np.array([len(row) > 1 for row in ratings], bool)
    if not shared.any():
        return Figure(value=None, why="no row has two ratings")
    sizes = np.array([len(row) for row in ratings])[shared]
    pooled = np.array([rating for row in ratings if len(row) > 1 for rating in row])
    _, level, tied = np.unique(pooled, return_inverse=True, return_counts=True)
    if len(tied) < 2:
        return Figure(value=None, why="every rating is the same")
    ranks = ((np.cumsum(tied) - tied / 2) / len(pooled))[level]
    row = np.repeat(np.arange(len(sizes)), sizes)
    total, squares = np.bincount(row, ranks), np.bincount(row, ranks**2)
    grouped = Groups(None if groups is None else np.asarray(groups)[shared], len(sizes))
    # The squared distances over all pairs of m values add up to 2 (m Σx² - (Σx)²).
    sums = grouped.sums(sizes, total, squares, (sizes * squares - total**2) / (sizes - 1))

    def alpha(weights: Array) -> dict[str, Array]:
        count, total, squares, within = (weights @ sums).T
        between = count * squares - total**2
        return {"alpha": np.where(between > 1e-9, 1 - (count - 1) * within / between, np.nan)}

    return bootstrap(alpha, grouped, seed)["alpha"]
