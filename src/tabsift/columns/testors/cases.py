"""Check sets of columns against a whole table by grouping its rows, without forming pairs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from tabsift.columns.testors.cases_kernel import check_sets, find_confused
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.bitsets import as_records, n_words
from tabsift.runtime.context import Context, blocks
from tabsift.table import Table

#: Rows grouped in one kernel call: tens of milliseconds.
_BLOCK_ROWS = 1 << 21


@dataclass(frozen=True, eq=False)
class Cases:
    """A table's distinct rows. Two cells differ unless they are equal, or both missing.

    Attributes
    ----------
    keys
        Columns by cases: a scrambled word for each cell, so that a sum over columns is a hash.
    labels
        A case whose rows have several labels has a label of its own, as it must be told from all others.
    n_conflicting
        How many rows have an identical row of another class.
    """

    keys: Ints
    labels: Ints
    n_conflicting: int

    @classmethod
    def of(cls, table: Table) -> Cases:
        # Adding zero turns -0.0 into 0.0, and NaN has many bit patterns.
        words = np.where(np.isnan(table.cells), np.nan, table.cells + 0.0).view(np.uint64)
        _, firsts, case_of = np.unique(as_records(words), return_index=True, return_inverse=True)
        labels = table.labels[firsts]
        mixed = np.unique(case_of[labels[case_of] != table.labels])
        labels[mixed] = table.n_classes + mixed
        keys = np.ascontiguousarray(words[firsts].T)
        keys += np.arange(table.n_columns, dtype=np.uint64)[:, None]
        return cls(_scrambled(keys), labels, int(np.isin(case_of, mixed).sum()))

    @property
    def n_columns(self) -> int:
        return len(self.keys)

    @property
    def n_cases(self) -> int:
        return len(self.labels)

    def check(self, sets: Ints, context: Context) -> tuple[Mask, Ints]:
        """Which bitsets of columns are testors, and rows of the difference matrix that the others miss."""
        passed = np.zeros(len(sets), dtype=bool)
        missed = np.zeros((len(sets), n_words(self.n_columns)), dtype=np.uint64)
        context.map(
            lambda part: check_sets(self.keys, self.labels, sets[part], passed[part], missed[part]),
            blocks(len(sets), max(1, _BLOCK_ROWS // self.n_cases)),
        )
        return passed, missed[~passed]

    def testor_favouring(self, order: Ints) -> tuple[int, ...]:
        """The typical testor that remains when columns are dropped from the end of `order` first."""
        chosen = _Projection(self)
        for column in order:
            chosen.add(column)
            if chosen.is_testor():
                break
        for column in order[chosen.members[order]][-2::-1]:
            if chosen.can_spare(column):
                chosen.drop(column)
        return tuple(np.flatnonzero(chosen.members).tolist())

    def core(self) -> Ints:
        """The columns that every testor has."""
        everything = _Projection(self)
        for column in range(self.n_columns):
            everything.add(column)
        return np.flatnonzero([not everything.can_spare(column) for column in range(self.n_columns)])


class _Projection:
    """The cases on a changing set of columns."""

    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self.members = np.zeros(cases.n_columns, dtype=bool)
        self.hashes = np.zeros(cases.n_cases, dtype=np.uint64)
        self._pair = np.empty((1, 2), dtype=np.intp)

    def add(self, column: int) -> None:
        self.members[column] = True
        self.hashes += self.cases.keys[column]

    def drop(self, column: int) -> None:
        self.members[column] = False
        self.hashes -= self.cases.keys[column]

    def is_testor(self) -> bool:
        return not find_confused(self.cases.keys, self.cases.labels, self.members, self.hashes, self._pair)

    def can_spare(self, column: int) -> bool:
        self.drop(column)
        spared = self.is_testor()
        self.add(column)
        return spared


def _scrambled(words: Ints) -> Ints:
    """SplitMix64's finaliser, in place. It is one-to-one, so equal keys still mean equal cells."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    return words
