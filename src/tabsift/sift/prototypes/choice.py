"""The one rule that chooses a size."""

import math
from dataclasses import dataclass

from tabsift.evaluation.judging import Repeat
from tabsift.sift.budget import Budget
from tabsift.table import Selection

TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class Step:
    """A selection, and how its kind did on held-out rows.

    Attributes
    ----------
    error
        The weighted share of rows whose given label was not predicted.
    score, margin, loss
        The user's metric, the margin of its difference from the untouched table's, and how far it is from
        perfect.
    hurts
        Whether a verdict on these rows would say so.
    repeat
        Makes the same kind of selection in a verdict's fold.
    """

    selection: Selection
    error: float
    score: float
    margin: float
    loss: float
    hurts: bool
    repeat: Repeat


def choose(path: list[Step], tolerance: float, budget: Budget, by_columns: bool = False) -> Step:
    def cost(step: Step) -> tuple[bool, float]:
        size = len(step.selection.columns if by_columns else step.selection.rows)
        return step.hurts, step.loss + tolerance * math.log2(size)

    return min((step for step in path if budget.allows(step.selection)), key=cost)
