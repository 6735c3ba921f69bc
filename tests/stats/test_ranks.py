import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import kendalltau

from judge.stats.bradley_terry import BradleyTerry, Games
from judge.stats.ranks import kendall, order


def simulated(truth, count, random):
    a = random.integers(0, len(truth), count)
    b = (a + random.integers(1, len(truth), count)) % len(truth)
    won = random.random(count) < 1 / (1 + np.exp(truth[b] - truth[a]))
    return Games(len(truth), a, b, won.astype(float), np.arange(count) // 3, np.zeros(count))


@pytest.mark.parametrize("seed", range(3))
def test_ratings_are_those_of_a_logistic_regression(seed):
    random = np.random.default_rng(seed)
    games = simulated(random.normal(size=6), 400, random)
    design = (np.eye(6)[games.a] - np.eye(6)[games.b])[:, 1:]
    expected = np.r_[0, sm.GLM(games.points, design, sm.families.Binomial()).fit().params]
    assert BradleyTerry(games).ratings == pytest.approx(expected - expected.mean(), abs=1e-5)


def test_rank_ranges_cover_the_truth_among_close_systems():
    random, truth = np.random.default_rng(0), np.array([0.9, 0.02, 0.01, 0])
    ranges = np.array(
        [list(map(order(simulated(truth, 150, random)).rank_range, range(4))) for _ in range(60)]
    )
    ranks = np.arange(1, 5)
    assert ((ranges[..., 0] <= ranks) & (ranks <= ranges[..., 1])).mean() >= 0.95
    assert (ranges[:, 0, 1] < 4).mean() > 0.3


def test_kendall():
    first, second = np.array([1, 2, 3, 4, 5]), np.array([0.1, 0.4, 0.4, 0.9, 0.7])
    assert kendall(first, second) == pytest.approx(kendalltau(first, second).statistic)
    assert kendall(first, np.zeros(5)) is None
