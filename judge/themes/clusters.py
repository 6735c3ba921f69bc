"""Groups unit vectors. It finds the number of groups itself, and leaves out what fits none."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from judge.stats.bootstrap import Array

NO_GROUP = -1
MAX_FITTED = 1500
"""Groups are found in a sample of this many. The rest go to the nearest."""
_JOINED = 0.03
"""Groups join while their members are this alike on average, once what all texts share is taken out."""
_APART = 0.32
"""Parts of a group whose members are less alike than this, on average, are groups of their own."""
_SAME = 0.75
"""Groups whose centres are this alike say the same thing."""
_FITS = 0.4
"""A member is at least this like the rest of its group."""
_ALL_ALIKE = 0.9
_MIN_SHARE = 0.02


def cluster(vectors: Array, most: int, seed: int = 0) -> tuple[Array, Array]:
    """Each vector's group, of at most `most`, and how like that group it is."""
    count = len(vectors)
    labels, fit = np.full(count, NO_GROUP), np.zeros(count)
    smallest = max(2 if count < 30 else 3, round(_MIN_SHARE * min(count, MAX_FITTED)))
    if count < smallest:
        return labels, fit
    sample = np.random.default_rng(seed % 2**32).permutation(count)[:MAX_FITTED]
    groups = [part for it in _split(vectors, sample) for part in _parts(vectors, it) if len(part) >= smallest]
    if not groups and all_alike(vectors):
        groups = [sample]  # all say the same, and only noise set them apart
    for _ in range(3):
        if not groups:
            return np.full(count, NO_GROUP), fit
        # Past `most`, the smallest are dropped: joining groups that differ would make a theme of nothing.
        groups = sorted(_joined(vectors, groups, _SAME, by_centre=True), key=len, reverse=True)[:most]
        labels, fit = _nearest(vectors, groups)
        groups = [np.flatnonzero(labels == it) for it in range(labels.max() + 1)]
        groups = [it for it in groups if len(it) >= smallest]
    labels = np.full(count, NO_GROUP)
    for number, members in enumerate(groups):
        labels[members] = number
    return labels, fit


def all_alike(vectors: Array) -> bool:
    return bool(np.linalg.norm(vectors.mean(axis=0)) > _ALL_ALIKE)


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6))


def _split(vectors: Array, members: Array) -> list[Array]:
    if len(members) < 2:
        return [members]
    chosen, pairs = vectors[members], np.triu_indices(len(members), 1)
    centred = unit(chosen - chosen.mean(axis=0))
    distances = np.where((chosen @ chosen.T)[pairs] > 0.999, 0, 1 - (centred @ centred.T)[pairs]).clip(0)
    labels = fcluster(linkage(distances, "average"), 1 - _JOINED, "distance")
    return [members[labels == it] for it in np.unique(labels)]


def _parts(vectors: Array, members: Array) -> list[Array]:
    """Splits a group again: next to one very common fault, the rare ones are first put together."""
    return _joined(vectors, _split(vectors, members), _APART, by_centre=False)


def _joined(vectors: Array, groups: list[Array], least: float, *, by_centre: bool) -> list[Array]:
    """Joins the two most alike while they are `least` alike: their centres, or else their members."""
    while len(groups) > 1:
        means = np.array([vectors[it].mean(axis=0) for it in groups])
        means = unit(means) if by_centre else means
        alike = np.triu(means @ means.T, 1)
        first, second = np.unravel_index(alike.argmax(), alike.shape)
        if alike[first, second] < least:
            break
        joined = np.concatenate([groups[first], groups[second]])
        groups = [joined, *(it for at, it in enumerate(groups) if at not in (first, second))]
    return groups


def _nearest(vectors: Array, groups: list[Array]) -> tuple[Array, Array]:
    sums = np.array([vectors[it].sum(axis=0) for it in groups])
    alike = vectors @ unit(sums).T
    for number, members in enumerate(groups):
        # Without the member itself, which would make any small group look alike.
        alike[members, number] = (vectors[members] * unit(sums[number] - vectors[members])).sum(axis=1)
    fit = alike.max(axis=1)
    return np.where(fit >= _FITS, alike.argmax(axis=1), NO_GROUP), fit
