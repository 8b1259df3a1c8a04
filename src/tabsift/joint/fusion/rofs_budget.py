"""The samples and the shortlist that keep ROFS quick on tall tables and with slow classifiers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tabsift.joint.fusion.pieces import Recipe
from tabsift.joint.fusion.validation import Validation
from tabsift.learners import describe_learner, is_one_nn, most_training_rows
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Table
from tabsift.table.sampling import shuffled_by_class, stratified_sample

#: The most validation rows.
MOST_SCORED = 10_000
#: The rows that all pieces together may condense, unless that leaves fewer than `FEWEST_PIECES`.
MOST_CONDENSED, FEWEST_PIECES = 1_000_000, 8
#: The pieces for a classifier that has to be trained on each.
MOST_TRAINED_PIECES = 20
#: The filtered rows on which trial pieces rank the sets of columns.
TRIAL_ROWS = 3000


@dataclass(frozen=True)
class Budget:
    """Takes each shortcut unless `exact`, and notes it."""

    classifier: Any
    exact: bool
    rng: np.random.Generator

    def validation(self, table: Table, context: Context) -> tuple[Ints, Validation]:
        """The rows that may be selected, and how selections from them are scored."""
        most_scored = table.n_rows if self.exact else MOST_SCORED
        if is_one_nn(self.classifier):
            scored = stratified_sample(table.labels, most_scored, self.rng)
            if len(scored) < table.n_rows:
                context.note(f"ROFS scored its pieces on a seeded sample of {len(scored):,} rows.")
            return np.arange(table.n_rows), Validation.leave_one_out(table, scored)

        # The order starts with a row of each class, so the holdout never takes a whole class.
        order = shuffled_by_class(table.labels, self.rng)
        n_spare = table.n_rows - int(np.count_nonzero(table.class_counts))
        if not n_spare:
            return np.arange(table.n_rows), Validation(table, table, None, self.classifier)
        n_scored = min(-(-table.n_rows // 4), n_spare, most_scored)
        training, scored = order[:-n_scored], np.sort(order[-n_scored:])
        if not self.exact:
            training = training[: most_training_rows(self.classifier)]
        training = np.sort(training)
        context.note(
            f"ROFS chose among {len(training):,} of the {table.n_rows:,} rows, and scored "
            f"{describe_learner(self.classifier)} on a seeded holdout of {n_scored:,} others."
        )
        return training, Validation(table.take(training), table.take(scored), None, self.classifier)

    def shortlist(self, column_sets: list[Ints], recipe: Recipe, context: Context) -> list[Ints]:
        """As many sets as can be afforded: those whose trial pieces do best with 1-NN."""
        room = max(FEWEST_PIECES, MOST_CONDENSED // len(recipe.rows))
        if not is_one_nn(self.classifier):
            room = min(room, MOST_TRAINED_PIECES)
        if self.exact or len(column_sets) <= room:
            return column_sets
        training = recipe.validation.training
        sample = recipe.rows[stratified_sample(training.labels[recipe.rows], TRIAL_ROWS, self.rng)]
        scored = stratified_sample(training.labels, MOST_SCORED, self.rng)
        trial = Recipe(Validation.leave_one_out(training, scored), sample, recipe.condenser)
        context.note(
            f"ROFS built pieces for the {room} of {len(column_sets):,} sets of columns "
            f"that did best in a trial of 1-NN on {len(sample):,} rows."
        )
        return [
            piece.selection.columns for piece in trial.pieces(column_sets, context, "Trying columns")[:room]
        ]
