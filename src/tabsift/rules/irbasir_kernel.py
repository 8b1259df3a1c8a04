"""The compiled steps of IRBASIR's covering."""

import numpy as np

from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.jit import inlined, kernel


@inlined
def _mean(cells: Floats, members: Ints, n_members: int, column: int) -> float:
    total, known = 0.0, 0
    for at in range(n_members):
        cell = cells[members[at], column]
        if cell == cell:
            total, known = total + cell, known + 1
    return total / known if known else np.nan


@inlined
def _mode(cells: Floats, members: Ints, n_members: int, column: int, tally: Ints) -> float:
    """The category that first reaches the highest count. `tally` is left as it came, all zeros."""
    mode, most = np.nan, 0
    for at in range(n_members):
        cell = cells[members[at], column]
        if cell >= 0:
            tally[int(cell)] += 1
            if tally[int(cell)] > most:
                mode, most = cell, tally[int(cell)]
    for at in range(n_members):
        if cells[members[at], column] >= 0:
            tally[int(cells[members[at], column])] = 0
    return mode


@kernel
def cover_seeds(
    cells: Floats,
    is_category: Mask,
    labels: Ints,
    seeds: Ints,
    similar: Mask,
    used: Mask,
    prototypes: Floats,
    classes: Ints,
    members: Ints,
    tally: Ints,
) -> None:
    """Give each of `seeds` that is still unused a prototype and a class, and mark the rows that it uses.

    `similar` is seeds by rows, and the answers go in each seed's own row.
    `members` and `tally` are scratch space.
    """
    for at in range(len(seeds)):
        seed = seeds[at]
        if used[seed]:
            continue
        similar[at, seed] = True
        n_similar = 0
        for row in range(len(labels)):
            if similar[at, row]:
                members[n_similar] = row
                tally[labels[row]] += 1
                n_similar += 1
        label = labels[seed]
        for member in range(n_similar):
            rival = labels[members[member]]
            wins_tie = tally[rival] == tally[label] and label != labels[seed] and rival < label
            if tally[rival] > tally[label] or wins_tie:
                label = rival
        n_members = 0
        for member in range(n_similar):
            row = members[member]
            tally[labels[row]] = 0
            if labels[row] == label:
                members[n_members], used[row] = row, True
                n_members += 1
        used[seed], classes[seed] = True, label
        for column in range(cells.shape[1]):
            prototypes[seed, column] = (
                _mode(cells, members, n_members, column, tally)
                if is_category[column]
                else _mean(cells, members, n_members, column)
            )
