import numpy as np
import pytest

from tabsift.neighbors.tiles import FAR, in_lanes
from tabsift.sift.prototypes import search_kernel as kernel
from tests.reference import heom

N_POINTS, N_CANDIDATES, N_CLASSES = 128, 30, 3
IS_CATEGORY, SPANS = [False, False, True, True], [1.0] * 4


class Case:
    """Cells on a coarse grid, so that ties abound and float32 is exact."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.cells = rng.integers(0, 5, (N_POINTS, 4)) * [0.25, 0.25, 2, 2]
        self.cells[rng.random(self.cells.shape) < 0.1] = np.nan
        self.labels = np.arange(N_CANDIDATES) % N_CLASSES
        self.credits = rng.integers(0, 100, (N_POINTS, N_CLASSES))
        origins = np.where(np.arange(N_POINTS) < N_CANDIDATES, np.arange(N_POINTS), -1)
        self.problem = kernel.Problem(
            np.nan_to_num(self.cells[:N_CANDIDATES], nan=-FAR).astype(np.float32),
            self.labels,
            np.arange(N_CANDIDATES, dtype=np.float32),
            *(
                in_lanes(a.astype(np.float32))
                for a in (np.nan_to_num(self.cells, nan=FAR), self.credits, origins)
            ),
        )

    def slow_credit(self, prototypes, columns):
        weights = np.isin(range(4), columns)
        distances = heom.distance_matrix(self.cells, self.cells[:N_CANDIDATES], IS_CATEGORY, SPANS, weights)
        total = 0
        for point, row in enumerate(distances):
            [nearest] = heom.nearest(row, 1, lambda c, point=point: c in prototypes and c != point)
            total += self.credits[point, self.labels[nearest]]
        return total

    def ledger(self, prototypes, columns):
        ledger = np.empty((2, kernel.FIELDS, 64), np.float32)
        kernel.clear(ledger)
        kernel.enter(self.problem, columns, ledger, np.array(prototypes))
        return ledger


@pytest.mark.parametrize("seed", range(4))
def test_prices_equal_a_recount(seed):
    case, columns, prototypes = Case(seed), np.array([0, 1, 3]), [20, 3, 7, 11, 16]
    ledger, before = case.ledger(prototypes, columns), case.slow_credit(prototypes, columns)
    assert kernel.earned(ledger) == before
    for candidate in (0, 9, 29):
        adding, replacing = kernel.price(case.problem, columns, ledger, candidate, 7)
        assert before + adding == case.slow_credit([*prototypes, candidate], columns)
        assert before + replacing == case.slow_credit([20, 3, 11, 16, candidate], columns)


@pytest.mark.parametrize("seed", range(4))
def test_the_ledger_stays_true_and_the_search_only_gains(seed):
    case, columns, cost = Case(seed), np.arange(4), 40.0
    slots, count = np.resize(np.arange(9), N_CANDIDATES), 9
    ledger = case.ledger(slots[:count], columns)
    before = kernel.earned(ledger) - cost * count
    count = kernel.try_candidates(case.problem, columns, ledger, slots, count, np.arange(N_CANDIDATES), cost)
    count = kernel.drop_unprofitable(case.problem, columns, ledger, slots, count, cost)
    assert kernel.earned(ledger) - cost * count > before
    assert set(case.labels[slots[:count]]) == set(range(N_CLASSES))
    np.testing.assert_array_equal(ledger, case.ledger(slots[:count], columns))


def test_toggled_columns_equal_a_recount():
    case, prototypes, earnings = Case(0), np.array([2, 3, 7, 11, 25]), np.zeros(3)
    used = np.array([True, False, True, True])
    kernel.credit_with_each_column_toggled(case.problem, used, np.array([1, 0, 3]), prototypes, earnings)
    assert earnings.tolist() == [case.slow_credit(prototypes, c) for c in ([0, 1, 2, 3], [2, 3], [0, 2])]
