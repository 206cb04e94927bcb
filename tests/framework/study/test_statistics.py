import itertools
import math

import numpy as np
import pytest
from scipy import stats

from annealer.study import statistics


@pytest.mark.parametrize("n", [1, 6, 25, 50])
def test_signed_rank_test_matches_scipy_without_ties(n):
    differences = np.random.default_rng(n).normal(0.3, 1, n)
    expected = stats.wilcoxon(differences, method="exact").pvalue
    assert statistics.signed_rank_test(differences)[0] == pytest.approx(expected)


def test_signed_rank_test_is_exact_with_ties_and_zeros():
    differences = np.array([1, 1, -1, 2, 2, 0, 3, -2, 5, 0, 1, 4.0])
    moved = differences[differences != 0]
    weights = stats.rankdata(abs(moved))
    sums = np.array(list(itertools.product([-1, 1], repeat=len(moved)))) @ weights
    expected = np.mean(abs(sums) >= abs(np.sign(moved) @ weights))
    assert statistics.signed_rank_test(differences) == (pytest.approx(expected), 1)
    assert statistics.signed_rank_test(-differences) == (pytest.approx(expected), -1)
    assert statistics.signed_rank_test(np.zeros(5)) == (1, 0)


@pytest.mark.parametrize(("wins", "losses"), [(9, 2), (130, 95)])
def test_on_successes_it_is_mcnemars_test(wins, losses):
    differences = np.repeat([1.0, -1.0, 0.0], [wins, losses, 30])
    expected = stats.binomtest(wins, wins + losses).pvalue
    assert statistics.signed_rank_test(differences)[0] == pytest.approx(expected, rel=0.02)


def test_many_pairs_follow_the_normal_law():
    differences = np.random.default_rng(0).normal(0.1, 1, 400)
    expected = stats.wilcoxon(differences, method="asymptotic", correction=True).pvalue
    assert statistics.signed_rank_test(differences)[0] == pytest.approx(expected)


@pytest.mark.parametrize("n", [1, 2, 11, 40])
def test_median_interval_is_that_of_plain_resampling(n):
    rng = np.random.default_rng(n)
    values = rng.exponential(size=n)
    medians = np.median(rng.choice(values, (40_000, n)), axis=1)
    low, high = statistics.median_interval(values)
    assert np.quantile(medians, 0.018) <= low <= np.quantile(medians, 0.032)
    assert np.quantile(medians, 0.968) <= high <= np.quantile(medians, 0.982)


@pytest.mark.parametrize(("successes", "n"), [(0, 10), (3, 10), (10, 10), (674, 1000)])
def test_wilson_interval_matches_scipy(successes, n):
    expected = stats.binomtest(successes, n).proportion_ci(method="wilson")
    assert statistics.wilson_interval(successes, n) == pytest.approx(tuple(expected))


def test_time_to_solution():
    assert statistics.time_to_solution(2.0, 0.9) == pytest.approx(4.0)
    assert statistics.time_to_solution(2.0, 0.999) == statistics.time_to_solution(2.0, 1.0) == 2.0
    assert statistics.time_to_solution(2.0, 0.0) == math.inf


def test_holm():
    p_values = np.array([0.04, 0.01, 0.03, 0.005])
    assert statistics.holm(p_values, 4) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert statistics.holm(p_values, 40) == pytest.approx([1.0, 0.39, 1.0, 0.2])


def test_ranks_tie_across_rounding_but_not_across_a_large_offset():
    assert list(statistics.ranks(np.array([0.1 + 0.2, math.inf, 0.3, math.inf, 0.1]))) == [
        *(2.5, 4.5, 2.5, 4.5, 1)
    ]
    assert list(statistics.ranks(np.array([1e9 + 1, 1e9]))) == [2, 1]
