"""Fits a calibration together with the band of scores on which the judge abstains."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from judge.calibration.band_options import BandOptions
from judge.calibration.fit import MIN_GROUPS_PER_CLASS, CannotFit, Fit
from judge.calibration.scored_rows import ScoredRows
from judge.score_map.parts import DIGITS, Band
from judge.stats.bootstrap import Array
from judge.stats.error_bound import GRID, best_start, steps_passed, totals

FIT_SHARE = 1 / 5
"""The share of groups that the map is fitted on. It needs few, and the test of the bound needs many."""


def certainties(scores: Array) -> Array:
    return np.asarray(np.maximum(scores, 1 - scores).round(DIGITS))


def cut_for(sure: Array, send_on: float) -> float | None:
    """The certainty below which at most `send_on` of the rows lie. None if that is all of them."""
    index = int(send_on * len(sure) + 1e-9)
    return None if index >= len(sure) else max(float(np.sort(sure)[index]), 0.5)


def fit_with_band(
    sample: ScoredRows, band_options: BandOptions, fit: Callable[[ScoredRows], Fit], seed: int = 0
) -> Fit:
    if band_options.max_error is not None:
        return _bounded(sample, band_options.max_error, band_options.confidence, fit, seed)
    fitted = fit(sample)
    if band_options.send_on is None:
        return fitted
    sure = certainties(fitted.scores)
    cut = cut_for(sure, band_options.send_on)
    return replace(fitted, band=Band(min_certainty=cut, answered=_share(sure, cut)))


def _bounded(
    sample: ScoredRows, max_error: float, confidence: float, fit: Callable[[ScoredRows], Fit], seed: int
) -> Fit:
    """The map is not refitted on all rows, since the bound holds only for the map that was tested."""
    random = np.random.default_rng(seed % 2**32)
    seen = _to_fit_on(sample, random.permutation(np.unique(sample.groups)))
    fitted = fit(sample.take(seen))
    if seen.all():
        raise CannotFit("the fit takes every labelled group, which leaves none to test a bound on")
    scores = fitted.curve.scores(sample)
    verdicts = sample.passes(scores, fitted.threshold)
    scores[seen], verdicts[seen] = fitted.scores, fitted.verdicts
    sure, wrong = certainties(scores), verdicts != sample.labels

    # Errors within a group are correlated, so the test uses one row from each.
    others = random.permutation(np.flatnonzero(~seen))
    tested = others[np.unique(sample.groups[others], return_index=True)[1]]
    start = best_start(sure[seen], wrong[seen], len(tested), max_error, 1 - confidence, seed)
    errors = totals(sure[tested], wrong[tested])[start:]
    answered = totals(sure[tested], np.ones(len(tested)))[start:]
    passed = steps_passed(errors, answered, max_error, 1 - confidence)
    last = max(passed - 1, 0)
    cut = float(GRID[start + last]) if passed else None
    found = Band(
        min_certainty=cut,
        answered=_share(sure, cut),
        max_error=max_error,
        confidence=round(confidence, DIGITS),
        tested=int(answered[last]),
        wrong=int(errors[last]),
    )
    return replace(fitted, scores=scores, verdicts=verdicts, band=found)


def _to_fit_on(sample: ScoredRows, groups: Array) -> Array:
    """A mask of the first shuffled groups, enough to hold both labels. Later labels do not affect it."""
    having = [np.isin(groups, sample.groups[side]).cumsum() for side in (sample.labels, ~sample.labels)]
    fewest = np.searchsorted(np.minimum(*having), MIN_GROUPS_PER_CLASS) + 1
    return np.isin(sample.groups, groups[: max(round(len(groups) * FIT_SHARE), int(fewest))])


def _share(sure: Array, cut: float | None) -> float:
    return 0.0 if cut is None else round(float((sure >= cut).mean()), 4)
