"""Which columns matter, and which others they stand in for."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import entr

from tabsift.labels.members.bins import ByteCodes
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.sift.booster import Coder, Effort, boost
from tabsift.sift.pool import Pool
from tabsift.table import Table

#: Every tree sees every column, so that a column's poorer twin earns nothing.
_EFFORT = Effort(learning_rate=0.3, leaves=16, feature_share=1.0, overrun=1.5, most_trees=60)
_MOST_ROWS = 40_000
#: Each round of elimination keeps at most this share of the columns.
_SURVIVING = 0.7
#: A column stands in for another if it removes this share of the uncertainty about it.
_STANDS_IN = 0.25
_LEVELS, _COMPARED_ROWS = 16, 5000


class Ranking(NamedTuple):
    """Columns from the best down, and for each round of elimination the gain of every column."""

    order: Ints
    rounds: list[tuple[Ints, Floats]]

    def worth(self, columns: Ints) -> Floats:
        """Each column's share of their gain, in the last round that had them all."""
        gains = next(gains for alive, gains in reversed(self.rounds) if np.isin(columns, alive).all())
        gains = np.maximum(gains[columns], 0)
        return gains / (gains.sum() or 1)

    def share_beyond(self, width: int) -> float:
        """The share of the gain on all columns that is lost by keeping only so many.

        A booster that learned nothing is no evidence against any column.
        """
        gains = self.rounds[0][1]
        # Chance gives some useless columns a gain, about as much as it takes from others.
        real = np.maximum(gains + (gains[gains < 0].mean() if gains.min() < 0 else 0), 0)
        return float(real[self.order[width:]].sum() / real.sum()) if gains.sum() > 0 and real.any() else 1.0


def rank_columns(pool: Pool, context: Context) -> Ranking:
    """Recursive elimination by out-of-bag gain, so that a column inherits from its dropped twins."""
    known = pool.encoded.take(pool.sample(_MOST_ROWS))
    codes, rng = Coder(known).codes(known), np.random.default_rng(pool.seed)
    order, n_alive = np.arange(pool.table.n_columns), pool.table.n_columns
    rounds: list[tuple[Ints, Floats]] = []
    while n_alive > 2 or not rounds:
        alive = np.sort(order[:n_alive])
        features = pool.features(alive)
        fitted = boost(
            codes.take(features, axis=1), known.schema.is_category[features], known, _EFFORT, rng, context
        )
        gains = np.bincount(pool.sources[features], fitted.gains, len(order)).astype(float)
        order[:n_alive] = alive[np.argsort(-gains[alive], kind="stable")]
        rounds.append((alive, gains))
        n_alive = min(int(_SURVIVING * n_alive), int(np.count_nonzero(gains > 0)))
    return Ranking(order, rounds)


def describe_columns(table: Table, kept: Ints, worth: Floats) -> pd.DataFrame:
    """The kept columns from the best down, with their worth and those that they stand in for."""
    names, stand_ins = table.schema.names, _stand_ins(table, kept)
    described = {
        "column": [names[column] for column in kept],
        "worth": worth,
        "stands_in_for": [[names[other] for other in np.flatnonzero(stand_ins == column)] for column in kept],
    }
    return pd.DataFrame(described).sort_values("worth", ascending=False, kind="stable", ignore_index=True)


def _stand_ins(table: Table, kept: Ints) -> Ints:
    """For each dropped column, the kept one that says most about it, by Theil's U; otherwise -1."""
    found, plain = np.full(table.n_columns, -1), np.flatnonzero(~table.schema.is_text)
    is_kept = np.isin(plain, kept)
    if is_kept.all() or not is_kept.any():
        return found
    levels = _levels(table.take(slice(None, None, 1 + table.n_rows // _COMPARED_ROWS), plain))
    dropped, (n_rows, _) = levels[:, ~is_kept], levels.shape
    slots = dropped + _LEVELS * np.arange(dropped.shape[1])

    def uncertainty(given: Ints) -> Floats:
        """Of each dropped column, with Miller and Madow's correction for few rows."""
        cells = slots * _LEVELS + given[:, None]
        joint = np.bincount(cells.ravel(), minlength=dropped.shape[1] * _LEVELS**2).reshape(-1, _LEVELS**2)
        own = np.bincount(given)
        free = np.count_nonzero(joint, axis=1) - np.count_nonzero(own)
        return entr(joint / n_rows).sum(axis=1) - entr(own / n_rows).sum() + free / n_rows

    alone = uncertainty(np.zeros(n_rows, dtype=np.intp))
    removed = np.array([alone - uncertainty(given) for given in levels[:, is_kept].T])
    strong = (removed.max(axis=0) >= _STANDS_IN * alone) & (alone > 1e-9)
    found[plain[~is_kept][strong]] = plain[is_kept][removed.argmax(axis=0)][strong]
    return found


def _levels(table: Table) -> Ints:
    """Cells as a few levels: the commonest categories, or quantiles."""
    levels = ByteCodes(table).codes(table).astype(np.intp)
    for column in np.flatnonzero(~table.schema.is_category & (levels.max(axis=0) >= _LEVELS)):
        codes = levels[:, column]
        levels[:, column] = np.searchsorted(np.sort(codes), codes) * _LEVELS // len(codes)
    return np.minimum(levels, _LEVELS - 1)
