"""The maximum similarity graph, and CSE's bookkeeping on it.

Duplicates can tie every row with every other, so arcs are bits rather than lists.
"""

from typing import NamedTuple

import numpy as np

from tabsift.neighbors import Metric
from tabsift.rows.distances import Whole, measure_from
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.bitsets import WORD, bit, n_words
from tabsift.runtime.jit import kernel
from tabsift.runtime.lanes import lowest_lane

UNDECIDED, KEPT, DISCARDED = 0, 1, 2
#: The surviving successors of a row that points to a kept one: more than any table has.
_COVERED = (1 << 20) - 1


class Graph(NamedTuple):
    """Arcs from each row to its nearest others. Those of rows kept from the start are left out.

    Attributes
    ----------
    surviving
        Each row's successors that are not discarded, or `_COVERED`.
    waiting
        Each row's undecided predecessors.
    relying
        Each row's discarded predecessors that point to no kept row yet.
    """

    successors: Ints
    predecessors: Ints
    fate: Ints
    surviving: Ints
    waiting: Ints
    relying: Ints

    @classmethod
    def empty(cls, n_rows: int) -> "Graph":
        return cls(*np.zeros((2, n_rows, n_words(n_rows)), np.uint64), *np.zeros((4, n_rows), np.int64))


@kernel
def link_nearest(metric: Metric, columns: Floats, labels: Ints, start: int, stop: int, graph: Graph) -> None:
    """Add the arcs of a block of rows, or keep a row that points to another class or to nothing."""
    squared, tied = np.empty(len(labels)), np.empty(len(labels), np.intp)
    # Non-negative floats sort as their bits do, and only a minimum of integers is vectorised.
    ranks = squared.view(np.int64)
    for row in range(start, stop):
        measure_from(metric, columns, row, squared)
        squared[row] = np.inf
        least, n_tied = ranks[row], 0
        for other in range(len(ranks)):
            least = min(least, ranks[other])
        for other in range(len(ranks)):
            if ranks[other] == least:
                tied[n_tied] = other
                n_tied += 1
                if labels[other] != labels[row] or other == row:
                    graph.fate[row] = KEPT
                    break
        if graph.fate[row] != KEPT:
            graph.surviving[row] = n_tied
            for other in tied[:n_tied]:
                graph.successors[row, other // WORD] |= bit(other)
                graph.predecessors[other, row // WORD] |= bit(row)


@kernel
def _members(arcs: Ints, row: Whole, found: Ints) -> int:
    """List the rows at the other end of a row's arcs, and count them."""
    count = 0
    for word in range(arcs.shape[1]):
        bits = arcs[row, word]
        while bits:
            found[count] = word * WORD + lowest_lane(bits)
            bits &= bits - np.uint64(1)
            count += 1
    return count


@kernel
def _tell_successors(successors: Ints, row: Whole, counts: Ints, change: Whole, scratch: Ints) -> None:
    for i in range(_members(successors, row, scratch)):
        counts[scratch[i]] += change


@kernel
def count_arcs(graph: Graph, start: int, stop: int) -> None:
    """Set up the counts for a block of rows, once the whole graph is linked."""
    successors, _, fate, surviving, waiting, _ = graph
    found = np.empty(len(fate), np.intp)
    for row in range(start, stop):
        for i in range(_members(successors, row, found)):
            waiting[found[i]] += 1
            if fate[found[i]] == KEPT:
                surviving[row] = _COVERED


@kernel
def decide(graph: Graph, steps: int) -> bool:
    """Discard up to `steps` rows, keeping those that each discard makes necessary. True when done."""
    successors, predecessors, fate, surviving, waiting, relying = graph
    scratch = np.empty((3, len(fate)), np.intp)
    affected, covered, found = scratch[0], scratch[1], scratch[2]
    leaves, arrives = np.int64(-1), np.int64(1)
    for _ in range(steps):
        # The three criteria are the digits of one number, so that the search is a vectorised minimum.
        least = none = 1 << 62
        for row in range(len(fate)):
            key = (waiting[row] << 40) + ((_COVERED - surviving[row]) << 20) + _COVERED - relying[row]
            found[row] = key if fate[row] == UNDECIDED else none
            least = min(least, found[row])
        if least == none:
            return True
        victim = np.int64(0)
        while found[victim] != least:
            victim += 1

        fate[victim] = DISCARDED
        _tell_successors(successors, victim, waiting, leaves, found)
        if surviving[victim] != _COVERED:
            _tell_successors(successors, victim, relying, arrives, found)
        n_affected = _members(predecessors, victim, affected)
        for i in range(n_affected):
            if surviving[affected[i]] != _COVERED:
                surviving[affected[i]] -= 1
        affected[n_affected] = victim

        for i in range(n_affected + 1):
            row = needed = affected[i]
            if fate[row] == DISCARDED and surviving[row] == 1:
                for j in range(_members(successors, row, found)):
                    if fate[found[j]] == UNDECIDED:
                        needed = found[j]
            elif fate[row] != UNDECIDED or surviving[row] > 0:
                continue
            fate[needed] = KEPT
            _tell_successors(successors, needed, waiting, leaves, found)
            for j in range(_members(predecessors, needed, covered)):
                if fate[covered[j]] == DISCARDED and surviving[covered[j]] != _COVERED:
                    _tell_successors(successors, covered[j], relying, leaves, found)
                surviving[covered[j]] = _COVERED
    return False
