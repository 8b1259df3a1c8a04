"""Build the pieces that fusion methods unite: the table condensed on each candidate set of columns."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tabsift.columns import TypicalTestors
from tabsift.estimators import ColumnSelector, JointSelector, RowSelector, Selector
from tabsift.estimators.constraints import NONE, Constraint
from tabsift.joint.fusion.scoring import Piece, Scorer
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context, Item
from tabsift.table import Selection, Table

CANDIDATES = NONE | Constraint(
    "a method that selects columns, such as testors", lambda v: isinstance(v, ColumnSelector | JointSelector)
)
CONDENSER = NONE | Constraint("a method that selects rows, such as cnn", lambda v: isinstance(v, RowSelector))


class Recipe(NamedTuple):
    """How to make a piece: condense these rows of the validation's training table, then score them."""

    scorer: Scorer
    rows: Ints
    condenser: RowSelector

    def condense(self, columns: Ints, context: Context) -> Selection:
        projected = self.scorer.training.take(columns=columns).take(self.rows)
        return Selection.of(self.rows[self.condenser.select_rows(projected, context.aside())], columns)

    def pieces(
        self, column_sets: Sequence[Ints], context: Context, label: str = "Building pieces"
    ) -> list[Piece]:
        """A piece for each set of columns, best first."""
        if len(column_sets) == 1:
            return [self.scorer.judge(self.condense(column_sets[0], context), context)]
        return self._ranked(_built, column_sets, context, label)

    def judged(self, unions: Sequence[Selection], context: Context) -> list[Piece]:
        """Each union as a piece, best first."""
        return self._ranked(_judged, unions, context, "Uniting pieces")

    def _ranked(
        self, work: Callable[["Recipe", Item], Piece], items: Sequence[Item], context: Context, label: str
    ) -> list[Piece]:
        if self.scorer.own_rows is not None:
            context = context.for_work(len(self.rows) * self.scorer.scored.cells.size)
        return sorted(context.spread(work, self, items, label), key=lambda piece: piece.rank)


def _built(recipe: Recipe, columns: Ints) -> Piece:
    return _judged(recipe, recipe.condense(columns, Context()))


def _judged(recipe: Recipe, selection: Selection) -> Piece:
    return recipe.scorer.judge(selection, Context())


def candidate_sets(method: Selector | None, table: Table, context: Context) -> list[Ints]:
    """The distinct sets of columns that a method offers, or the one that it selects. ``None`` is testors."""
    method = TypicalTestors() if method is None else method
    method.check_parameters()
    if callable(offer := getattr(method, "candidates", None)):
        offered = offer(table, context)
    else:
        offered = [method.select(table, context).columns]
    distinct = dict.fromkeys(tuple(np.unique(columns)) for columns in offered if len(columns))
    return [np.array(columns, dtype=np.intp) for columns in distinct] or [np.arange(table.n_columns)]
