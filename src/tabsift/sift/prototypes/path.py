"""The selections that Sift weighs for 1-NN. Every fold makes the same kinds, in the same order."""

from dataclasses import dataclass

import numpy as np

from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.sift.budget import Budget
from tabsift.sift.prototypes.condensing import condensed
from tabsift.sift.prototypes.guide import Guide
from tabsift.sift.prototypes.pricing import Pricing
from tabsift.table import Selection, Size, Table
from tabsift.table.sampling import stratified_sample

#: The audit sees more rows than the search, since it learns more from them for less.
_AUDITED_PER_SEARCHED = 1.5


def sample_size(n_rows: int) -> int:
    """How many rows the search works on."""
    return min(n_rows, max(10_000, int(40 * n_rows**0.5)))


def pool_size(n_rows: int) -> int:
    """How many rows are audited and condensed."""
    return min(n_rows, int(_AUDITED_PER_SEARCHED * sample_size(n_rows)))


@dataclass(frozen=True)
class PathMaker:
    """Makes selections from any table. `only` is ``"rows"``, ``"columns"`` or ``None``, as in `Sift`."""

    budget: Budget
    only: str | None
    balanced: bool
    seed: int

    def __call__(self, table: Table, context: Context) -> list[Selection]:
        """The selections, and last of all the untouched table."""
        rng = np.random.default_rng(self.seed)
        pool = stratified_sample(table.labels, pool_size(table.n_rows), rng)
        guide = Guide.of(table.take(pool), context.aside(), self.seed, self.balanced)
        if self.only == "columns":
            found = [Selection(table.everything.rows, columns) for columns in _leading(guide, self.budget)]
        else:
            found = [
                Selection(pool[selection.rows], selection.columns)
                for selection in self._prototypes(guide, sample_size(table.n_rows), rng, context)
            ]
        return [*found, table.everything]

    def again(self, place: int, table: Table, context: Context, size: Size) -> Selection:
        """One kind of selection from another table.

        The kind gives the size. `size` would mislead, since fewer rows need hardly fewer prototypes.
        """
        return self(table, context)[place]

    def _prototypes(
        self, guide: Guide, size: int, rng: np.random.Generator, context: Context
    ) -> list[Selection]:
        """Prototypes at every price; then steps that trust the search and the audit less."""
        table, sample = guide.table, stratified_sample(guide.table.labels, size, rng)
        pricing = Pricing(guide.take(sample), self.budget, rng, context)
        found = pricing.by_price(chooses_columns=self.only is None)
        credible = Selection(guide.credible(), found[-1].columns)
        if self.only is None and table.n_columns <= self.budget.columns:
            found.append(pricing.at_anchor(chooses_columns=False))
        found = [Selection(sample[selection.rows], selection.columns) for selection in found]
        return found + condensed(table, credible, context) + condensed(table, table.everything, context)


def _leading(guide: Guide, budget: Budget) -> list[Ints]:
    """The first columns of the audit's ranking, in numbers that grow by two fifths."""
    most = max(1, min(guide.table.n_columns - 1, budget.columns))
    widths = sorted({min(most, round(1.4**step)) for step in range(30)})
    return [np.sort(guide.column_order[:width]) for width in widths]
