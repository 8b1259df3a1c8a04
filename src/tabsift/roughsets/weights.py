"""Column weights that maximise the quality of similarity."""

import math
from typing import ClassVar

import numpy as np

from tabsift.estimators import TableEstimator
from tabsift.estimators.constraints import Constraint, number, one_of, whole
from tabsift.roughsets.quality import SimilarityQuality
from tabsift.roughsets.similarity import thresholds_for
from tabsift.roughsets.swarm import maximise
from tabsift.runtime.arrays import Floats
from tabsift.runtime.context import Context
from tabsift.table import Table
from tabsift.table.sampling import stratified_sample

#: Pairs times columns that the swarm may store: 128 MB.
_MOST_TERMS = 1 << 25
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
        """One weight for each feature. They sum to 1.

        A column with one value weighs nothing, since it would only lower the threshold. An automatic
        threshold makes as many pairs similar, under equal weights, as share a class: θ is 1 only if
        neighbourhoods are as large as classes, and with a stricter one the swarm drops columns to widen them.
        """
        sample = _sample(table, rng, context)
        varies = np.fmax.reduce(sample.cells) > np.fmin.reduce(sample.cells)
        if varies.sum() < 2:
            return varies / 1.0 if varies.any() else np.full(table.n_columns, 1 / table.n_columns)
        sample = sample.take(columns=varies)
        if isinstance(self.threshold, str):
            same_class = np.sum((sample.class_counts / sample.n_rows) ** 2)
            threshold = thresholds_for(sample, np.ones(sample.n_columns), np.array([same_class]))[0]
        else:
            threshold = self.threshold
        quality = SimilarityQuality(sample, float(threshold))

        positions = rng.random((self.n_particles, sample.n_columns))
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
