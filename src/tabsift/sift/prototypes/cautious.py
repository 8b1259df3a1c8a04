"""Larger selections for 1-NN, for tables on which the prototypes lose to the untouched table."""

from collections.abc import Iterator

import numpy as np

from tabsift.rows import CNN
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.sift.prototypes.guide import MOST_SUSPICION
from tabsift.sift.prototypes.validation import Step, Validation
from tabsift.table import Selection, Table

_SCARCE_CLASS = 5


def cautious_steps(
    validation: Validation, columns: list[Ints], noisy: bool, context: Context
) -> Iterator[Step]:
    """Steps that trust the search, and then the audit, less. `columns` are each guide's widest choice."""
    guides = validation.guides
    # In a clean table an odd row is more likely a rare case than a mistake.
    rows = [g.credible_rows(MOST_SUSPICION) if noisy else g.credible_rows(least_agreement=0) for g in guides]
    credible, whole = list(map(Selection, rows, columns)), [guide.table.everything for guide in guides]

    def condensed(pools: list[Selection]) -> Step:
        pairs = zip(guides, pools, strict=True)
        return validation.step(None, [_condense(guide.table, pool, context) for guide, pool in pairs])

    yield condensed(credible)
    # Condensing every row keeps the wrong labels, so a noisy table tries it last.
    if not noisy:
        yield condensed(whole)
    yield validation.step(None, credible)
    if noisy:
        yield condensed(whole)


def _condense(table: Table, pool: Selection, context: Context) -> Selection:
    """Hart's consistent subset of the pool, with the smallest classes whole: it mimics 1-NN on the pool."""
    pooled = table[pool]
    scarce = np.flatnonzero(pooled.class_counts[pooled.labels] <= _SCARCE_CLASS)
    return Selection(pool.rows[np.union1d(CNN().select_rows(pooled, context), scarce)], pool.columns)
