"""Maps from scores to chances, thresholds, and the folds that test them out of sample."""

import numpy as np
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from judge.stats.agreement import kappa
from judge.stats.bootstrap import Array, Groups

FOLDS = 5


def folds(labels: Array, groups: Groups, seed: int = 0) -> Array:
    """Each row's fold. Groups are dealt out in the order of their share of passes, so the folds are alike.

    scikit-learn's StratifiedGroupKFold loops over the groups, and takes longer than all the fits.
    """
    passes, rows = groups.sums(labels, np.ones(len(labels))).T
    order = np.lexsort((np.random.default_rng(seed % 2**32).random(groups.count), passes / rows))
    fold = np.empty(groups.count, int)
    fold[order] = np.arange(groups.count) % FOLDS
    return fold[groups.index]


def platt(values: Array, labels: Array) -> tuple[float, float]:
    """The slope and the intercept. Soft targets keep them finite when the classes do not overlap.

    A map must not reverse the order of scores, so a flat one, at the share of passes, replaces a falling one.
    """
    passes, fails = labels.sum(), (~labels).sum()
    targets = np.where(labels, (passes + 1) / (passes + 2), 1 / (fails + 2))
    centre, spread = values.mean(), values.std()
    flat = 0.0, float(np.log(targets.mean() / (1 - targets.mean())))
    if spread < 1e-12:
        return flat
    twice = np.tile((values - centre) / spread, 2)[:, None]
    # Huge weights make the default penalty negligible. Its parameter is renamed in scikit-learn 1.10.
    model = LogisticRegression(tol=1e-8, solver="newton-cholesky")
    model.fit(twice, np.repeat([1, 0], len(values)), sample_weight=1e12 * np.r_[targets, 1 - targets])
    slope = float(model.coef_[0, 0] / spread)
    return (slope, float(model.intercept_[0] - slope * centre)) if slope > 0 else flat


def isotonic(scores: Array, labels: Array) -> tuple[Array, Array]:
    """The points of the rising curve that fits the labels best."""
    model = IsotonicRegression(y_min=0, y_max=1, out_of_bounds="clip").fit(scores, labels.astype(float))
    return model.X_thresholds_, model.y_thresholds_


def logistic(signals: Array, labels: Array) -> tuple[Array, float]:
    """The weight of each column, and the intercept. The penalty is on the standardised columns."""
    scaler = StandardScaler().fit(signals)
    model = LogisticRegression(tol=1e-8, solver="newton-cholesky").fit(scaler.transform(signals), labels)
    weights = model.coef_[0] / scaler.scale_
    return weights, float(model.intercept_[0] - weights @ scaler.mean_)


def _cuts(scores: Array, labels: Array) -> tuple[Array, Array, Array]:
    """Each distinct score from the highest down, with the true and false passes at that threshold."""
    distinct, level = np.unique(-scores, return_inverse=True)
    return -distinct, np.bincount(level, labels).cumsum(), np.bincount(level, 1.0 - labels).cumsum()


def youden_threshold(scores: Array, labels: Array) -> float:
    """The score at which TPR + TNR is highest. A tie goes to the higher score."""
    cuts, tp, fp = _cuts(scores, labels)
    return float(cuts[np.argmax(tp * fp[-1] - fp * tp[-1])])


def kappa_threshold(chances: Array) -> float:
    """The chance at which kappa is expected to be highest. Above 0.5 when passes are common.

    It uses the chances in place of the labels, which is steadier than a search on the labels.
    """
    _, tp, fp = _cuts(chances, chances)
    best = float(np.nan_to_num(kappa(tp, tp[-1] - tp, fp[-1] - fp, fp)).max())
    return best / 2 + float(chances.mean()) * (1 - best)
