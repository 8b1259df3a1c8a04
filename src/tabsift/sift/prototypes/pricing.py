"""Prototypes and columns at a range of prices.

The search maximises the soft label that each scoring point gives to its nearest prototype's class,
less a price for each prototype and column. Prices are in rows classified rightly.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from tabsift.runtime.context import Context
from tabsift.sift.budget import Budget
from tabsift.sift.prototypes.guide import Guide
from tabsift.sift.prototypes.problem import pose_problem
from tabsift.sift.prototypes.search import Search
from tabsift.sift.prototypes.search_kernel import Problem
from tabsift.table import Selection

#: Columns are chosen at the anchor, and revised on the way from it.
ANCHOR_PRICE = 0.15
COLUMN_PRICE = 0.35
#: Beyond this many rows, the anchor and the column price grow in proportion.
_PRICED_ROWS = 1000
#: Prices double so many times above the anchor, and take two steps below it.
_COARSER_STEPS = 4


@dataclass(frozen=True, eq=False)
class Pricing:
    """The searches on one guide."""

    guide: Guide
    budget: Budget
    rng: np.random.Generator
    context: Context

    def by_price(self, chooses_columns: bool = True) -> list[Selection]:
        """A selection for each price, from the highest down: found at the anchor, then outward from it."""
        coarser = [self._anchor * 2**step for step in range(1, _COARSER_STEPS + 1)]
        finer = np.geomspace(self._anchor, ANCHOR_PRICE / 4, 3)[1:].tolist()
        start = self._at_anchor(chooses_columns)
        walks = [
            [self._search(price, drops=chooses_columns) for price in coarser],
            [self._search(price, adds=chooses_columns) for price in finer],
        ]

        def walk(outward: list[Search]) -> list[Selection]:
            return list(
                accumulate(outward, lambda found, search: search.from_neighbour(found), initial=start)
            )

        up, down = self.context.map(walk, walks)
        return [self._in_table(found) for found in (*up[:0:-1], *down)]

    def at_anchor(self, chooses_columns: bool = True) -> Selection:
        return self._in_table(self._at_anchor(chooses_columns))

    def _at_anchor(self, chooses_columns: bool) -> Selection:
        search = self._search(self._anchor, adds=chooses_columns, drops=chooses_columns)
        return search.from_scratch(np.searchsorted(self.guide.candidates, self.guide.representatives))

    def _search(self, price: float, adds: bool = False, drops: bool = False) -> Search:
        problem, row_credit = self._problem
        column_price = max(COLUMN_PRICE * self._anchor / ANCHOR_PRICE, price / 2)
        costs, [rng] = (price * row_credit, column_price * row_credit), self.rng.spawn(1)
        return Search(problem, self.guide.column_order, *costs, self.budget, rng, self.context, adds, drops)

    def _in_table(self, found: Selection) -> Selection:
        return Selection(self.guide.candidates[found.rows], found.columns)

    @property
    def _anchor(self) -> float:
        return ANCHOR_PRICE * max(1.0, self.guide.table.n_rows / _PRICED_ROWS)

    @cached_property
    def _problem(self) -> tuple[Problem, float]:
        return pose_problem(self.guide, self.rng)
