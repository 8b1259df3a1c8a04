"""Held-out errors along a path. The audit and the search are both redone in each fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tabsift.joint.sift.guide import Guide
from tabsift.labels import assess
from tabsift.learners import train
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.context import Context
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

    def __repr__(self) -> str:
        return f"Step(n_rows={self.n_rows}, n_columns={self.n_columns}, error={self.error:.4f})"


class Validation:
    """Guides for each fold's training rows and, last, for the rows that the result is drawn from.

    A path is traced on every guide alike. With `reuse_holdout`, a large table's result is the very
    selection that was validated, which halves the work and forgoes only the held-out rows.
    """

    def __init__(
        self, table: Table, seed: int, context: Context, most_rows: int, reuse_holdout: bool
    ) -> None:
        rng = np.random.default_rng(seed)
        sample = stratified_sample(table.labels, most_rows, rng)
        folds = 5 if table.n_rows <= _SMALL_TABLE else 3
        splits = validation_splits(table.labels[sample], folds, rng, _MOST_FOLDED)
        if len(sample) < table.n_rows:
            context.note(f"Sift validated its sizes on a sample of {len(sample):,} rows.")
        parts = [sample[known] for known, _ in splits]
        if not (reuse_holdout and len(splits) == 1):
            parts.append(np.arange(table.n_rows))

        def guide_for(rows: Ints) -> Guide:
            known = table if len(rows) == table.n_rows else table.take(rows)
            return Guide.of(known, assess(known, context if rows is parts[-1] else context.aside(), seed))

        # A large table's audit has enough blocks of its own for every thread.
        self.guides = (
            context.map(guide_for, parts) if len(splits) > 1 else [guide_for(rows) for rows in parts]
        )
        self.held_out = [table.take(sample[rows]) for _, rows in splits]
        self._held_out_rows = sample[np.concatenate([rows for _, rows in splits])]
        self.labels = table.labels[self._held_out_rows]
        self._table, self._result_rows, self._context = table, parts[-1], context

    def step(self, classifier: Any, selections: Sequence[Selection], distrust_result: bool = False) -> Step:
        """Score a selection from each guide.

        A random sample of a small table can fail where the folds' samples did not. With `distrust_result`,
        a result that errs more on its own table than the folds do on held-out rows gets that worse score.
        """
        wrong = self._wrong(classifier, selections)
        if distrust_result and len(self.held_out) > 1:
            trained = train(classifier, self.guides[-1].table, selections[-1], self._context)
            predicted = trained.classify(self._table.take(self._held_out_rows), self._context)
            wrong = max(wrong, predicted != self.labels, key=np.mean)
        return Step(Selection(self._result_rows[selections[-1].rows], selections[-1].columns), wrong)

    def untouched(self, classifier: Any) -> Step:
        """The step that keeps everything."""
        return Step(
            self._table.everything, self._wrong(classifier, [g.table.everything for g in self.guides])
        )

    def _wrong(self, classifier: Any, selections: Sequence[Selection]) -> Mask:
        def predict(fold: int) -> Ints:
            trained = train(classifier, self.guides[fold].table, selections[fold], self._context)
            return trained.classify(self.held_out[fold], self._context)

        return np.concatenate(self._context.map(predict, range(len(self.held_out)))) != self.labels
