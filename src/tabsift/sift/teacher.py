"""What a good model says about each row, without having learned its noise."""

from copy import copy
from typing import Protocol

import numpy as np

from tabsift.learners import Trained
from tabsift.learners.named import final_estimator
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context, blocks
from tabsift.sift.booster import Coder, Effort, boost
from tabsift.sift.pool import Pool
from tabsift.table import Selection, Table

_MOST_ROWS, _ASKED_AT_ONCE = 150_000, 20_000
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
    if type(final_estimator(pool.learner)).__module__.startswith(_LINEAR):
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
    """A booster whose answer for a training row leaves the row out, or it would teach that row's noise."""

    def __init__(self, pool: Pool, columns: Ints, context: Context) -> None:
        self._pool, self._features = pool, pool.features(columns)
        sample, rng = pool.sample(_MOST_ROWS), np.random.default_rng(pool.seed)
        known = pool.encoded.take(sample, self._features)
        self._coder = Coder(known)
        codes = self._coder.codes(known)
        self._booster, left_out = boost(codes, known.schema.is_category, known, _effort(pool), rng, context)
        self._answers = np.full((pool.table.n_rows, left_out.shape[1]), np.nan)
        self._answers[sample] = left_out

    def answers(self, rows: Ints, context: Context) -> Floats:
        """Beyond the booster's own rows, each is worked out when it is first asked for."""
        new = rows[np.isnan(self._answers[rows, 0])]
        if len(new):
            self._answers[new] = self._ask(self._pool.encoded.take(new, self._features), context)
        return self._answers[rows]

    def predict(self, table: Table, context: Context) -> Floats:
        return self._ask(self._pool.encode(table).take(columns=self._features), context)

    def detached(self) -> "Teacher":
        light = copy(self)
        light._pool, light._answers = self._pool.emptied(), self._answers[:0]
        return light

    def _ask(self, features: Table, context: Context) -> Floats:
        def on_block(rows: slice) -> Floats:
            return self._booster.predict(self._coder.codes(features.take(rows)))

        return np.concatenate(context.map(on_block, blocks(features.n_rows, _ASKED_AT_ONCE)))


def _effort(pool: Pool) -> Effort:
    """Small steps average out more noise. They are not worth it for dear trees, or for a kernel method."""
    if pool.is_wide or pool.is_slow:
        return Effort(0.2, leaves=31, feature_share=0.3 if pool.is_wide else 0.8, overrun=2.5, most_trees=150)
    rate = float(np.clip(np.sqrt(pool.table.n_rows) / 2500, 0.06, 0.15))
    return Effort(rate, leaves=31, feature_share=0.8, overrun=3.0, most_trees=350)
