"""Which columns say anything about the target, and which say most."""

from typing import NamedTuple

import numpy as np

from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import Context
from tabsift.sift.booster import Coder, Effort, boost
from tabsift.sift.levels import as_levels, independence
from tabsift.sift.pool import Pool

#: Every tree sees every column, so that a column's poorer twin earns nothing.
_EFFORT = Effort(learning_rate=0.3, leaves=16, feature_share=1.0, overrun=1.5, most_trees=60)
_MOST_ROWS = 40_000
#: Each round of elimination keeps at most this share of the columns.
_SURVIVING = 0.7
#: In a table of noise alone, so many columns are expected to pass the test of independence.
_PASSING_BY_CHANCE = 0.5


class Ranking(NamedTuple):
    """Columns from the best down.

    Attributes
    ----------
    n_relevant
        So many come first, which can be told from noise.
    rounds
        For each round of elimination, its columns and the gain of every column.
    """

    order: Ints
    n_relevant: int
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
    known, n_columns = pool.encoded.take(pool.sample(_MOST_ROWS)), pool.table.n_columns
    codes, is_category = Coder(known).codes(known), known.schema.is_category
    rng = np.random.default_rng(pool.seed)

    def gains_among(columns: Ints) -> Floats:
        features = pool.features(columns)
        booster, _ = boost(codes.take(features, axis=1), is_category[features], known, _EFFORT, rng, context)
        return np.bincount(pool.sources[features], booster.gains, n_columns).astype(float)

    gains = gains_among(everything := np.arange(n_columns))
    is_relevant = _is_relevant(gains, independence(as_levels(codes, is_category), known.strata), pool.sources)
    order, n_alive = np.lexsort([-gains, ~is_relevant]), n_columns
    rounds: list[tuple[Ints, Floats]] = [(everything, gains)]
    while (n_alive := min(int(_SURVIVING * n_alive), int(np.count_nonzero(is_relevant & (gains > 0))))) > 2:
        alive = np.sort(order[:n_alive])
        gains = gains_among(alive)
        order[:n_alive] = alive[np.argsort(-gains[alive], kind="stable")]
        rounds.append((alive, gains))
    return Ranking(order, int(is_relevant.sum()), rounds)


def _is_relevant(gains: Floats, p_values: Floats, sources: Ints) -> Mask:
    """Whether a column gains more than chance took from any, or is related to the target on its own.

    The first finds columns that matter only with others. The second finds weak ones, and those with a twin.
    """
    is_related = p_values * np.bincount(sources)[sources] < _PASSING_BY_CHANCE / len(gains)
    return (gains > max(0, -gains.min())) | (np.bincount(sources, is_related, len(gains)) > 0)
