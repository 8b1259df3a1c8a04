"""The samples and the shortlist that keep ROFS quick on tall tables and with slow classifiers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tabsift.evaluation import holdout, make_folds
from tabsift.joint.fusion.pieces import Recipe
from tabsift.joint.fusion.scoring import Scorer
from tabsift.learners import describe_learner, is_one_nn, most_training_rows
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Table
from tabsift.table.sampling import stratified_sample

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

    def scorer(self, table: Table, context: Context) -> tuple[Ints, Scorer]:
        """The rows that may be selected, and how selections from them are scored."""
        most_scored = table.n_rows if self.exact else MOST_SCORED
        if is_one_nn(self.classifier) and table.rows.times is None:
            scored = stratified_sample(table.labels, most_scored, self.rng)
            if len(scored) < table.n_rows:
                context.note(f"ROFS scored its pieces on a seeded sample of {len(scored):,} rows.")
            return np.arange(table.n_rows), Scorer.leave_one_out(table, scored)

        if table.n_rows == np.count_nonzero(table.class_counts):
            return np.arange(table.n_rows), Scorer(table, table, None, self.classifier)
        if table.rows.times is None:
            training, scored = holdout(table, self.rng, min(-(-table.n_rows // 4), most_scored))
        else:
            [(training, scored)] = make_folds(table, self.rng, n_folds=1).splits
        if not self.exact:
            most_trained = most_training_rows(self.classifier)
            training = training[stratified_sample(table.labels[training], most_trained, self.rng)]
        context.note(
            f"ROFS chose among {len(training):,} of the {table.n_rows:,} rows, and scored "
            f"{describe_learner(self.classifier)} on a holdout of {len(scored):,} "
            f"{'others' if table.rows.times is None else 'later ones'}."
        )
        return training, Scorer(table.take(training), table.take(scored), None, self.classifier)

    def shortlist(self, column_sets: list[Ints], recipe: Recipe, context: Context) -> list[Ints]:
        """As many sets as can be afforded: those whose trial pieces do best with 1-NN."""
        room = max(FEWEST_PIECES, MOST_CONDENSED // len(recipe.rows))
        if not is_one_nn(self.classifier):
            room = min(room, MOST_TRAINED_PIECES)
        if self.exact or len(column_sets) <= room:
            return column_sets
        training = recipe.scorer.training
        sample = recipe.rows[stratified_sample(training.labels[recipe.rows], TRIAL_ROWS, self.rng)]
        scored = stratified_sample(training.labels, MOST_SCORED, self.rng)
        trial = Recipe(Scorer.leave_one_out(training, scored), sample, recipe.condenser)
        context.note(
            f"ROFS built pieces for the {room} of {len(column_sets):,} sets of columns "
            f"that did best in a trial of 1-NN on {len(sample):,} rows."
        )
        return [
            piece.selection.columns for piece in trial.pieces(column_sets, context, "Trying columns")[:room]
        ]
