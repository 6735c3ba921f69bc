"""Fits the weights of a trained judge by logistic regression, and tests them out of fold."""

from collections import Counter
from collections.abc import Sequence
from textwrap import fill

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from judge.judging.embedded.linear.coefficients import Weights
from judge.judging.embedded.linear.features import Features
from judge.stats.bootstrap import Array, Groups
from judge.stats.fitting import folds, platt

MOST_PHRASES = 5_000
"""The limit on phrases for each field of a row."""
_INVERSE_PENALTY = 5
# All weights share one penalty, so the size of a kind of feature sets how freely the fit may use it.
_VECTOR_SIZE = 0.7
_NUMBER_SIZE = 0.2


def fit_and_test(
    rows: Sequence[Features], labels: Array, groups: Array, seed: int = 0
) -> tuple[Weights, Array]:
    """The weights from all the rows, and each row's chance from weights that saw nothing of its group."""
    fold = folds(labels, Groups(groups, len(rows)), seed)
    log_odds, chances = np.zeros(len(rows)), np.zeros(len(rows))
    for number in np.unique(fold):
        seen, unseen = np.flatnonzero(fold != number).tolist(), np.flatnonzero(fold == number).tolist()
        weights = fit([rows[at] for at in seen], labels[seen], groups[seen])
        log_odds[unseen] = [weights.log_odds(rows[at]) for at in unseen]
    for number in np.unique(fold):
        slope, intercept = platt(log_odds[fold != number], labels[fold != number])
        chances[fold == number] = expit(slope * log_odds[fold == number] + intercept)
    return fit(rows, labels, groups, *platt(log_odds, labels)), chances


def fit(
    rows: Sequence[Features], labels: Array, groups: Array, slope: float = 1, intercept: float = 0
) -> Weights:
    """`slope` and `intercept` are applied to the fitted log-odds."""
    names = list(rows[0].numbers)
    numbers = np.array([[row.numbers[name] for name in names] for row in rows])
    centre, spread = numbers.mean(0), numbers.std(0)
    scale = np.divide(_NUMBER_SIZE, spread, out=np.zeros(len(names)), where=spread > 1e-4)
    vectors = np.array([row.vector for row in rows], float)
    held = {part: [row.phrases[part] for row in rows] for part in rows[0].phrases}
    known = {part: found for part in held if (found := _common(held[part], groups))}
    tables = [
        csr_array((numbers - centre) * scale),
        csr_array(vectors * _VECTOR_SIZE),
        *(_table(held[part], known[part]) for part in known),
    ]
    model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000).fit(hstack(tables, format="csr"), labels)

    ends = np.cumsum([table.shape[1] for table in tables])[:-1]
    of_numbers, of_vector, *of_phrases = np.split(slope * model.coef_[0], ends)
    of_numbers = of_numbers * scale
    ranges = np.column_stack([of_numbers, numbers.min(0), numbers.max(0)]).round(4).tolist()
    return Weights(
        bias=round(float(slope * model.intercept_[0] + intercept - of_numbers @ centre), 4),
        numbers=dict(zip(names, ranges, strict=True)),
        vector=fill(" ".join(f"{weight:.3f}" for weight in of_vector * _VECTOR_SIZE), 100),
        phrases={part: _written(known[part], found) for part, found in zip(known, of_phrases, strict=True)},
    )


def _common(held: Sequence[frozenset[str]], groups: Array) -> list[str]:
    """The phrases that occur in more than one group."""
    by_group: dict[int, set[str]] = {}
    for phrases, group in zip(held, groups, strict=True):
        by_group.setdefault(group, set()).update(phrases)
    counts = Counter(phrase for phrases in by_group.values() for phrase in phrases)
    return sorted((it for it in counts if counts[it] > 1), key=lambda it: (-counts[it], it))[:MOST_PHRASES]


def _table(held: Sequence[frozenset[str]], known: list[str]) -> csr_array:
    column = {phrase: at for at, phrase in enumerate(known)}
    by_row = [sorted(column[phrase] for phrase in phrases if phrase in column) for phrases in held]
    columns = np.array([at for row in by_row for at in row], int)
    starts = np.cumsum([0, *map(len, by_row)])
    return csr_array(
        normalize(csr_array((np.ones(len(columns)), columns, starts), shape=(len(held), len(known))))
    )


def _written(known: list[str], weights: Array) -> str:
    """One line for each phrase, from the lowest weight to the highest."""
    return "".join(f"{phrase} {weight:.3f}\n" for weight, phrase in sorted(zip(weights, known, strict=True)))
