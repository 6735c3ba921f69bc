import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from judge.stats.rates import clustered_rate, gate, wilson


@given(st.integers(0, 500), st.integers(0, 500))
def test_wilson_matches_scipy(hits, misses):
    assume(hits + misses)
    figure = wilson(hits, hits + misses)
    expected = stats.binomtest(hits, hits + misses).proportion_ci(method="wilson")
    assert (figure.low, figure.high) == pytest.approx(tuple(expected))


def test_no_rows_have_no_rate():
    assert clustered_rate([]).value is None


@given(st.lists(st.lists(st.booleans(), min_size=2, max_size=6), min_size=2, max_size=12))
def test_the_clustered_interval_matches_statsmodels(groups):
    assume(len({sum(group) / len(group) for group in groups}) > 1)
    values = np.concatenate(groups).astype(float)
    ids = np.repeat(range(len(groups)), list(map(len, groups)))
    fit = sm.OLS(values, np.ones(len(values))).fit(cov_type="cluster", cov_kwds={"groups": ids})
    half = stats.t.ppf(0.975, len(groups) - 1) * fit.bse[0]
    figure = clustered_rate((sum(group), len(group)) for group in groups)
    assert (figure.low, figure.high) == pytest.approx(np.clip(values.mean() + np.array([-half, half]), 0, 1))


def test_groups_that_all_agree_give_no_zero_width_interval():
    assert clustered_rate([(3, 3)] * 10) == wilson(10, 10)


@pytest.mark.parametrize(
    ("counts", "outcome"),
    [
        ((8, 1, 10, 0.8), "passed"),
        ((7, 1, 10, 0.8), "inconclusive"),
        ((6, 1, 10, 0.8), "failed"),
        ((7, 0, 100, 0.07), "passed"),
        ((0, 0, 0, 0), "failed"),
    ],
)
def test_gate(counts, outcome):
    assert gate(*counts) == outcome
