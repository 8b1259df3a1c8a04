"""The vote of each row's neighbours in the relative neighbourhood graph."""

import numpy as np

from tabsift.rows.distances import UNREACHED, Distances, ranks_from
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.jit import kernel


@kernel
def _join(distances: Distances, gaps: Ints, pending: Ints, joined: Mask, scratch: Floats) -> None:
    """Settle the pending rows, nearest first. Each one tried rules out those that it stands in front of."""
    n_rows, least = len(gaps), UNREACHED
    for z in range(n_rows):
        least = min(least, pending[z])
    while least < UNREACHED:
        tried = n_rows
        for z in range(n_rows):
            tried = min(tried, z if pending[z] == least else n_rows)
        pending[tried] = UNREACHED
        onward, gap, n_between, least = ranks_from(distances, tried, scratch), least, 0, UNREACHED
        for z in range(n_rows):
            n_between += max(gaps[z], onward[z]) < gap
            still = UNREACHED if max(gap, onward[z]) < gaps[z] else pending[z]
            pending[z] = still
            least = min(least, still)
        joined[tried] = n_between == 0


@kernel
def vote_in_graph(
    distances: Distances, twins: Ints, labels: Ints, start: int, stop: int, winners: Ints
) -> None:
    """Write the label that each row's neighbours vote for.

    `twins` gives each row's first identical row. Twins share their edges, so only that one is tried.
    """
    n_rows = len(labels)
    own_scratch, scratch, joined = np.empty(n_rows), np.empty(n_rows), np.empty(n_rows, np.bool_)
    pending, voters = np.empty(n_rows, np.int64), np.empty(n_rows, np.int64)
    votes = np.empty(labels.max() + 1, np.int64)
    for row in range(start, stop):
        gaps = ranks_from(distances, row, own_scratch)
        for z in range(n_rows):
            pending[z], joined[z] = gaps[z] if twins[z] == z else UNREACHED, False
        pending[twins[row]], joined[twins[row]] = UNREACHED, True
        _join(distances, gaps, pending, joined, scratch)

        for label in range(len(votes)):
            votes[label] = 0
        n_voters = 0
        for z in range(n_rows):
            if joined[np.uint64(twins[z])] and z != row:
                votes[labels[z]] += 1
                voters[n_voters] = z
                n_voters += 1
        most, least = 0, UNREACHED
        for i in range(n_voters):
            label, gap = labels[voters[i]], gaps[voters[i]]
            if votes[label] > most or (votes[label] == most and gap < least):
                winners[row], most, least = label, votes[label], gap
