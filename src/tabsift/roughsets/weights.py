"""Column weights that maximise the quality of similarity."""

import math
from typing import ClassVar

import numpy as np

from tabsift.estimators import TableEstimator
from tabsift.estimators.constraints import Constraint, number, one_of, whole
from tabsift.roughsets.quality import BalancedQuality, SimilarityQuality
from tabsift.roughsets.swarm import maximise
from tabsift.runtime.arrays import Floats
from tabsift.runtime.context import Context
from tabsift.table import Table
from tabsift.table.sampling import stratified_sample

#: Pairs times columns that the swarm may store: 64 MB.
_MOST_TERMS = 1 << 24
_FEWEST_PAIRS, _PAIRS_PER_ROW = 100_000, 25


class WeightLearner(TableEstimator):
    """An estimator that weighs columns by particle swarm. Subclasses take the parameters declared here."""

    constraints: ClassVar[dict[str, Constraint]] = {
        "threshold": one_of("auto") | number(0.01, 1),
        "n_particles": whole(1),
        "n_iterations": whole(0),
    }

    threshold: float | str
    n_particles: int
    n_iterations: int

    def learn_weights(self, table: Table, rng: np.random.Generator, context: Context) -> Floats:
        """One weight for each feature, summing to 1. A column with a single value weighs nothing."""
        sample = _sample(table, rng, context)
        varies = np.fmax.reduce(sample.cells) > np.fmin.reduce(sample.cells)
        if varies.sum() < 2:
            return varies / 1.0 if varies.any() else np.full(table.n_columns, 1 / table.n_columns)
        sample = sample.take(columns=varies)
        threshold = self.threshold
        quality = (
            BalancedQuality(sample, rng)
            if isinstance(threshold, str)
            else SimilarityQuality(sample, threshold)
        )

        # Cubed, since uniform draws all lie near equal weights once normalised, and the swarm stalls there.
        positions = rng.random((self.n_particles, sample.n_columns)) ** 3
        positions[0] = 0.5
        best = maximise(lambda swarm: quality(_normalised(swarm), context), positions, self.n_iterations, rng)
        weights = np.zeros(table.n_columns)
        weights[varies] = _normalised(best)
        return weights


def _normalised(positions: Floats) -> Floats:
    """Weights that sum to 1. The origin stands for equal weights."""
    lifted = positions + ~positions.any(axis=-1, keepdims=True)
    return lifted / lifted.sum(axis=-1, keepdims=True)


def _sample(table: Table, rng: np.random.Generator, context: Context) -> Table:
    n_pairs = min(max(_FEWEST_PAIRS, _PAIRS_PER_ROW * table.n_rows), _MOST_TERMS // table.n_columns)
    n_rows = math.isqrt(2 * n_pairs)
    if n_rows < table.n_rows:
        context.note(f"Column weights come from the pairs among {n_rows:,} of {table.n_rows:,} rows.")
    return table.take(stratified_sample(table.labels, n_rows, rng))
