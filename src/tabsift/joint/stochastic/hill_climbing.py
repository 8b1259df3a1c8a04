"""Random mutation hill climbing."""

from typing import Any

import numpy as np

from tabsift.joint.stochastic.search import ChromosomeSearch, Fitness
from tabsift.runtime.arrays import Floats, Mask
from tabsift.table import Table


class RMHC(ChromosomeSearch):
    """Random mutation hill climbing over rows and columns (Skalak, 1994), reconstructed.

    Each climber flips one random bit at a time, and keeps the flip if leave-one-out 1-NN accuracy
    strictly rises. Skalak fixed the number of prototypes; this is the plain mask that the ROFS paper's
    50% retention implies. A class left out keeps its most central row, unlike in the original.

    Parameters
    ----------
    population
        How many independent climbers there are. The best one gives the result.
    iterations
        The flips that each tries.
    random_state
        A seed or a NumPy generator.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> small_X, small_y = RMHC(iterations=10).fit_select(X, y)
    >>> small_X.size < X.size, small_y.nunique()
    (True, 3)
    """

    def __init__(
        self, *, population: int = 10, iterations: int = 100, random_state: Any = 0, n_jobs: int | None = None
    ) -> None:
        self.population = population
        self.iterations = iterations
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _step(
        self, genes: Mask, scores: Floats, fitness: Fitness, table: Table, rng: np.random.Generator
    ) -> tuple[Mask, Floats]:
        mutants = genes.copy()
        mutants[np.arange(len(genes)), rng.integers(genes.shape[1], size=len(genes))] ^= True
        mutant_scores = fitness(mutants)
        return np.where((mutant_scores > scores)[:, None], mutants, genes), np.maximum(mutant_scores, scores)
