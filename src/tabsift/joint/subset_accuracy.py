"""Leave-one-out 1-NN accuracy of very many selections from one table."""

import numpy as np

from tabsift.joint.subset_accuracy_kernel import Layout, count_correct
from tabsift.neighbors import Metric
from tabsift.neighbors.tiles import FAR, Axes, Tiles
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.lanes import LANES
from tabsift.table import Selection, Table
from tabsift.table.spacing import spaced

#: Column terms in one kernel call if every row and column were chosen: tens of milliseconds.
BLOCK_TERMS = 1 << 31


class SubsetAccuracy:
    """Counts the rows whose nearest selected row, other than themselves, has their label.

    The counts equal those of `Neighbors`, ties included, but no index is built for each selection.
    A selection is given as a chromosome: a bit for each column, then a bit for each row.
    """

    def __init__(self, table: Table) -> None:
        self.table = table = spaced(table)
        self._metric = Metric.of(table.schema)
        axes = Axes.of(self._metric, table.cells)
        tiles = Tiles.of(axes.place(self._metric, table.cells, -FAR), axes.caps)
        slots = np.argsort(tiles.rows.ravel()[: table.n_rows])
        class_lanes = np.zeros((len(tiles.rows), table.n_classes), dtype=np.uint64)
        np.bitwise_or.at(class_lanes, (slots // LANES, table.labels), 1 << (slots % LANES).astype(np.uint64))
        stored = axes.place(self._metric, table.cells, FAR)
        self._layout = Layout(axes, tiles, stored, slots, class_lanes, table.cells, table.labels)

    def of_chromosomes(self, chromosomes: Mask, context: Context) -> Ints:
        """The count for each row of `chromosomes`; 0 for one without rows or without columns."""
        correct = np.zeros(len(chromosomes), dtype=np.int64)
        parts = blocks(len(correct), max(1, BLOCK_TERMS // (self.table.n_rows * self.table.cells.size)))
        context.map(lambda p: count_correct(self._metric, self._layout, chromosomes[p], correct[p]), parts)
        return correct

    def of_selection(self, selection: Selection, context: Context) -> int:
        chromosome = np.zeros((1, self.table.n_columns + self.table.n_rows), dtype=bool)
        chromosome[0, selection.columns] = chromosome[0, self.table.n_columns + selection.rows] = True
        return int(self.of_chromosomes(chromosome, context)[0])
