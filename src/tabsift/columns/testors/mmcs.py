"""The basic matrix, and its minimal hitting sets by MMCS (Murakami and Uno, 2014)."""

from collections.abc import Iterator

import numpy as np

from tabsift.columns.testors.mmcs_kernel import Stack, advance, count_minimal
from tabsift.runtime.arrays import Ints
from tabsift.runtime.bitsets import n_words, packed, unpacked
from tabsift.runtime.context import blocks

#: Word operations in one kernel call: tens of milliseconds.
_BLOCK_WORK = 1 << 23
_BATCH = 128


def basic_matrix(differences: Ints) -> Ints:
    """The rows of a difference matrix that contain no other, sparsest first."""
    rows = differences[np.argsort(np.bitwise_count(differences).sum(axis=1), kind="stable")]
    n_kept = 0
    for part in blocks(len(rows), max(1, 4 * _BLOCK_WORK // len(rows))):
        n_kept = count_minimal(rows, n_kept, part.start, part.stop)
    return rows[:n_kept]


def minimal_hitting_sets(matrix: Ints, n_columns: int) -> Iterator[tuple[Ints, int]]:
    """Batches of minimal sets of columns that meet every row, each with the word operations that it took.

    The matrix needs at least one row.
    """
    hits = packed(unpacked(matrix, n_columns).T)
    depths = min(len(matrix), n_columns) + 1
    uncovered, private = np.zeros((2, depths, n_words(len(matrix))), dtype=np.uint64)
    allowed, untried = np.zeros((2, depths, n_words(n_columns)), dtype=np.uint64)
    stack = Stack(uncovered, private, allowed, untried, np.zeros(depths, dtype=np.intp))
    uncovered[0] = packed(np.ones((1, len(matrix)), dtype=bool))
    allowed[0] = packed(np.ones((1, n_columns), dtype=bool))
    untried[0] = matrix[0]
    depth = 0
    while depth >= 0:
        found = np.zeros((_BATCH, matrix.shape[1]), dtype=np.uint64)
        depth, n_found, work = advance(matrix, hits, stack, depth, found, _BLOCK_WORK)
        yield found[:n_found], work
