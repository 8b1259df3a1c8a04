"""What a good model says about each row, without having learned its noise."""

from copy import copy
from typing import Protocol

import numpy as np

from tabsift.evaluation import fold_numbers
from tabsift.learners import Trained
from tabsift.learners.adapter import is_pipeline
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.sift.booster import Booster, Coder, Effort, boost
from tabsift.sift.booster_kernel import Codes
from tabsift.sift.pool import Pool
from tabsift.table import Selection, Table

_EFFORT = Effort(learning_rate=0.15, leaves=31, feature_share=0.5, overrun=2.5, most_trees=300)
_FOLDS = 3
_MOST_ROWS = 150_000
_LINEAR = ("sklearn.linear_model", "sklearn.discriminant_analysis", "sklearn.naive_bayes")


class Teacher(Protocol):
    """An answer is a row of class probabilities, or a row of one number."""

    def answers(self, rows: Ints, context: Context) -> Floats:
        """For these rows of the pool."""

    def predict(self, table: Table, context: Context) -> Floats:
        """For rows from outside the pool."""

    def detached(self) -> "Teacher":
        """A teacher that can only `predict`, and so is small enough to send to workers."""


def find_teacher(pool: Pool, columns: Ints, context: Context) -> Teacher:
    """Boosters, unless the learner is too stiff ever to follow them: the chase would only skew its rows."""
    learner = pool.learner
    while is_pipeline(learner):
        learner = learner[-1]
    if type(learner).__module__.startswith(_LINEAR):
        return OwnTeacher(pool, pool.train(Selection(pool.sample(_MOST_ROWS), columns), context))
    return BoostedTeacher(pool, columns, context)


class OwnTeacher:
    """The user's linear learner, trained on the whole pool. It has no room to remember a row."""

    def __init__(self, pool: Pool, trained: Trained) -> None:
        self._pool, self._trained = pool, trained

    def answers(self, rows: Ints, context: Context) -> Floats:
        return self._ask(self._pool.readable.take(rows), context)

    def predict(self, table: Table, context: Context) -> Floats:
        return self._ask(self._pool.as_readable(table), context)

    def detached(self) -> "Teacher":
        return OwnTeacher(self._pool.emptied(), self._trained)

    def _ask(self, readable: Table, context: Context) -> Floats:
        values, probabilities = self._trained.predict(readable, context)
        return values[:, None] if probabilities is None else probabilities


class BoostedTeacher:
    """Cross-fitted boosters. One that had seen a row would send the student after its noise."""

    def __init__(self, pool: Pool, columns: Ints, context: Context) -> None:
        self._pool, self._features = pool, pool.features(columns)
        sample = pool.sample(_MOST_ROWS)
        known = pool.encoded.take(sample, self._features)
        self._coder = Coder(known)
        codes, self._folds = self._coder.codes(known), _folds(pool.table, pool.seed)

        def fit(fold: int) -> Booster:
            rows = (
                np.flatnonzero(self._folds[sample] != fold) if self._folds.any() else np.arange(len(sample))
            )
            rng = np.random.default_rng([pool.seed, fold])
            return boost(codes[rows], known.schema.is_category, known.take(rows), _EFFORT, rng, context)

        self._boosters = context.map(fit, range(self._folds.max() + 1))
        self._answers = np.full((pool.table.n_rows, 1 if known.is_numeric else known.n_classes), np.nan)

    def answers(self, rows: Ints, context: Context) -> Floats:
        """Each is worked out once, when it is first asked for."""
        new = rows[np.isnan(self._answers[rows, 0])]

        def answer(fold: int) -> None:
            asked = new[self._folds[new] == fold]
            self._answers[asked] = self._boosters[fold].predict(self._codes(self._pool.encoded.take(asked)))

        context.map(answer, np.unique(self._folds[new]).tolist())
        return self._answers[rows]

    def predict(self, table: Table, context: Context) -> Floats:
        codes = self._codes(self._pool.encode(table))
        return np.mean([booster.predict(codes) for booster in self._boosters], axis=0)

    def detached(self) -> "Teacher":
        light = copy(self)
        light._pool, light._folds, light._answers = self._pool.emptied(), self._folds[:0], self._answers[:0]
        return light

    def _codes(self, encoded: Table) -> Codes:
        return self._coder.codes(encoded.take(columns=self._features))


def _folds(table: Table, seed: int) -> Ints:
    if table.rows.units is not None and np.ptp(table.rows.units) == 0:
        return np.zeros(table.n_rows, dtype=np.intp)
    return fold_numbers(table, _FOLDS, np.random.default_rng(seed))
