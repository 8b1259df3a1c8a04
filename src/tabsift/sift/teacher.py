"""What a good model says about each row, without having seen it."""

import numpy as np

from tabsift.evaluation import fold_numbers
from tabsift.labels.members.bins import ByteCodes
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.sift.booster import Booster, Effort, boost
from tabsift.sift.pool import Pool
from tabsift.table import Table

_EFFORT = Effort(learning_rate=0.15, leaves=31, feature_share=0.5, overrun=2.5, most_trees=300)
_FOLDS = 3
_MOST_ROWS = 150_000


class Teacher:
    """Boosters cross-fitted on some columns of a pool, or of a sample of it.

    An answer is a row of class probabilities, or a row of one number. A booster that had seen a row would
    vouch for its noise, and the student would be sent after that.
    """

    def __init__(self, pool: Pool, columns: Ints, context: Context) -> None:
        self._pool, self._features = pool, pool.features(columns)
        sample = pool.sample(_MOST_ROWS)
        known = pool.encoded.take(sample, self._features)
        self._bins = ByteCodes(known)
        codes, folds = self._bins.codes(known), _folds(pool.table, pool.seed)

        def fit(fold: int) -> Booster:
            rows = np.flatnonzero(folds[sample] != fold) if folds.any() else np.arange(len(sample))
            rng = np.random.default_rng([pool.seed, fold])
            return boost(codes[rows], known.schema.is_category, known.take(rows), _EFFORT, rng, context)

        self._folds, self._boosters = folds, context.map(fit, range(folds.max() + 1))
        self._answers = np.full((pool.table.n_rows, 1 if known.is_numeric else known.n_classes), np.nan)

    def out_of_fold(self, rows: Ints) -> Floats:
        """The answers for these rows of the pool. Each is worked out once, when it is first asked for."""
        new = rows[np.isnan(self._answers[rows, 0])]
        for fold, booster in enumerate(self._boosters):
            if len(asked := new[self._folds[new] == fold]):
                codes = self._bins.codes(self._pool.encoded.take(asked, self._features))
                self._answers[asked] = booster.predict(codes)
        return self._answers[rows]

    def predict(self, table: Table) -> Floats:
        """The answers for rows from outside the pool."""
        codes = self._bins.codes(self._pool.encode(table).take(columns=self._features))
        return np.mean([booster.predict(codes) for booster in self._boosters], axis=0)


def _folds(table: Table, seed: int) -> Ints:
    if table.rows.units is not None and np.ptp(table.rows.units) == 0:
        return np.zeros(table.n_rows, dtype=np.intp)
    return fold_numbers(table, _FOLDS, np.random.default_rng(seed))
