"""The quality of similarity, θ (Filiberto et al., 2010): how well neighbourhoods agree with classes."""

import math

import numpy as np

from tabsift.roughsets.quality_kernel import count_similar, fill_margins
from tabsift.runtime.arrays import Floats
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.lanes import LANES
from tabsift.table import Table

#: Pairs are scored in float32, so a similarity this little below the threshold still reaches it.
_SLACK = 1e-6
#: Pairs times columns in one task: a few milliseconds.
_BLOCK_TERMS = 1 << 22


class SimilarityQuality:
    """Scores weight vectors on one table at one threshold. It stores four bytes per pair and column.

    With N1(x) the rows similar to x, itself included, and N2(x) its class, θ is the mean over rows of
    ``|N1 ∩ N2| / (|N1| / 2 + |N2| / 2)``.
    """

    def __init__(self, table: Table, threshold: float) -> None:
        self._labels = np.array(table.labels, dtype=np.intp)
        self._class_sizes = table.class_counts[table.labels, None]
        self._margins = np.empty((math.comb(table.n_rows, 2), table.n_columns), dtype=np.float32)
        schema, cells = table.schema, np.require(table.cells, float, "CW")
        fill_margins(schema.is_category, schema.spans, cells, threshold - _SLACK, self._margins)

    def __call__(self, weights: Floats, context: Context) -> Floats:
        """θ for each row of `weights`, whose scale does not matter."""
        return np.concatenate([self._score(weights[part], context) for part in blocks(len(weights), LANES)])

    def _score(self, weights: Floats, context: Context) -> Floats:
        n_rows, lanes = len(self._labels), np.zeros((weights.shape[1], LANES), dtype=np.float32)
        lanes[:, : len(weights)] = weights.T
        n_tasks = self._margins.size // _BLOCK_TERMS + 1
        edges = [round(n_rows * math.sqrt(task / n_tasks)) for task in range(n_tasks + 1)]  # Equal in pairs.

        def count(task: int) -> Floats:
            counts = np.zeros((n_rows, 2, LANES), dtype=np.float32)
            count_similar(self._margins, self._labels, edges[task], edges[task + 1], lanes, counts)
            return counts

        counts = np.sum(context.map(count, range(n_tasks)), axis=0, dtype=float)[:, :, : len(weights)]
        others, own = counts[:, 0], counts[:, 1] + 1
        return (2 * own / (own + others + self._class_sizes)).mean(axis=0)
