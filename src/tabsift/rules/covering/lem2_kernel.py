"""The growth of one LEM2 rule. Each row leaves the rule once, so its cost does not depend on its length."""

from typing import NamedTuple

import numpy as np

from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.jit import kernel


class Blocks(NamedTuple):
    """A table's bins.

    Attributes
    ----------
    cells, starts
        As in `Bins`.
    ordered
        The columns whose conditions are "up to a bin" and "from a bin", rather than single bins.
    rows, offsets
        The rows of all bins end to end, and where each bin's begin.
    """

    cells: Ints
    starts: Ints
    ordered: Mask
    rows: Ints
    offsets: Ints


@kernel
def grow_complex(blocks: Blocks, concept: Mask, goal: Mask, counts: Ints, inside: Mask, chosen: Ints) -> int:
    """Add conditions until the rows `inside` lie in the concept or none is left, and return how many.

    `counts` is the goal's histogram. Each condition's first and last bin go into `chosen`.
    """
    cells, starts, ordered, rows, offsets = blocks
    n_columns = len(ordered)
    # The bins that each column still allows, and how many rows of the goal they hold.
    lows, highs, known = (
        np.empty(n_columns, np.intp),
        np.empty(n_columns, np.intp),
        np.zeros(n_columns, np.intp),
    )
    for column in range(n_columns):
        lows[column], highs[column] = starts[column], starts[column + 1] - 2
        for held in range(lows[column], highs[column] + 1):
            known[column] += counts[held]
    used = np.zeros(n_columns, np.intp)
    intruders = length = 0
    for member in concept:
        intruders += not member

    while length == 0 or intruders > 0:
        most, smallest, best, best_first, best_last = 0, 0, -1, 0, 0
        for column in range(n_columns):
            low, high = lows[column], highs[column]
            if low >= high and (used[column] or ordered[column]):
                continue
            for option in range(2 if ordered[column] else high - low + 1):
                if not ordered[column]:
                    first = last = low + option
                    kept = counts[first]
                elif option == 0:  # Give up the highest bin, and those below it that the goal has no row in.
                    first, last, kept = starts[column], high - 1, known[column] - counts[high]
                    while kept >= most and last > low and counts[last] == 0:
                        last -= 1
                else:
                    first, last, kept = low + 1, starts[column + 1] - 2, known[column] - counts[low]
                    while kept >= most and first < high and counts[first] == 0:
                        first += 1
                size = offsets[last + 1] - offsets[first]
                if kept > most or (kept == most and size < smallest):
                    most, smallest, best, best_first, best_last = kept, size, column, first, last
        if best < 0:
            break

        chosen[length, 0], chosen[length, 1] = best_first, best_last
        length += 1
        for held in range(lows[best], highs[best] + (1 if used[best] else 2)):
            if best_first <= held <= best_last:
                continue
            for at in range(offsets[held], offsets[held + 1]):
                row = rows[at]
                if not inside[row]:
                    continue
                inside[row] = False
                intruders -= not concept[row]
                for column in range(n_columns if goal[row] else 0):
                    counts[cells[row, column]] -= 1
                    known[column] -= cells[row, column] < starts[column + 1] - 1
        lows[best], highs[best], used[best] = max(lows[best], best_first), min(highs[best], best_last), 1
    return length
