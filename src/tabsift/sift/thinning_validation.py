"""Held-out errors along a path. The audit and the search are both redone in each fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tabsift.labels import audit_table
from tabsift.learners import train
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.context import Context
from tabsift.sift.thinning_guide import Guide
from tabsift.table import Selection, Table
from tabsift.table.sampling import stratified_sample, validation_splits

#: Small tables need more folds, so that each trains on nearly everything.
_SMALL_TABLE = 400
_MOST_FOLDED = 8000


@dataclass(frozen=True, eq=False)
class Step:
    """One selection on the path, with its outcome on each held-out row."""

    selection: Selection
    wrong: Mask

    @property
    def n_rows(self) -> int:
        return len(self.selection.rows)

    @property
    def n_columns(self) -> int:
        return len(self.selection.columns)

    @property
    def error(self) -> float:
        """The share of held-out rows whose given label was not predicted."""
        return float(self.wrong.mean()) if len(self.wrong) else np.nan


class Validation:
    """Guides for each fold's training rows and, last, for the rows that the result is drawn from.

    A path is traced on every guide alike.

    Parameters
    ----------
    most_rows
        Folds are cut from a sample of at most this size.
    repeats
        How many times to shuffle and cut them.
    pool_size
        If given, a table large enough for a single holdout gets a single guide, to this many of its
        training rows. The result is then the very selection that was validated.
    """

    def __init__(
        self,
        table: Table,
        seed: int,
        context: Context,
        most_rows: int,
        repeats: int = 1,
        pool_size: int | None = None,
    ) -> None:
        rng = np.random.default_rng(seed)
        sample = stratified_sample(table.labels, most_rows, rng)
        if len(sample) < table.n_rows:
            context.note(f"Sift validated its sizes on a sample of {len(sample):,} rows.")
        folds = 5 if table.n_rows <= _SMALL_TABLE else 3
        splits = [
            split
            for _ in range(repeats)
            for split in validation_splits(table.labels[sample], folds, rng, _MOST_FOLDED)
        ]
        self._table, self._context = table, context
        self._known = [sample[known] for known, _ in splits]
        self._held_out_rows = sample[np.concatenate([held_out for _, held_out in splits])]
        self._held_out = [table.take(sample[held_out]) for _, held_out in splits]
        self.labels = table.labels[self._held_out_rows]

        pools = [*self._known, np.arange(table.n_rows)]
        if pool_size and len(splits) == 1:
            pools = [pools[0][stratified_sample(table.labels[pools[0]], pool_size, rng)]]
        self._result_rows = pools[-1]

        def guide_for(rows: Ints) -> Guide:
            pool = table if len(rows) == table.n_rows else table.take(rows)
            return Guide.of(
                pool, audit_table(pool, context if rows is pools[-1] else context.aside(), seed).by_class
            )

        # A large table's audit has enough blocks of its own for every thread.
        self.guides = context.map(guide_for, pools) if len(splits) > 1 else list(map(guide_for, pools))

    def step(self, classifier: Any, selections: Sequence[Selection], distrust_result: bool = False) -> Step:
        """Score a selection from each guide.

        A random sample of a small table can fail where the folds' samples did not. With `distrust_result`,
        a result that errs more on its own table than the folds do on held-out rows gets that worse score.
        """
        wrong = self._wrong(classifier, [guide.table for guide in self.guides], selections)
        if distrust_result and len(self._known) > 1:
            trained = train(classifier, self.guides[-1].table, selections[-1], self._context)
            predicted = trained.classify(self._table.take(self._held_out_rows), self._context)
            wrong = max(wrong, predicted != self.labels, key=np.mean)
        return Step(Selection(self._result_rows[selections[-1].rows], selections[-1].columns), wrong)

    def untouched(self, classifier: Any) -> Step:
        """The step that keeps everything."""
        tables = [self._table.take(rows) for rows in self._known]
        return Step(self._table.everything, self._wrong(classifier, tables, [t.everything for t in tables]))

    def _wrong(self, classifier: Any, tables: Sequence[Table], selections: Sequence[Selection]) -> Mask:
        def predict(fold: int) -> Ints:
            trained = train(classifier, tables[fold], selections[fold], self._context)
            return trained.classify(self._held_out[fold], self._context)

        return np.concatenate(self._context.map(predict, range(len(self._known)))) != self.labels
