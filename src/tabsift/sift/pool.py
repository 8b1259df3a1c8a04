"""The rows that a selection is drawn from, as the user's learner and as the booster read them."""

import time
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from tabsift.learners import Trained, most_training_rows, resolve_learner, train
from tabsift.learners.adapter import ENCODING_ROWS, reads_frames
from tabsift.learners.boosters import with_few_bins
from tabsift.learners.text import TextExpansion
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Selection, Size, Table
from tabsift.table.sampling import stratified_sample

#: A learner that can take no more rows than this is slow even on a few thousand.
_SLOW = 10_000
#: A table is wide from so many varied columns times classes on. A varied column has over `_VARIED` values.
_WIDE, _VARIED = 100, 64


class Pool:
    """A training table whose texts are encoded once, for the many fits of a search.

    Attributes
    ----------
    encoded
        The table with numbers in place of its texts.
    sources
        For each column of `encoded`, the column of `table` that it comes from.
    is_slow
        Whether each fit and each answer of the learner is dear, as with a kernel method on a large table.
    is_wide
        Whether even a fit on few rows is dear, as with text or many classes. Boosters then get fewer bins.
    seconds
        How long each size of selection took to train on.
    """

    def __init__(self, table: Table, learner: Any, seed: int) -> None:
        self.table, self.seed = table, seed
        self.learner = resolve_learner(learner, table.is_numeric)
        self._reads_text = reads_frames(self.learner)
        self.is_slow = most_training_rows(learner) <= _SLOW < table.n_rows
        self.seconds: dict[Size, float] = {}
        self.encode: Callable[[Table], Table] = replace
        self.sources: Ints = np.arange(table.n_columns)
        if table.schema.is_text.any():
            expansion = TextExpansion(table.take(self.sample(ENCODING_ROWS)))
            self.encode, self.sources = expansion.transform, expansion.sources
        self.encoded = self.encode(table)
        self.is_wide = _n_varied(self.encoded) * max(1, table.n_classes - 1) >= _WIDE
        self._student = with_few_bins(self.learner, self.encoded) if self.is_wide else self.learner

    @property
    def readable(self) -> Table:
        """The rows as the learner takes them."""
        return self.table if self._reads_text else self.encoded

    def as_readable(self, other: Table) -> Table:
        return other if self._reads_text else self.encode(other)

    def emptied(self) -> "Pool":
        """A pool that encodes other rows alike, and has none of its own."""
        light, none = copy(self), np.empty(0, np.intp)
        light.table, light.encoded = self.table.take(none), self.encoded.take(none)
        return light

    def features(self, columns: Ints) -> Ints:
        """The columns of `encoded` that stand for these of `table`."""
        return np.flatnonzero(np.isin(self.sources, columns))

    def sample(self, n_rows: int) -> Ints:
        """Stratified rows. Of two samples, the larger contains the smaller."""
        return stratified_sample(self.table.strata, n_rows, np.random.default_rng(self.seed))

    def train(self, selection: Selection, context: Context) -> Trained:
        """The learner, fitted on the selection. It answers for tables in the form of `readable`."""
        columns = selection.columns if self._reads_text else self.features(selection.columns)
        began = time.perf_counter()
        trained = train(self._student, self.readable, Selection(selection.rows, columns), context)
        self.seconds[selection.size] = time.perf_counter() - began
        return trained


def _n_varied(table: Table) -> int:
    cells = np.sort(table.cells[:: 1 + table.n_rows // 1000], axis=0)
    return int(((np.diff(cells, axis=0) > 0).sum(axis=0) >= _VARIED).sum())
