"""Rows and columns for a classifier other than 1-NN, found by asking that classifier.

A handful of prototypes would starve it. Instead the credible rows are thinned: first the columns
that it leans on least, then the rows that it learns least from.
"""

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from tabsift.learners import most_training_rows, resolve_learner, train
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.sift.budget import Budget
from tabsift.sift.thinning_choice import Path, smallest_near_best
from tabsift.sift.thinning_guide import Guide
from tabsift.sift.thinning_validation import Step, Validation
from tabsift.table import Selection, Table
from tabsift.table.sampling import stratified_sample

#: Each step keeps this share of the columns, or of the rows.
COLUMN_STEP, ROW_STEP = 0.75, 0.7
#: The chance of staying for a row far from every border, beside 1 more for a row on one.
EASY_ROW_CHANCE = 0.05
_FIRST_OF_EACH_CLASS = 4
#: With fewer rows, a classifier's fit is too unstable for validation to vouch for it.
_FEWEST_ROWS = 40
#: Thinning stops this far above the best error.
_GIVE_UP = 0.025
#: Wider tables are halved by the audit's ranking, since shuffling each column would take too long.
_MOST_SHUFFLED_COLUMNS = 64
_SHUFFLED_ROWS = 400
_STAND_IN_TREES = 32


def thinning_path(
    table: Table, classifier: Any, tolerance: float, budget: Budget, seed: int, context: Context
) -> Path:
    """Thin the columns as far as they allow, then the rows."""
    validation = Validation(table, seed, context, most_training_rows(classifier))
    learner, guides = _stand_in(classifier), validation.guides
    orders = [_rows_by_worth(guide, np.random.default_rng(seed)) for guide in guides]
    fewest_rows = len(guides[-1].representatives)
    top_share = min(1.0, budget.rows / len(orders[-1]))

    def selections(share: float, columns: list[Ints]) -> list[Selection]:
        counts = [min(max(round(share * len(order)), fewest_rows), budget.rows) for order in orders]
        return [
            Selection.of(order[:count], kept)
            for order, count, kept in zip(orders, counts, columns, strict=True)
        ]

    def narrowing() -> Iterator[list[Selection]]:
        current = selections(top_share, [guide.table.everything.columns for guide in guides])
        while True:
            if (width := len(current[-1].columns)) <= budget.columns:
                yield current
            if width == 1:
                return
            fewer = (
                width // 2 if width > _MOST_SHUFFLED_COLUMNS else min(width - 1, ceil(COLUMN_STEP * width))
            )
            ranked = context.map(
                lambda pair: _columns_by_worth(pair[0], pair[1], learner, seed, context),
                list(zip(guides, current, strict=True)),
            )
            fewer = max(fewer, budget.columns) if width > budget.columns else fewer
            current = selections(top_share, [columns[:fewer] for columns in ranked])

    def shortening(columns: list[Ints]) -> Iterator[list[Selection]]:
        share = top_share
        while (share := share * ROW_STEP) * len(orders[-1]) >= max(_FEWEST_ROWS, 2 * fewest_rows):
            yield selections(share, columns)

    def follow(
        trail: Iterator[list[Selection]], best: float, sampled: bool
    ) -> tuple[list[Step], list[list[Selection]]]:
        steps, tried = [], []
        for current in trail:
            with context.progress("Thinning rows" if sampled else "Thinning columns", 1):
                steps.append(validation.step(learner, current, distrust_result=sampled))
            tried.append(current)
            if steps[-1].error > (best := min(best, steps[-1].error)) + _GIVE_UP:
                break
        return steps[::-1], tried[::-1]

    narrowed, tried = follow(narrowing(), 1.0, sampled=top_share < 1)
    place = smallest_near_best(narrowed, tolerance)
    columns = [selection.columns for selection in tried[place]]
    shortened, _ = follow(shortening(columns), narrowed[place].error, sampled=True)
    return Path([*shortened, *narrowed[place:]], iter(()), validation.untouched(learner), validation.labels)


def _stand_in(classifier: Any) -> Any:
    """The classifier, with fewer trees if it is a forest: enough to compare selections."""
    learner = clone(resolve_learner(classifier))
    parameters = learner.get_params(deep=False)
    if "bootstrap" in parameters and "n_estimators" in parameters:
        learner.set_params(n_estimators=min(parameters["n_estimators"], _STAND_IN_TREES))
    return learner


def _rows_by_worth(guide: Guide, rng: np.random.Generator) -> Ints:
    """The credible rows: a few of each class in turn, then at random, favouring those near a border.

    Rows on the wrong side of it come last: favouring them would teach the exceptions as the rule.
    """
    rows = guide.credible_rows()
    chances = (EASY_ROW_CHANCE + guide.closeness[rows]) * (0.01 + guide.agreement[rows] ** 3)
    rows = rows[np.argsort(rng.exponential(size=len(rows)) / chances)]
    place_in_class = pd.Series(rows).groupby(guide.table.labels[rows]).cumcount().to_numpy()
    return rows[np.argsort(np.minimum(place_in_class, _FIRST_OF_EACH_CLASS), kind="stable")]


def _columns_by_worth(guide: Guide, kept: Selection, learner: Any, seed: int, context: Context) -> Ints:
    """The kept columns, by how much shuffling each moves the classifier away from the soft labels."""
    if len(kept.columns) > _MOST_SHUFFLED_COLUMNS:
        return guide.column_order[np.isin(guide.column_order, kept.columns)]
    rng, labels = np.random.default_rng(seed), guide.table.labels
    rows = kept.rows[stratified_sample(labels[kept.rows], most_training_rows(learner), rng)]
    known = guide.table.take(rows, kept.columns)
    trained = train(learner, known, known.everything, context)

    # Small tables repeat their rows, each time with other donors.
    probes = np.resize(stratified_sample(known.labels, _SHUFFLED_ROWS, rng), _SHUFFLED_ROWS)
    donors = known.cells[rng.integers(known.n_rows, size=len(probes))]
    shuffled = np.vstack(
        [np.where(mask, donors, known.cells[probes]) for mask in np.eye(known.n_columns, dtype=bool)]
    )
    answers = trained.probabilities(Table(known.schema, shuffled, np.full(len(shuffled), -1)), context)
    misses = answers.reshape(known.n_columns, len(probes), -1) - guide.soft_labels[rows[probes]]
    return kept.columns[np.argsort(-np.square(misses).sum(axis=(1, 2)), kind="stable")]
