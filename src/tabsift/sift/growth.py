"""Grow a selection where the user's learner still lags a teacher.

The idea is that of reducible holdout loss (Mindermann et al., 2022): learn next what can be learned and is
not learned yet. A student that is too sure of itself lags too, so it draws the counterexamples that it
needs, and the kept rows need no weights.
"""

import numpy as np
import pandas as pd

from tabsift.learners import Trained
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.sift.lag import Goal
from tabsift.sift.pool import Pool
from tabsift.sift.teacher import Teacher
from tabsift.table import Selection
from tabsift.table.sampling import shuffled_by_class

#: A batch is drawn from so many times its size of candidates, within these bounds.
_CANDIDATES_PER_ROW, _FEWEST_CANDIDATES, _MANY_CANDIDATES = 20, 1000, 60_000
#: Some learners hold out rows of each class for themselves.
_FIRST_OF_EACH_CLASS = 5


class Growth:
    """A selection from a pool, on fixed columns, that is enlarged batch by batch.

    Attributes
    ----------
    selection
        The rows so far.
    """

    def __init__(self, pool: Pool, columns: Ints, goal: Goal, context: Context) -> None:
        self.pool, self.goal, self.teacher = pool, goal, Teacher(pool, columns, context)
        self.selection = Selection(np.empty(0, dtype=np.intp), columns)
        self._student: Trained | None = None
        self._rng = np.random.default_rng(pool.seed)

    def student(self, context: Context) -> Trained:
        """The learner, trained on the rows so far."""
        if self._student is None:
            self._student = self.pool.train(self.selection, context)
        return self._student

    def grow_to(self, n_rows: int, context: Context) -> None:
        """Add one batch."""
        kept = self.selection.rows
        if (wanted := min(n_rows, self.pool.table.n_rows) - len(kept)) > 0:
            batch = self._next_batch(wanted, context) if len(kept) else self._first_batch(wanted)
            self.selection = Selection(np.sort(np.concatenate([kept, batch])), self.selection.columns)
            self._student = None

    def _first_batch(self, wanted: int) -> Ints:
        """A stratified sample of the rows that suit the goal, with every class."""
        table = self.pool.table
        rows = shuffled_by_class(table.strata, self._rng)[: max(4 * wanted, _FEWEST_CANDIDATES)]
        suits = self.goal.suits(table.take(rows), self.teacher.out_of_fold(rows))
        rows = rows[np.argsort(~suits, kind="stable")]
        place = pd.Series(rows).groupby(table.strata[rows]).cumcount().to_numpy()
        return rows[np.argsort(np.minimum(place, _FIRST_OF_EACH_CLASS), kind="stable")[:wanted]]

    def _next_batch(self, wanted: int, context: Context) -> Ints:
        rest = np.delete(np.arange(self.pool.table.n_rows), self.selection.rows)
        n_candidates = int(
            np.clip(_CANDIDATES_PER_ROW * wanted, _FEWEST_CANDIDATES, max(_MANY_CANDIDATES, 3 * wanted))
        )
        rows = (
            rest
            if len(rest) <= n_candidates
            else np.sort(self._rng.choice(rest, n_candidates, replace=False))
        )
        candidates = self.pool.readable.take(rows)
        taught = self.teacher.out_of_fold(rows)
        lags = self.goal.lags(candidates, taught, self.student(context).predict(candidates, context))
        chances = np.square(lags / (lags.max() or 1)) + 1e-12 * self.goal.suits(candidates, taught)
        if candidates.rows.weights is not None:
            chances *= candidates.rows.weights
        return rows[draw(chances, wanted, self._rng)]


def draw(chances: Floats, n_rows: int, rng: np.random.Generator) -> Ints:
    """Positions drawn without replacement, in proportion to their chances (Efraimidis and Spirakis, 2006)."""
    return np.argsort(rng.exponential(size=len(chances)) / (chances + 1e-100), kind="stable")[:n_rows]


def schedule(first: int, last: int) -> list[int]:
    """The sizes on the way to `last`. Batches are small, since all of one is drawn for the same faults."""
    sizes = [min(first, last)]
    while sizes[-1] < last:
        size = sizes[-1]
        sizes.append(min(last, size + max(10, first // 3, size // (8 if size < 20_000 else 3))))
    return sizes
