"""MMCS on bitsets, with its recursion in arrays so that it can stop and resume."""

from typing import NamedTuple

import numpy as np

from tabsift.runtime.arrays import Ints
from tabsift.runtime.bitsets import WORD, bit
from tabsift.runtime.jit import inlined, kernel
from tabsift.runtime.lanes import lowest_lane


class Stack(NamedTuple):
    """The state at each depth, which is the number of columns chosen.

    Attributes
    ----------
    uncovered, private
        The matrix rows that no chosen column meets, and those that exactly one does.
    allowed, untried
        The columns that may still join, and those of them that this depth has yet to branch on.
    chosen
        The column that this depth is trying.
    """

    uncovered: Ints
    private: Ints
    allowed: Ints
    untried: Ints
    chosen: Ints


@inlined
def _count_bits(word: np.uint64) -> int:
    # LLVM turns this loop into one instruction.
    count = 0
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count


@kernel
def count_minimal(rows: Ints, n_kept: int, start: int, stop: int) -> int:
    """Move each row of a block to the kept ones at the top, unless it contains one of them."""
    for row in range(start, stop):
        contains = False
        for kept in range(n_kept):
            word = 0
            while word < rows.shape[1] and not rows[kept, word] & ~rows[row, word]:
                word += 1
            if word == rows.shape[1]:
                contains = True
                break
        if not contains:
            for word in range(rows.shape[1]):
                rows[n_kept, word] = rows[row, word]
            n_kept += 1
    return n_kept


@kernel
def advance(
    matrix: Ints, hits: Ints, stack: Stack, depth: int, found: Ints, most_work: int
) -> tuple[int, int, int]:
    """Search until `found` is full or the work is spent. `hits` holds the rows that each column meets.

    Returns the depth to resume from, which is -1 at the end, the sets found and the work done.
    """
    uncovered, private, allowed, untried, chosen = stack
    row_words, column_words = hits.shape[1], matrix.shape[1]
    n_found = work = 0
    while depth >= 0 and n_found < len(found) and work < most_work:
        word = 0
        while word < column_words and not untried[depth, word]:
            word += 1
        if word == column_words:
            depth -= 1
            continue
        column = chosen[depth] = word * WORD + lowest_lane(untried[depth, word])
        untried[depth, word] ^= bit(column)

        below = depth + 1
        for word in range(row_words):
            met = hits[column, word]
            uncovered[below, word] = uncovered[depth, word] & ~met
            private[below, word] = (private[depth, word] & ~met) | (uncovered[depth, word] & met)
        work += row_words + column_words + depth
        is_minimal = True
        for member in range(depth):
            word = 0
            while word < row_words and not private[below, word] & hits[chosen[member], word]:
                word += 1
            work += word
            if word == row_words:
                is_minimal = False
                break
        if not is_minimal:
            continue

        # Sets with a column that is still untried here belong to that column's branch.
        for word in range(column_words):
            allowed[below, word] = allowed[depth, word] & ~untried[depth, word]
        tightest, fewest = -1, column_words * WORD + 1
        for word in range(row_words):
            rows = uncovered[below, word]
            while rows and fewest > 1:
                row, choices = word * WORD + lowest_lane(rows), 0
                rows &= rows - np.uint64(1)
                for part in range(column_words):
                    choices += _count_bits(matrix[row, part] & allowed[below, part])
                work += column_words
                if choices < fewest:
                    tightest, fewest = row, choices
        if tightest < 0:
            for member in range(below):
                found[n_found, chosen[member] // WORD] |= bit(chosen[member])
            n_found += 1
        else:
            for word in range(column_words):
                untried[below, word] = matrix[tightest, word] & allowed[below, word]
            depth = below
    return depth, n_found, work
