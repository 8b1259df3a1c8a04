"""The walk of rows down a tree."""

from typing import NamedTuple

from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.jit import kernel

#: A share of one, as a whole number. The product of two shares fits in 64 bits.
WHOLE = 1 << 30


class Walk(NamedTuple):
    """A tree's nodes, depth first.

    Attributes
    ----------
    ends
        The first node that is not under each.
    columns, lows, highs
        A row enters a node if its cell in the column is above the low and at most the high.
    shares
        How much of a row enters if that cell is missing.
    labels
        The class of a leaf that is a rule, and otherwise -1.
    votes
        Each class's frequency at the node.
    """

    parents: Ints
    ends: Ints
    columns: Ints
    lows: Floats
    highs: Floats
    shares: Ints
    labels: Ints
    votes: Ints


@kernel
def walk_rows(
    walk: Walk, cells: Floats, reach: Ints, votes: Ints, loudest: Ints, voices: Ints, exact: Mask
) -> None:
    """Sum `votes` by row and class, with the `loudest` vote's leaf in `voices`. `reach` is scratch."""
    parents, ends, columns, lows, highs, shares, labels, frequencies = walk
    reach[0] = WHOLE
    for row in range(len(cells)):
        node = 0
        while node < len(ends):
            if node > 0:
                cell = cells[row, columns[node]]
                if cell != cell:
                    reach[node] = reach[parents[node]] * shares[node] // WHOLE
                    exact[row] = False
                else:
                    reach[node] = reach[parents[node]] if lows[node] < cell <= highs[node] else 0
            if reach[node] == 0:
                node = ends[node]
                continue
            if ends[node] == node + 1:
                for label in range(votes.shape[1]):
                    vote = reach[node] * frequencies[node, label]
                    votes[row, label] += vote
                    if label == labels[node] and vote > loudest[row, label]:
                        loudest[row, label] = vote
                        voices[row, label] = node
            node += 1
