"""The tests that tell a change from noise, against worked values and statsmodels."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.contingency_tables import mcnemar as their_mcnemar
from statsmodels.stats.multitest import multipletests

from judge.stats.significance import each_item, fisher, holm, mcnemar, mean_change, overall, permutation

CHANGES = [-0.2, -0.1, -0.3, 0, -0.2, -0.1, 0.1, -0.2]
PASS, FAIL, UNSCORED = (1, 0, 1), (0, 0, 1), (0, 1, 1)


def of_ten(old, new):
    return (old, 0, 10), (new, 0, 10)


def test_worked_values():
    assert mcnemar(8, 2) == pytest.approx(0.1094, abs=1e-4)
    assert mcnemar(0, 0) == 1
    assert mcnemar(6, 0) < 0.05 < mcnemar(5, 0)
    assert permutation(CHANGES) == pytest.approx(0.0625)
    assert permutation([-1]) is None
    assert permutation([-0.5] * 6) < 0.05 < permutation([-0.5] * 5 + [0] * 9)
    size = mean_change(CHANGES)
    assert (size.value, size.low, size.high) == pytest.approx((-0.125, -0.232, -0.018), abs=1e-3)
    assert holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])
    drops = [fisher(10, 0, 8, 2), fisher(10, 0, 6, 4), fisher(10, 0, 3, 7), fisher(50, 0, 40, 10)]
    assert drops == pytest.approx([0.237, 0.043, 0.0015, 0.0006], rel=0.04)


@given(st.integers(0, 60), st.integers(0, 60))
def test_mcnemar_agrees_with_statsmodels(worse, better):
    assert mcnemar(worse, better) == pytest.approx(
        their_mcnemar([[5, worse], [better, 5]], exact=True).pvalue
    )


def test_holm_agrees_with_statsmodels():
    for p_values in ([0.5], [0.02, 0.02, 0.9, 0.001], [0, 1, 0.3, 0.012, 0.011, 0.4]):
        assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@given(st.lists(st.integers(-10, 10), min_size=2, max_size=7))
def test_the_permutation_test_agrees_with_counting_every_flip(tenths):
    sums = [sum(map(int.__mul__, signs, tenths)) for signs in product((1, -1), repeat=len(tenths))]
    expected = sum(abs(total) >= abs(sum(tenths)) for total in sums) / len(sums)
    assert permutation([tenth / 10 for tenth in tenths]) == pytest.approx(expected)


def test_the_test_decides_where_the_interval_disagrees():
    found = overall([of_ten(8, 8 + round(change * 10)) for change in CHANGES])
    assert (found.method, found.finding) == ("permutation", "not distinguishable")
    assert found.change.high < 0


def test_single_runs_get_mcnemar_and_a_bootstrap_interval():
    found = overall([(FAIL, PASS)] * 6 + [(PASS, PASS)] * 24)
    assert (found.method, found.finding, found.p_value) == ("McNemar", "improved", pytest.approx(1 / 32))
    assert 0 < found.change.low < found.change.value == pytest.approx(0.2)


def test_an_interval_never_has_no_width():
    assert mean_change([-1, -1, -1]).low is None


def test_one_collapse_among_twenty_is_found_by_its_own_test():
    steady = [of_ten(10, 10)] * 19
    assert overall([of_ten(10, 0), *steady]).p_value == 1
    assert [it.finding for it in each_item([of_ten(10, 3), *steady])[:2]] == [
        "regressed",
        "not distinguishable",
    ]
    assert each_item([of_ten(10, 4), *steady])[0].finding == "not distinguishable"
    assert each_item([of_ten(10, 6)])[0].finding == "regressed"
    assert each_item([of_ten(0, 10), *steady])[0].finding == "improved"


def test_unscored_runs_are_filled_in_both_ways():
    tipping = overall([(PASS, FAIL)] * 5 + [(PASS, UNSCORED)])
    assert (tipping.finding, tipping.change.value) == ("inconclusive", None)
    assert overall([(PASS, FAIL)] * 5 + [(UNSCORED, FAIL)]).finding == "inconclusive"
    assert overall([(PASS, FAIL)] * 9 + [(PASS, UNSCORED)]).finding == "regressed"
    assert each_item([((10, 0, 10), (5, 5, 10))])[0].finding == "inconclusive"
