"""Splitting the blocks of a boundary region by one more column.

Block ``b`` is ``rows[starts[b]:starts[b + 1]]``, and `labels` follows `rows`. The scratch arrays have a place
for each code, at one past the code since a missing cell is -1.
"""

from tabsift.runtime.arrays import Ints
from tabsift.runtime.jit import inlined, kernel

_MIXED = -1


@inlined
def _tally(column: Ints, rows: Ints, labels: Ints, start: int, stop: int, sizes: Ints, classes: Ints) -> None:
    """Count one block's rows by value, and note each value's class, or that it has several."""
    for at in range(start, stop):
        value = column[rows[at]] + 1
        classes[value] = labels[at] if sizes[value] == 0 or classes[value] == labels[at] else _MIXED
        sizes[value] += 1


@kernel
def count_gains(
    by_column: Ints,
    columns: Ints,
    rows: Ints,
    labels: Ints,
    starts: Ints,
    sizes: Ints,
    classes: Ints,
    gains: Ints,
) -> None:
    """The rows that each of `columns` would make certain, or -1 if it splits no block."""
    for place in range(len(columns)):
        column, gain, parts = by_column[columns[place]], 0, 0
        for block in range(len(starts) - 1):
            _tally(column, rows, labels, starts[block], starts[block + 1], sizes, classes)
            for at in range(starts[block], starts[block + 1]):
                value = column[rows[at]] + 1
                gain += sizes[value] * (classes[value] != _MIXED)
                parts += sizes[value] > 0
                sizes[value] = 0
        gains[place] = gain if parts >= len(starts) else -1


@kernel
def split_blocks(
    column: Ints,
    rows: Ints,
    labels: Ints,
    starts: Ints,
    sizes: Ints,
    classes: Ints,
    cursors: Ints,
    new_rows: Ints,
    new_starts: Ints,
) -> int:
    """Write the parts that still mix classes, and return their number. `new_starts` begins with 0."""
    n_parts = 0
    for block in range(len(starts) - 1):
        _tally(column, rows, labels, starts[block], starts[block + 1], sizes, classes)
        for at in range(starts[block], starts[block + 1]):
            value = column[rows[at]] + 1
            if classes[value] == _MIXED:
                if sizes[value]:
                    cursors[value] = new_starts[n_parts]
                    new_starts[n_parts + 1] = new_starts[n_parts] + sizes[value]
                    n_parts += 1
                new_rows[cursors[value]] = rows[at]
                cursors[value] += 1
            sizes[value] = 0
    return n_parts
