"""REDUCTSIM: drop the columns that the quality of similarity weighs least."""

from typing import Any

import numpy as np

from tabsift.columns.reducts import Reducts, ReductSelector
from tabsift.roughsets import DecisionSystem
from tabsift.roughsets.weights import WeightLearner
from tabsift.runtime.context import Context
from tabsift.table import Table
from tabsift.table.spacing import spaced


class ReductSim(ReductSelector, WeightLearner):
    """Weigh columns by particle swarm, then drop the lightest while the rest suffice.

    A reconstruction of Fernández et al. (2013), section 4. The weights maximise the quality of similarity on
    the table as it is; the quality of classification, γ, is measured on its discretised copy, always against
    the value for all the columns. Of columns that weigh the same, each is tried, the last first.

    Parameters
    ----------
    tolerance
        The share of all rows that may cease to be classified with certainty. Raise it for noisy labels.
    minimal
        Pass over a column that is needed and go on dropping, which gives a true reduct. False stops
        there, as the paper does. Whichever set is not chosen is the alternative.
    discretiser, n_bins
        ``"width"`` cuts each number into `n_bins` equal parts, and ``"mdl"`` by class entropy.
    threshold
        The similarity at which rows are alike. ``"auto"`` gives each particle the one that makes as many
        pairs alike as share a class.
    n_particles, n_iterations
        The size of the swarm, and its number of moves.
    random_state
        Seeds the swarm and its sample of rows.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Attributes
    ----------
    weights_
        One for each column of X, summing to 1, as ``KNNClassifier(column_weights=...)`` takes them.
    support_, core_, alternatives_, quality_
        See `ReductSelector`.

    Examples
    --------
    >>> X = [["a", 1.0], ["b", 2.0], ["a", 8.0], ["b", 9.0]]
    >>> ReductSim().fit(X, ["low", "low", "high", "high"]).support_.tolist()
    [False, True]
    """

    def __init__(
        self,
        tolerance: float = 0.0,
        *,
        minimal: bool = True,
        discretiser: str = "width",
        n_bins: int = 10,
        threshold: float | str = "auto",
        n_particles: int = 64,
        n_iterations: int = 50,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.tolerance = tolerance
        self.minimal = minimal
        self.discretiser = discretiser
        self.n_bins = n_bins
        self.threshold = threshold
        self.n_particles = n_particles
        self.n_iterations = n_iterations
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _search(self, table: Table, system: DecisionSystem, context: Context) -> Reducts:
        weights = self.learn_weights(spaced(table), np.random.default_rng(self.random_state), context)
        sets = context.map(
            lambda way: system.pruned_by_weight(weights, way), [self.minimal, not self.minimal]
        )
        return Reducts(system, sets, weights)
