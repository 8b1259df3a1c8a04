"""A discretised table, and the two ways to search it for a reduct: adding columns and dropping them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tabsift.roughsets.boundary_kernel import count_gains, split_blocks
from tabsift.roughsets.discretising import cut_points, discretise
from tabsift.roughsets.partitions import core, meet, partition, positive_region, quality_of_classification
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context, blocks
from tabsift.table import Table

#: Rows times columns in one task: tens of milliseconds.
_BLOCK_CELLS = 1 << 21


class DecisionSystem:
    """Codes and labels. Columns suffice if their positive region is within `tolerance` of the whole table's.

    Attributes
    ----------
    n_certain
        Rows in the positive region of all the columns.
    slack
        How many of them a reduct may lose.
    """

    def __init__(self, codes: Ints, labels: Ints, tolerance: float = 0.0) -> None:
        self.codes = np.require(codes, np.int32, ["F", "W"])
        self.labels = np.array(labels, dtype=np.intp)
        self.n_rows, self.n_columns = self.codes.shape
        self.n_values = int(self.codes.max()) + 2
        self.n_certain = self.count_certain(partition(self.codes))
        self.slack = int(tolerance * self.n_rows + 1e-9)

    @classmethod
    def of(
        cls, table: Table, discretiser: str = "width", n_bins: int = 10, tolerance: float = 0.0
    ) -> DecisionSystem:
        return cls(discretise(table, cut_points(table, discretiser, n_bins)), table.labels, tolerance)

    @property
    def enough(self) -> int:
        """The positive region that a reduct must reach."""
        return self.n_certain - self.slack

    @cached_property
    def core(self) -> Ints:
        return core(self.codes, self.labels, self.slack)

    def count_certain(self, row_blocks: Ints) -> int:
        return int(np.count_nonzero(positive_region(row_blocks, self.labels)))

    def quality(self, columns: Ints) -> float:
        return quality_of_classification(self.codes[:, columns], self.labels)

    def pruned(self, order: Ints, weights: Floats | None = None) -> Ints:
        """What remains of the sufficient columns `order` after dropping, in turn, each that can be spared.

        That is a true reduct. Given the `weights` by which they are in ascending order, dropping ends at
        the first column that is needed, once those of the same weight have been tried. One always remains.
        """
        # `later[k]` is the partition by the last k columns, so that each trial is a single meet.
        later = [np.zeros(self.n_rows, dtype=np.int32)]
        for column in order[:0:-1]:
            later.append(meet(later[-1], self.codes[:, column]).astype(np.int32))
        kept: list[int] = []
        by_kept: Ints = later[0]
        for at, column in enumerate(order):
            if kept and weights is not None and weights[column] > weights[kept[0]]:
                kept.extend(order[at:])
                break
            if self.count_certain(meet(by_kept, later.pop())) < self.enough:
                kept.append(column)
                by_kept = meet(by_kept, self.codes[:, column])
        return np.sort(np.array(kept or order[-1:], dtype=np.intp))

    def pruned_by_weight(self, weights: Floats, minimal: bool = False) -> Ints:
        """REDUCTSIM's steps 4 to 6: drop columns from the lightest upward, and of equals the last first."""
        order = np.argsort(-weights, kind="stable")[::-1]
        return self.pruned(order, None if minimal else weights)

    def boundary(self, columns: Iterable[int] = ()) -> Boundary:
        """The rows that these columns leave uncertain."""
        n_mixed = int(self.labels.min() < self.labels.max())
        rows = np.arange(self.n_rows * n_mixed)
        boundary = Boundary(self, (), rows, np.array([0, self.n_rows][: n_mixed + 1], dtype=np.intp))
        for column in columns:
            boundary = boundary.split_by(column)
        return boundary


@dataclass(frozen=True, eq=False)
class Boundary:
    """The rows outside the positive region of `columns`, block by block. It shrinks as columns are added."""

    system: DecisionSystem
    columns: tuple[int, ...]
    rows: Ints
    starts: Ints

    @property
    def suffices(self) -> bool:
        """Whether there is at least one column, and together they make enough rows certain."""
        return bool(self.columns) and self.system.n_rows - len(self.rows) >= self.system.enough

    def gains(self, context: Context) -> Ints:
        """The rows that each column would add to the positive region, or -1 if it tells no two apart."""
        system, labels = self.system, self.system.labels[self.rows]
        columns, gains = np.arange(system.n_columns), np.empty(system.n_columns, dtype=np.intp)

        def count(part: slice) -> None:
            sizes, classes = np.zeros((2, system.n_values), dtype=np.intp)
            count_gains(
                system.codes.T, columns[part], self.rows, labels, self.starts, sizes, classes, gains[part]
            )

        context.map(count, blocks(system.n_columns, _BLOCK_CELLS // (len(self.rows) + 1) + 1))
        return gains

    def split_by(self, column: int) -> Boundary:
        system = self.system
        rows, starts = np.empty_like(self.rows), np.zeros(len(self.rows) // 2 + 1, dtype=np.intp)
        sizes, classes, cursors = np.zeros((3, system.n_values), dtype=np.intp)
        labels = system.labels[self.rows]
        n_blocks = split_blocks(
            system.codes[:, column], self.rows, labels, self.starts, sizes, classes, cursors, rows, starts
        )
        return Boundary(
            system, (*self.columns, int(column)), rows[: starts[n_blocks]], starts[: n_blocks + 1]
        )
