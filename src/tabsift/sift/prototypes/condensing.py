"""Selections that mimic 1-NN on a pool of rows, ever more closely."""

import numpy as np

from tabsift.neighbors import Neighbors
from tabsift.rows import FCNN
from tabsift.rows.store import Store
from tabsift.runtime.context import Context
from tabsift.table import Selection, Table

#: A row is covered if its squared distance to a kept row is at most this share of that to its nearest enemy.
_COVERING_SHARES = (0.7, 0.5, 0.35)
_BATCHES = 16


def condensed(table: Table, pool: Selection, context: Context) -> list[Selection]:
    """FCNN's rows of the pool, and then more, so that every row is covered with a growing margin.

    FCNN only just gets the pool right, so it misses new rows near the borders. Rows are added from the
    border inward, since one that is kept there often covers those behind it.
    """
    pooled = table[pool]
    to_enemy = Neighbors(pooled, groups=pooled.labels).among_themselves(1, context).squared[:, 0]
    batches = np.array_split(np.argsort(to_enemy, kind="stable"), _BATCHES)
    store = Store(pooled)
    store.add(FCNN().select_rows(pooled, context), context)
    found = [pool.rows[store.kept]]
    for share in _COVERING_SHARES:
        for rows in batches:
            exposed = ~store.kept[rows] & (store.squared[rows] > share * to_enemy[rows])
            store.add(np.sort(rows[exposed]), context)
        found.append(pool.rows[store.kept])
    return [Selection(rows, pool.columns) for rows in found]
