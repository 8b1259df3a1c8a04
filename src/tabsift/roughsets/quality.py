"""The quality of similarity, θ (Filiberto et al., 2010): how well neighbourhoods agree with classes."""

import math

import numpy as np

from tabsift.roughsets.quality_kernel import count_similar, fill_margins, fill_sums
from tabsift.runtime.arrays import Floats
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.lanes import LANES
from tabsift.table import Table

#: Pairs are scored in float32, so a similarity this little below the threshold still reaches it.
_SLACK = 1e-6
#: Pairs times columns in one task: a few milliseconds.
_BLOCK_TERMS = 1 << 22
_MOST_PROBES = 4096


class SimilarityQuality:
    """Scores weight vectors on one table at one threshold. It stores four bytes per pair and column.

    With N1(x) the rows similar to x, itself included, and N2(x) its class, θ is the mean over rows of
    ``|N1 ∩ N2| / (|N1| / 2 + |N2| / 2)``. A pair is similar when the weighted margins by which its known
    columns pass the threshold sum above 0, which spares renormalising the weights around missing cells.
    """

    def __init__(self, table: Table, threshold: float) -> None:
        self._labels = np.array(table.labels, dtype=np.intp)
        self._class_sizes = table.class_counts[table.labels, None]
        self._margins = np.empty((math.comb(table.n_rows, 2), table.n_columns), dtype=np.float32)
        self._measure_from(table, np.full(table.n_columns, threshold - _SLACK))

    def __call__(self, weights: Floats, context: Context) -> Floats:
        """θ for each row of `weights`, whose scale does not matter."""
        return np.concatenate([self._score(weights[part], context) for part in blocks(len(weights), LANES)])

    def _measure_from(self, table: Table, levels: Floats) -> None:
        cells = np.require(table.cells, float, ["C", "W"])
        fill_margins(table.schema.is_category, table.schema.spans, cells, levels, self._margins)

    def _bars(self, lanes: Floats) -> Floats:
        """What a similar pair's sum must exceed in each lane."""
        return np.zeros(LANES, dtype=np.float32)

    def _score(self, weights: Floats, context: Context) -> Floats:
        n_rows, lanes = len(self._labels), np.zeros((weights.shape[1], LANES), dtype=np.float32)
        lanes[:, : len(weights)] = weights.T
        bars, n_tasks = self._bars(lanes), self._margins.size // _BLOCK_TERMS + 1
        edges = [round(n_rows * math.sqrt(task / n_tasks)) for task in range(n_tasks + 1)]  # Equal in pairs.

        def count(task: int) -> Floats:
            counts = np.zeros((n_rows, 2, LANES), dtype=np.float32)
            count_similar(self._margins, self._labels, edges[task], edges[task + 1], lanes, bars, counts)
            return counts

        context = context.for_work(self._margins.size)
        counts = np.sum(context.map(count, range(n_tasks)), axis=0, dtype=float)[:, :, : len(weights)]
        others, own = counts[:, 0], counts[:, 1] + 1
        return (2 * own / (own + others + self._class_sizes)).mean(axis=0)


class BalancedQuality(SimilarityQuality):
    """θ at each weight vector's own threshold: the one that makes as many pairs similar as share a class.

    At a fixed threshold, θ rises when weight moves to any column in which all rows are much alike, merely
    because neighbourhoods grow. Holding their size leaves one way to gain: to fill them with the right rows.
    The threshold is read from a sample of pairs, and a missing cell counts as its column's mean likeness.
    """

    def __init__(self, table: Table, rng: np.random.Generator) -> None:
        super().__init__(table, _SLACK)  # The margins are now the likenesses.
        n_pairs, n_known = len(self._margins), np.count_nonzero(~np.isnan(table.cells), axis=0)
        totals = self._margins.sum(axis=0, dtype=float)
        self._measure_from(table, totals / np.maximum(1, n_known * (n_known - 1) / 2))
        self._probes = self._margins[rng.choice(n_pairs, min(n_pairs, _MOST_PROBES), replace=False)]
        same_class = sum(math.comb(size, 2) for size in table.class_counts.tolist()) / n_pairs
        self._last_unlike = max(0, round((1 - same_class) * len(self._probes)) - 1)

    def _bars(self, lanes: Floats) -> Floats:
        sums = np.empty((len(self._probes), LANES), dtype=np.float32)
        fill_sums(self._probes, lanes, sums)
        return np.partition(sums.T.copy(), self._last_unlike)[:, self._last_unlike].copy()
