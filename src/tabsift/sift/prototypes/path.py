"""Prototypes and columns for 1-NN, from few to many.

The search maximises the soft label that each scoring point gives to its nearest prototype's class,
less a price for each prototype and column. Lowering the prices traces the path.
"""

from itertools import accumulate

import numpy as np

from tabsift.runtime.context import Context
from tabsift.sift.budget import Budget
from tabsift.sift.prototypes.cautious import cautious_steps
from tabsift.sift.prototypes.choice import Path
from tabsift.sift.prototypes.guide import LEAST_AGREEMENT, MOST_SUSPICION, Guide
from tabsift.sift.prototypes.problem import pose_problem
from tabsift.sift.prototypes.search import Search
from tabsift.sift.prototypes.validation import Validation
from tabsift.table import Selection, Table
from tabsift.table.sampling import stratified_sample

#: Prices are in rows classified rightly. Columns are chosen at the anchor, and revised on the way from it.
ANCHOR_PRICE = 0.15
LOWEST_PRICE = 0.0375
COLUMN_PRICE = 0.35
#: Beyond this many rows, the anchor and the column price grow in proportion.
_PRICED_ROWS = 1000
_COARSER_STEPS = 4
#: The estimated share of wrong labels beyond which a table counts as noisy.
_NOISY = 0.08
#: Small tables repeat their folds, or the luck of one shuffle would choose the size.
_HELD_OUT_WANTED, _MOST_REPEATS = 500, 4
#: The audit sees more rows than the search, since it learns more from them for less.
_AUDITED_PER_SEARCHED = 1.5


def sample_size(n_rows: int) -> int:
    """How many rows the search works on."""
    return min(n_rows, max(10_000, int(40 * n_rows**0.5)))


def prices(n_rows: int) -> tuple[list[float], int]:
    """Prototype prices for a search on so many rows, from the highest down, and the anchor's place."""
    anchor = ANCHOR_PRICE * max(1.0, n_rows / _PRICED_ROWS)
    coarser = [anchor * 2**step for step in range(_COARSER_STEPS, 0, -1)]
    return [*coarser, *np.geomspace(anchor, LOWEST_PRICE, 3)], len(coarser)


def prototype_path(table: Table, budget: Budget, seed: int, context: Context) -> Path:
    """Prototypes at every price; then, in case the audit misleads, selections that rely on it less."""
    size = sample_size(table.n_rows)
    repeats = min(max(1, round(_HELD_OUT_WANTED / table.n_rows)), _MOST_REPEATS)
    validation = Validation(table, seed, context, table.n_rows, repeats, int(_AUDITED_PER_SEARCHED * size))
    if (pooled := validation.guides[-1].table.n_rows) < table.n_rows:
        context.note(f"Sift drew its selection from a sample of {pooled:,} rows, and validated it on others.")
    levels, anchor = prices(min(size, pooled))

    def trace(guide: Guide) -> list[Selection]:
        rng = np.random.default_rng(seed)
        sample = stratified_sample(guide.table.labels, size, rng)
        found = prototypes_by_price(guide.take(sample), levels, anchor, budget, rng, context)
        return [Selection(sample[selection.rows], selection.columns) for selection in found]

    paths = context.map(trace, validation.guides, "Choosing prototypes")
    found = [validation.step(None, selections) for selections in zip(*paths, strict=True)]
    noisy = bool(validation.guides[-1].suspicion.mean() > _NOISY)
    cautious = cautious_steps(validation, [path[-1].columns for path in paths], noisy, context)
    return Path(found, cautious, validation.untouched(None), validation.labels, repeats, noisy)


def prototypes_by_price(
    guide: Guide, levels: list[float], anchor: int, budget: Budget, rng: np.random.Generator, context: Context
) -> list[Selection]:
    """A selection for each price: first at the anchor, then outward from it in both directions."""
    # The noisier the table, the likelier that an odd label is a wrong one.
    candidates = guide.credible_rows(MOST_SUSPICION, min(0.8, LEAST_AGREEMENT + 2 * guide.suspicion.mean()))
    problem, row_credit = pose_problem(guide, candidates, rng)
    column_price = COLUMN_PRICE * max(1.0, guide.table.n_rows / _PRICED_ROWS)
    searches = []
    for level, (price, own_rng) in enumerate(zip(levels, rng.spawn(len(levels)), strict=True)):
        costs = price * row_credit, max(column_price, price / 2) * row_credit
        changes = {"adds": level >= anchor, "drops": level <= anchor}
        searches.append(Search(problem, guide.column_order, *costs, budget, own_rng, context, **changes))
    start = searches[anchor].from_scratch(np.searchsorted(candidates, guide.representatives))

    def walk(outward: list[Search]) -> list[Selection]:
        return list(accumulate(outward, lambda found, search: search.from_neighbour(found), initial=start))

    coarser, finer = context.map(walk, [searches[:anchor][::-1], searches[anchor + 1 :]])
    return [Selection(candidates[found.rows], found.columns) for found in (*coarser[:0:-1], *finer)]
