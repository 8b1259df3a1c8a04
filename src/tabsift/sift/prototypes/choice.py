"""The one rule that chooses a size.

A step qualifies if its held-out loss is within the tolerance of the untouched table's, and a verdict would
not say that it hurts. Of those, the one with the least ``loss + tolerance × log2(cells)`` wins: twice the
cells must gain more than the tolerance.
"""

import math
from dataclasses import dataclass, replace

from tabsift.evaluation.judging import Repeat
from tabsift.sift.budget import Budget
from tabsift.table import Selection


def default_tolerance(loss: float, standard_error: float) -> float:
    """From the untouched table's loss: a point, but less where there is hardly any loss to hide it in.

    It is more where that loss is uncertain, so that luck buys no cells.
    """
    return min(0.01, abs(loss)) + standard_error / 4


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
    standard_error
        Of the score itself.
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
    standard_error: float
    hurts: bool
    repeat: Repeat


def choose(path: list[Step], tolerance: float, budget: Budget) -> Step:
    """From a path that ends with the untouched table. If no step in budget qualifies, the best."""

    def cost(step: Step) -> float:
        return step.loss + tolerance * math.log2(math.prod(step.selection.size))

    allowed = [step for step in path if budget.allows(step.selection)]
    qualified = [step for step in allowed if step.loss <= path[-1].loss + tolerance and not step.hurts]
    return min(qualified, key=cost) if qualified else min(allowed, key=lambda step: step.loss)


def rare_class_objects(path: list[Step], tolerance: float, budget: Budget) -> bool:
    """Whether the step that wins on the metric is barred, though it is not clearly worse on the metric."""
    unbarred = [replace(step, hurts=False) for step in path]
    favourite = path[unbarred.index(choose(unbarred, tolerance, budget))]
    return favourite.hurts and favourite.loss - path[-1].loss <= favourite.margin
