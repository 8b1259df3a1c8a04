"""MODLEM."""

from typing import Any, ClassVar

import numpy as np

from tabsift.estimators.constraints import Constraint, one_of
from tabsift.rules.covering.bins import Bins
from tabsift.rules.covering.cover import Choice, CoveringLearner, Grow
from tabsift.rules.covering.modlem_kernel import best_condition, narrow
from tabsift.runtime.arrays import Mask


class MODLEM(CoveringLearner):
    """Cover each class with minimal rules, finding the best cut or set of categories at each step.

    A reconstruction of MODLEM (Stefanowski, 1998). A rule starts from all rows but those of its class
    already covered, and gains the best condition until no other class is left. A condition must keep a row of
    the class and shut out some row of another; a tie goes to more rows of the class, then to the first. A set
    of categories grows, purest first, while its score improves. Needless conditions and rules are then
    dropped, and the rules vote, as in `LEM2`.

    Parameters
    ----------
    criterion
        ``entropy`` minimises the entropy of the class against the rest on both sides of the condition, whose
        own side must be the purer. ``laplace`` maximises the rule's Laplace-corrected confidence.
    approximation, max_rows, random_state
        As in `LEM2`.

    Examples
    --------
    >>> X = [["red"], ["pink"], ["blue"]] * 2
    >>> MODLEM().fit(X, ["warm", "warm", "cold"] * 2).explain([["red"]])["reason"].tolist()
    ['if x0 in {red, pink} then class = warm']
    """

    constraints: ClassVar[dict[str, Constraint]] = {"criterion": one_of("entropy", "laplace")}

    def __init__(
        self,
        criterion: str = "entropy",
        approximation: str = "majority",
        *,
        max_rows: int = 20_000,
        random_state: Any = 0,
    ) -> None:
        self.criterion = criterion
        self.approximation = approximation
        self.max_rows = max_rows
        self.random_state = random_state

    def _grower(self, bins: Bins, concept: Mask) -> Grow:
        is_category, n_classes = bins.table.schema.is_category, bins.table.n_classes
        by_entropy, outside = self.criterion == "entropy", np.flatnonzero(~concept)
        all_negatives = bins.histogram(outside)

        def grow(goal: Mask) -> tuple[list[Choice], Mask]:
            rows, negatives = np.append(np.flatnonzero(goal), outside), all_negatives.copy()
            positives = bins.histogram(np.flatnonzero(goal))
            choices: list[Choice] = []
            while not concept[rows[-1]]:
                allowed = np.zeros(len(bins), dtype=bool)
                column = best_condition(
                    positives, negatives, bins.starts, is_category, by_entropy, n_classes, allowed
                )
                if column < 0:
                    break
                chosen = np.flatnonzero(allowed).tolist()
                choices.append(tuple(chosen) if is_category[column] else (chosen[0], chosen[-1]))
                rows = rows[: narrow(bins.cells, column, allowed, concept, rows, positives, negatives)]
            aimed_at = np.zeros(len(goal), dtype=bool)
            aimed_at[rows] = True
            return choices, aimed_at & goal

        return grow
