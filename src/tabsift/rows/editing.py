"""Editing by the vote of each row's nearest neighbours."""

from typing import ClassVar

import numpy as np

from tabsift.estimators import RowSelector
from tabsift.estimators.constraints import Constraint, one_of, whole
from tabsift.neighbors import Neighbors, vote
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.context import Context
from tabsift.runtime.errors import listing
from tabsift.table import Table


def vanished_classes(table: Table, kept: Ints | Mask) -> Mask:
    """The classes that have rows in the table but none among the kept."""
    return (table.class_counts > 0) & (np.bincount(table.labels[kept], minlength=table.n_classes) == 0)


def survivors(table: Table, outvoted: Mask, context: Context) -> Ints:
    """The rows that editing leaves, or all of them if it would leave none."""
    if outvoted.all():
        context.note("Every row was outvoted by its neighbours, so none was removed.")
        return np.arange(table.n_rows)
    if (lost := vanished_classes(table, ~outvoted)).any():
        context.note(
            f"Editing removed every row of: {listing(table.schema.classes[lost].tolist())}. "
            "AdaptiveAllKNN (adaptive-allknn) keeps every class."
        )
    return np.flatnonzero(~outvoted)


class _NeighborEditor(RowSelector):
    constraints: ClassVar[dict[str, Constraint]] = {"n_neighbors": whole(1)}

    def __init__(self, n_neighbors: int = 3, *, n_jobs: int | None = None) -> None:
        self.n_neighbors = n_neighbors
        self.n_jobs = n_jobs

    def _neighbor_labels(self, table: Table, context: Context) -> Ints:
        """The labels of each row's nearest others, nearest first."""
        k = max(1, min(self.n_neighbors, table.n_rows - 1))
        rows = Neighbors(table).among_themselves(k, context).rows
        return np.where(rows >= 0, table.labels[rows], -1)

    def _rounds(self, table: Table, context: Context) -> list[Mask]:
        """The rows outvoted by their one, two, ... nearest others. One search serves every round."""
        labels = self._neighbor_labels(table, context)
        return [vote(labels[:, :k]) != table.labels for k in range(1, labels.shape[1] + 1)]


class ENN(_NeighborEditor):
    """Edited nearest neighbours (Wilson, 1972): drop the rows outvoted by their nearest others.

    All rows are judged against the whole table and dropped together. A row is left out of its own
    vote by position, so its duplicates do vote. As published, a small class can lose all its rows;
    ``notes_`` then names it. If every row is outvoted, none is dropped.

    Parameters
    ----------
    n_neighbors
        How many rows vote.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [0.3], [5.0], [5.1], [5.2]]
    >>> ENN().fit(X, list("aabaccc")).sample_indices_.tolist()
    [0, 1, 3, 4, 5, 6]
    """

    def select_rows(self, table: Table, context: Context) -> Ints:
        return survivors(table, vote(self._neighbor_labels(table, context)) != table.labels, context)


class AllKNN(_NeighborEditor):
    """All-k-NN editing (Tomek, 1976): drop the rows that `ENN` drops for any k up to `n_neighbors`.

    Every k is judged against the whole table, not against what smaller ones left.

    Parameters
    ----------
    n_neighbors
        The largest k.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> kept_X, kept_y = AllKNN().fit_resample(X, y)
    >>> 0 < len(kept_X) < len(X)
    True
    """

    def select_rows(self, table: Table, context: Context) -> Ints:
        return survivors(table, np.any(self._rounds(table, context), axis=0), context)


class AdaptiveAllKNN(_NeighborEditor):
    """`AllKNN` that stops before a class disappears: the noise filter of ROFS.

    From "Simultaneous Instance and Attribute Selection for Noise Filtering" (2024), which does not
    give the largest k. Rounds run for k = 1, 2, ... and their marks add up. The first round that
    would empty a class is the last.

    Parameters
    ----------
    n_neighbors
        The largest k.
    undo
        What to take back from that last round: its marks on the endangered ``"classes"``, or the
        whole ``"round"``. The paper says the latter, under which one single-row class turns filtering off.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> kept_X, kept_y = AdaptiveAllKNN().fit_resample(X, y)
    >>> 0 < len(kept_X) < len(X)
    True
    """

    constraints: ClassVar[dict[str, Constraint]] = {"undo": one_of("classes", "round")}

    def __init__(self, n_neighbors: int = 3, *, undo: str = "classes", n_jobs: int | None = None) -> None:
        super().__init__(n_neighbors, n_jobs=n_jobs)
        self.undo = undo

    def select_rows(self, table: Table, context: Context) -> Ints:
        kept = np.ones(table.n_rows, dtype=bool)
        for outvoted in self._rounds(table, context):
            if (endangered := vanished_classes(table, kept & ~outvoted)).any():
                if self.undo == "classes":
                    kept &= ~outvoted | endangered[table.labels]
                break
            kept &= ~outvoted
        return np.flatnonzero(kept)
