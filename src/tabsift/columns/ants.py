"""AFSBRSA: an ant colony that grows reducts from the core."""

from collections import defaultdict
from functools import partial
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from tabsift.columns.reducts import Reducts, ReductSelector
from tabsift.estimators.constraints import Constraint, number, whole
from tabsift.roughsets.decision import Boundary, DecisionSystem
from tabsift.runtime.arrays import Floats
from tabsift.runtime.context import Context
from tabsift.runtime.errors import counted
from tabsift.table import Table

_NEST = -1
_FIRST_PHEROMONE = 0.5
_MOST_ALTERNATIVES = 20


class AntReduct(ReductSelector):
    """Ants add columns to the core, led by pheromone and by the rows that each makes certain.

    A reconstruction of Ming's AFSBRSA (2008) from its outline in Fernández et al. (2013). From column i an
    ant takes j with a chance in proportion to the pheromone on that edge times one more than the rows that j
    makes certain. After each round some pheromone evaporates, and the round's shortest path gains the
    reciprocal of its size. The smallest sets found are pruned to true reducts: the smallest of those is
    chosen, and up to 20 others are the alternatives.

    Parameters
    ----------
    tolerance, discretiser, n_bins
        As in `ReductSim`.
    n_ants, n_rounds
        Ants in a round, and the most rounds.
    patience
        Stop after this many rounds without a smaller set.
    evaporation
        The share of pheromone lost in a round.
    budget
        Cells that the ants may read in all. On a large table it also means fewer ants and alternatives.
        The first round always ends, and reaching the budget is noted.
    random_state
        Seeds the ants.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> X = [["a", "p", "u"], ["b", "p", "u"], ["a", "q", "v"], ["b", "q", "v"]]
    >>> ants = AntReduct().fit(X, ["low", "low", "high", "high"])
    >>> ants.get_support(indices=True), ants.alternatives_
    (array([1]), [array([2])])
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "n_ants": whole(1),
        "n_rounds": whole(1),
        "patience": whole(1),
        "evaporation": number(0, 0.9),
        "budget": number(1),
    }

    def __init__(
        self,
        tolerance: float = 0.0,
        *,
        discretiser: str = "width",
        n_bins: int = 10,
        n_ants: int = 20,
        n_rounds: int = 100,
        patience: int = 15,
        evaporation: float = 0.1,
        budget: float = 1_000_000_000,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.tolerance = tolerance
        self.discretiser = discretiser
        self.n_bins = n_bins
        self.n_ants = n_ants
        self.n_rounds = n_rounds
        self.patience = patience
        self.evaporation = evaporation
        self.budget = budget
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _search(self, table: Table, system: DecisionSystem, context: Context) -> Reducts:
        nest = system.boundary(system.core)
        if nest.suffices:
            return Reducts(system, [system.core])
        # A walk, like the pruning of its result, costs about as much as ten readings of the table.
        affordable = max(2, self.budget / (10 * system.codes.size))
        found = self._forage(nest, int(min(self.n_ants, affordable)), context)
        smallest = sorted(found, key=len)[: int(min(1 + _MOST_ALTERNATIVES, affordable))]
        pruned = context.map(lambda columns: system.pruned(np.array(columns, dtype=np.intp)), smallest)
        return Reducts(system, sorted(pruned, key=lambda columns: (len(columns), columns.tolist())))

    def _forage(self, nest: Boundary, n_ants: int, context: Context) -> list[tuple[int, ...]]:
        """The distinct sufficient sets that the ants reach."""
        rng, trails = np.random.default_rng(self.random_state), _Trails(nest.system.n_columns)
        found: dict[frozenset[int], tuple[int, ...]] = {}
        fewest, improved_in, cells_read = np.inf, 0, 0
        for turn in range(self.n_rounds):
            if cells_read >= self.budget:
                context.note(
                    f"The ants reached their budget after {counted(turn, 'round')}; a larger budget may find "
                    "a smaller reduct."
                )
                break
            seeds = rng.integers(2**63, size=n_ants).tolist()
            walks = context.map(partial(_walk, nest, trails, context), seeds)
            cells_read += sum(cost for _, cost in walks)
            found |= {frozenset(columns): columns for columns, _ in walks}
            shortest = min((columns for columns, _ in walks), key=len)
            trails.update(shortest[len(nest.columns) :], 1 / len(shortest), self.evaporation)
            if len(shortest) < fewest:
                fewest, improved_in = len(shortest), turn
            if turn - improved_in >= self.patience:
                break
        return list(found.values())


class _Trails:
    """Pheromone on the edges between columns. Only deposits are stored, so wide tables cost little."""

    def __init__(self, n_columns: int) -> None:
        self._untrodden = np.full(n_columns, _FIRST_PHEROMONE)
        self._deposits: defaultdict[int, Floats] = defaultdict(lambda: np.zeros(n_columns))

    def leaving(self, column: int) -> Floats:
        # The floor keeps every edge open however long the colony runs.
        return np.maximum(self._untrodden + self._deposits.get(column, 0.0), 1e-12)

    def update(self, path: tuple[int, ...], deposit: float, evaporation: float) -> None:
        for pheromone in (self._untrodden, *self._deposits.values()):
            pheromone *= 1 - evaporation
        for start, end in pairwise((_NEST, *path)):
            self._deposits[start][end] += deposit


def _walk(boundary: Boundary, trails: _Trails, context: Context, seed: int) -> tuple[tuple[int, ...], int]:
    """One ant's columns, in the order taken, and the cells that it read."""
    rng, column, cost = np.random.default_rng(seed), _NEST, 0
    while not boundary.suffices:
        cost += len(boundary.rows) * boundary.system.n_columns
        appeal = np.cumsum(trails.leaving(column) * (boundary.gains(context) + 1))
        column = int(np.searchsorted(appeal, (1 - rng.random()) * appeal[-1]))
        boundary = boundary.split_by(column)
    return boundary.columns, cost
