import numpy as np
import pytest
from scipy import stats

from tabsift.study import statistics

# Table 6 of the ROFS paper: mean ranks for error on 15 tables, at 0%, 5% and 15% noise.
METHODS = ["none", "rofs", "sofsa", "akh-ga", "ds", "tccs", "rmhc", "kj-ga", "in-ga"]
PRINTED = {
    0: [2.467, 3.633, 4.167, 4.400, 4.433, 4.867, 6.333, 7.067, 7.633],
    5: [2.900, 2.367, 4.633, 4.833, 3.167, 5.067, 6.933, 7.900, 7.200],
    15: [3.567, 1.533, 5.600, 5.033, 2.900, 5.667, 5.867, 7.133, 7.700],
}
RANKS = {noise: np.round(np.array(ranks) * 30) / 30 for noise, ranks in PRINTED.items()}


def test_friedman_and_iman_davenport_on_the_papers_ranks():
    assert statistics.friedman(RANKS[0], 15).statistic == pytest.approx(45.32, abs=0.005)
    f = statistics.iman_davenport(RANKS[0], 15)
    assert f.statistic == pytest.approx(8.497, abs=0.0005)
    assert f.p == pytest.approx(stats.f.sf(8.497, 8, 112), rel=0.01)


@pytest.mark.parametrize(
    ("noise", "method", "expected"),
    [
        (0, "rofs", (1.167, 0.243, 0.243)),
        (0, "ds", (1.967, 0.049, 0.197)),
        (0, "tccs", (2.400, 0.016, 0.082)),
        (5, "tccs", (2.700, 0.007, 0.035)),
        (15, "none", (2.033, 0.042, 0.084)),
    ],
)
def test_z_raw_and_holm_on_the_papers_ranks(noise, method, expected):
    columns = np.array(statistics.against_best(RANKS[noise], 15))
    assert columns[:, METHODS.index(method)] == pytest.approx(expected, abs=0.0005)
    assert np.isnan(columns[:, RANKS[noise].argmin()]).all()


@pytest.mark.parametrize(("shift", "gap", "p"), [(3.5, 1, 2 / 70), (2.5, 0.75, 16 / 70), (1.5, 0.5, 54 / 70)])
def test_kolmogorov_smirnov_is_exact(shift, gap, p):
    assert statistics.kolmogorov_smirnov(np.arange(4), np.arange(4) + shift) == pytest.approx((gap, p))


@pytest.mark.parametrize("seed", range(5))
def test_friedman_matches_scipy_without_ties(seed):
    scores = np.random.default_rng(seed).random((12, 5))
    expected = stats.friedmanchisquare(*scores.T)
    assert statistics.friedman(statistics.mean_ranks(scores), 12) == pytest.approx(tuple(expected))


def test_rounding_breaks_no_tie():
    assert statistics.mean_ranks([[0.1 + 0.2, 0.3, 0.1]]).tolist() == [2.5, 2.5, 1]


def test_unanimous_and_indifferent_tables():
    assert statistics.iman_davenport(np.array([1.0, 2.0, 3.0]), 2) == (np.inf, 1 / 6)
    assert statistics.iman_davenport(np.array([2.0, 2.0, 2.0]), 7) == (0, 1)
    assert statistics.holm(np.array([0.9, 0.6])).tolist() == [1, 1]


def test_critical_difference_matches_demsars_example():
    assert statistics.critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)


def test_dominance_needs_a_strict_gain():
    dominates = statistics.dominance([[1, 1], [1, 1], [1, 2], [0, 3]])
    assert np.argwhere(dominates).tolist() == [[0, 2], [1, 2]]
