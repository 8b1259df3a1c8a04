"""LEM2, and its extension to numbers, MLEM2."""

from typing import Any, ClassVar

import numpy as np

from tabsift.estimators.constraints import Constraint, one_of
from tabsift.roughsets import DISCRETISERS
from tabsift.rules.covering.bins import Bins
from tabsift.rules.covering.cover import Choice, CoveringLearner, Grow
from tabsift.rules.covering.lem2_kernel import Blocks, grow_complex
from tabsift.runtime.arrays import Mask
from tabsift.runtime.context import Context
from tabsift.table import Table


class LEM2(CoveringLearner):
    """Cover each class with minimal rules, adding the condition that keeps most of its uncovered rows.

    This is LEM2 (Grzymala-Busse, 1992). A tie goes to the condition that the fewest rows satisfy, then to the
    first. Needless conditions are dropped newest first, and then needless rules. A missing cell satisfies no
    condition, so a row that only its missing cells tell from another class stays uncovered.
    The rules vote as in LERS.

    Parameters
    ----------
    discretiser
        ``midpoints`` is MLEM2 (Grzymala-Busse, 2002), in which each midpoint between a number's adjacent
        values offers "at most" and "above". ``width`` and ``mdl`` cut numbers into bins beforehand.
    approximation
        Which class covers identical rows that have different labels: with ``lower`` none, giving certain
        rules; with ``upper`` each, giving possible rules; with ``majority`` their commonest.
    max_rows
        A taller table is sampled down to this.
    random_state
        Seeds that sample.

    Examples
    --------
    >>> X = [[1.5], [2.5], [3.5], [4.5], [5.5]]
    >>> LEM2().fit(X, list("AABBA")).explain([[4.0]])["reason"].tolist()
    ['if 3 < x0 <= 5 then class = B']
    """

    constraints: ClassVar[dict[str, Constraint]] = {"discretiser": one_of("midpoints", *DISCRETISERS)}

    def __init__(
        self,
        discretiser: str = "midpoints",
        approximation: str = "majority",
        *,
        max_rows: int = 20_000,
        random_state: Any = 0,
    ) -> None:
        self.discretiser = discretiser
        self.approximation = approximation
        self.max_rows = max_rows
        self.random_state = random_state

    def _bins(self, table: Table, context: Context) -> Bins:
        return Bins(table, self.discretiser, context)

    def _grower(self, bins: Bins, concept: Mask) -> Grow:
        ordered = ~bins.table.schema.is_category & (self.discretiser == "midpoints")
        blocks = Blocks(bins.cells, bins.starts, ordered, *bins.rows_by_bin)
        chosen = np.empty((2 * len(bins), 2), dtype=np.intp)

        def grow(goal: Mask) -> tuple[list[Choice], Mask]:
            inside = np.ones(len(goal), dtype=bool)
            counts = bins.histogram(np.flatnonzero(goal))
            length = grow_complex(blocks, concept, goal, counts, inside, chosen)
            return list(map(tuple, chosen[:length].tolist())), goal & inside

        return grow
