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
from tabsift.sift.teacher import OwnTeacher, find_teacher
from tabsift.table import Selection, Table
from tabsift.table.sampling import shuffled_by_class

#: A batch is drawn from so many times its size of candidates, or four times if they are dear to score.
_CANDIDATES_PER_ROW, _FEWEST_CANDIDATES, _MANY_CANDIDATES = 14, 1000, 60_000
#: Some learners hold out rows of each class for themselves.
_FIRST_OF_EACH_CLASS = 5
#: Beyond so many rows, a fit costs more than a small batch gains.
_MANY_ROWS, _MOST_FIRST_ROWS = 20_000, 5000
#: Shares of random rows in a linear student's batch, and the rows on which they are compared.
_DILUTIONS, _PROBES = (0.0, 0.5, 0.8), 2000
#: Swaps are tried so many times, or until so many rows have been trained on.
_SWAPS, _SWAP_EFFORT = 80, 30_000
_SWAPPED_SHARE, _MOST_SWAPPED_POOL = 0.03, 6000


class Growth:
    """A selection from a pool, on fixed columns, that is enlarged batch by batch.

    Attributes
    ----------
    selection
        The rows so far.
    """

    def __init__(self, pool: Pool, start: Selection, goal: Goal, context: Context) -> None:
        self.pool, self.teacher = pool, find_teacher(pool, start.columns, context)
        self.goal = goal.with_noise_of(self.teacher.answers(pool.sample(_FEWEST_CANDIDATES), context))
        self.selection = start
        self._student: Trained | None = None
        self._rng, self._fewest = np.random.default_rng(pool.seed), _fewest_rows(pool.table)

    def student(self, context: Context) -> Trained:
        """The learner, trained on the rows so far."""
        if self._student is None:
            self._student = self.pool.train(self.selection, context)
        return self._student

    def grow_to(self, n_rows: int, context: Context) -> None:
        """Add one batch. Rows without weight teach nothing, so growth ends with the others."""
        table, kept = self.pool.table, self.selection.rows
        wanted = min(max(min(n_rows, len(table.weighty_rows)), self._fewest), table.n_rows) - len(kept)
        if wanted <= 0:
            return
        batch = self._next_batch(wanted, context) if len(kept) else self._first_batch(wanted, context)
        if len(kept) and isinstance(self.teacher, OwnTeacher):
            self.selection, self._student = self._diluted(batch, context)
        else:
            self.selection, self._student = self._with(batch), None

    def _with(self, *batches: Ints) -> Selection:
        return Selection(np.sort(np.concatenate([self.selection.rows, *batches])), self.selection.columns)

    def _diluted(self, batch: Ints, context: Context) -> tuple[Selection, Trained]:
        """Every lagging row pulls a linear student the same way, so that a whole batch can overshoot.

        Random rows replace none, half or most of it, whichever brings the student closest.
        """
        pool = self.pool
        others = self._rng.permutation(np.setdiff1d(pool.table.weighty_rows, self._with(batch).rows))
        probes = pool.sample(_PROBES)
        table, taught = pool.readable.take(probes), self.teacher.answers(probes, context)

        def tried(share: float) -> tuple[float, Selection, Trained]:
            n_random = min(int(share * len(batch)), len(others))
            selection = self._with(batch[: len(batch) - n_random], others[:n_random])
            student = pool.train(selection, context)
            return (
                self.goal.total_distance(table, taught, student.predict(table, context)),
                selection,
                student,
            )

        return min(context.map(tried, _DILUTIONS), key=lambda each: each[0])[1:]

    def _first_batch(self, wanted: int, context: Context) -> Ints:
        """A stratified sample of the rows that suit the goal, with every class."""
        table = self.pool.table
        rows = shuffled_by_class(table.strata, self._rng)
        rows = rows[np.isin(rows, table.weighty_rows) | (np.arange(len(rows)) < self._fewest)]
        rows = rows[: max(4 * wanted, _FEWEST_CANDIDATES)]
        suitability = self.goal.suitability(table.take(rows), self.teacher.answers(rows, context))
        rows = rows[np.lexsort([suitability == 0, suitability < self._rng.random(len(rows))])]
        place = pd.Series(rows).groupby(table.strata[rows]).cumcount().to_numpy()
        return rows[np.argsort(np.minimum(place, _FIRST_OF_EACH_CLASS), kind="stable")[:wanted]]

    def _next_batch(self, wanted: int, context: Context) -> Ints:
        rows = np.setdiff1d(self.pool.table.weighty_rows, self.selection.rows, assume_unique=True)
        many = 0 if self.pool.is_slow else _MANY_CANDIDATES
        most = max(_FEWEST_CANDIDATES, 4 * wanted, min(_CANDIDATES_PER_ROW * wanted, many))
        if len(rows) > most:
            rows = np.sort(self._rng.choice(rows, most, replace=False))
        candidates, taught = self.pool.readable.take(rows), self.teacher.answers(rows, context)
        chances = self.goal.chances(candidates, taught, self.student(context).predict(candidates, context))
        # Where too few rows lag, the batch is filled with those that suit the goal.
        chances = chances / (chances.max() or 1) + 1e-12 * self.goal.suitability(candidates, taught)
        return rows[draw(chances, wanted, self._rng)]

    def swap(self, context: Context) -> None:
        """Swap a few random rows for lagging ones, again and again, whenever that brings the student closer.

        Each try asks the student about the whole pool, so a large pool is left alone.
        """
        table, goal = self.pool.readable, self.goal
        if table.n_rows > _MOST_SWAPPED_POOL:
            return
        everything, n_kept = table.everything.rows, len(self.selection.rows)
        n_swapped = min(max(2, int(_SWAPPED_SHARE * n_kept)), n_kept, table.n_rows - n_kept)
        taught, best = (
            self.teacher.answers(everything, context),
            self.student(context).predict(table, context),
        )
        for _ in range(min(_SWAPS, _SWAP_EFFORT // n_kept)):
            kept, rest = self.selection.rows, np.delete(everything, self.selection.rows)
            staying = np.delete(kept, self._rng.choice(n_kept, n_swapped, replace=False))
            coming = rest[draw(goal.chances(table, taught, best)[rest], n_swapped, self._rng)]
            tried = Selection.of([*staying, *coming], self.selection.columns)
            if _fewest_rows(table.take(tried.rows)) < self._fewest:
                continue
            student = self.pool.train(tried, context)
            answers = student.predict(table, context)
            if goal.total_distance(table, taught, answers) < goal.total_distance(table, taught, best):
                self.selection, self._student, best = tried, student, answers


def draw(chances: Floats, n_rows: int, rng: np.random.Generator) -> Ints:
    """Positions drawn without replacement, in proportion to their chances (Efraimidis and Spirakis, 2006)."""
    return np.argsort(rng.exponential(size=len(chances)) / (chances + 1e-100), kind="stable")[:n_rows]


def schedule(pool: Pool, last: int, finely: bool = False) -> list[int]:
    """The sizes on the way to `last`, from a fiftieth of the table or a fifth of the way.

    Batches are small while fits are cheap, since all rows of one are drawn for the same faults.
    """
    table = pool.table
    divisor = 10 if finely else 2 if pool.is_wide else 6
    first = min(max(table.n_rows // 50, 150), max(last // 5, 25), _MOST_FIRST_ROWS)
    sizes = [min(max(first, 2 * _fewest_rows(table)), last)]
    while (size := sizes[-1]) < last:
        batch = size // (min(3, divisor) if pool.is_slow or size >= _MANY_ROWS else divisor)
        sizes.append(min(last, size + max(5, 2 * first // divisor, batch)))
    return sizes


def _fewest_rows(table: Table) -> int:
    """A row of each class, or two numbers."""
    return 2 if table.is_numeric else int(np.count_nonzero(table.class_counts))
