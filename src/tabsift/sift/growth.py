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
from tabsift.sift.teacher import find_teacher
from tabsift.table import Selection
from tabsift.table.sampling import shuffled_by_class

#: A batch is drawn from so many times its size of candidates, within these bounds.
_CANDIDATES_PER_ROW, _FEWEST_CANDIDATES, _MANY_CANDIDATES = 20, 1000, 60_000
#: Some learners hold out rows of each class for themselves.
_FIRST_OF_EACH_CLASS = 5
_SWAPS, _MOST_SWAPPED_POOL = 40, 6000
import os


class Growth:
    """A selection from a pool, on fixed columns, that is enlarged batch by batch.

    Attributes
    ----------
    selection
        The rows so far.
    """

    def __init__(self, pool: Pool, columns: Ints, goal: Goal, context: Context) -> None:
        self.pool, self.goal, self.teacher = pool, goal, find_teacher(pool, columns, context)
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
            batch = self._next_batch(wanted, context) if len(kept) else self._first_batch(wanted, context)
            self.selection = Selection(np.sort(np.concatenate([kept, batch])), self.selection.columns)
            self._student = None

    def _first_batch(self, wanted: int, context: Context) -> Ints:
        """A stratified sample of the rows that suit the goal, with every class."""
        table = self.pool.table
        rows = shuffled_by_class(table.strata, self._rng)[: max(4 * wanted, _FEWEST_CANDIDATES)]
        suits = self.goal.suits(table.take(rows), self.teacher.answers(rows, context))
        rows = rows[np.argsort(~suits, kind="stable")]
        place = pd.Series(rows).groupby(table.strata[rows]).cumcount().to_numpy()
        return rows[np.argsort(np.minimum(place, _FIRST_OF_EACH_CLASS), kind="stable")[:wanted]]

    def _next_batch(self, wanted: int, context: Context) -> Ints:
        rows = np.delete(np.arange(self.pool.table.n_rows), self.selection.rows)
        most = np.clip(_CANDIDATES_PER_ROW * wanted, _FEWEST_CANDIDATES, max(_MANY_CANDIDATES, 3 * wanted))
        if len(rows) > most:
            rows = np.sort(self._rng.choice(rows, most, replace=False))
        candidates, taught = self.pool.readable.take(rows), self.teacher.answers(rows, context)
        chances = self.goal.chances(candidates, taught, self.student(context).predict(candidates, context))
        # Where too few rows lag, the batch is filled with those that suit the goal.
        chances = chances / (chances.max() or 1) + 1e-12 * self.goal.suits(candidates, taught)
        return rows[draw(chances, wanted, self._rng)]

    def swap(self, context: Context) -> None:
        """Swap a few random rows for lagging ones, again and again, whenever that brings the student closer.

        Each try asks the student about the whole pool, so a large pool is left alone.
        """
        table, rows, columns = self.pool.readable, self.selection.rows, self.selection.columns
        n_swapped = min(max(2, int(len(rows) * float(os.environ.get("SW",.03)))), len(rows), table.n_rows - len(rows))
        if table.n_rows > _MOST_SWAPPED_POOL:
            return
        taught = self.teacher.answers(table.everything.rows, context)
        best = self.student(context).predict(table, context)
        for _ in range(int(os.environ.get("TR",_SWAPS))):
            chances = self.goal.chances(table, taught, best)
            rest = np.delete(table.everything.rows, rows)
            staying = np.delete(rows, self._rng.choice(len(rows), n_swapped, replace=False))
            tried = Selection.of([*staying, *rest[draw(chances[rest], n_swapped, self._rng)]], columns)
            if not table.is_numeric and not np.isin(table.y[rows], table.y[tried.rows]).all():
                continue
            student = self.pool.train(tried, context)
            answers = student.predict(table, context)
            if self.goal.distances(table, taught, answers).sum() < self.goal.distances(table, taught, best).sum():
                self.selection, self._student, rows, best = tried, student, tried.rows, answers


def draw(chances: Floats, n_rows: int, rng: np.random.Generator) -> Ints:
    """Positions drawn without replacement, in proportion to their chances (Efraimidis and Spirakis, 2006)."""
    return np.argsort(rng.exponential(size=len(chances)) / (chances + 1e-100), kind="stable")[:n_rows]


def schedule(first: int, last: int) -> list[int]:
    """The sizes on the way to `last`. Batches are small, since all of one is drawn for the same faults."""
    sizes = [min(first, last)]
    while sizes[-1] < last:
        size = sizes[-1]
        sizes.append(min(last, size + max(5, first // 3, size // (8 if size < 20_000 else 3))))
    return sizes
