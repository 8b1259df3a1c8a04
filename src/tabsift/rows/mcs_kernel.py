"""One election of MCS. Ballots are never stored: a row's is read off its distances again to cancel it."""

from typing import NamedTuple

import numpy as np

from tabsift.rows.distances import UNREACHED, Distances, ranks_from
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.jit import kernel

_WAITING, _SERVED, _CANCELLED = 0, 1, 2
#: A row inside an enemy's reach loses more votes than it could ever get.
_VETO = 1 << 32


class Election(NamedTuple):
    """For each row: the rank of its distance to the nearest kept enemy, its votes, and how far it has got."""

    reach: Ints
    votes: Ints
    stage: Ints
    elected: Mask

    @classmethod
    def empty(cls, n_rows: int) -> "Election":
        reach, votes, stage = np.zeros((3, n_rows), np.int64)
        return cls(reach, votes, stage, np.zeros(n_rows, bool))


@kernel
def cast_votes(
    distances: Distances, labels: Ints, kept: Mask, start: int, stop: int, election: Election
) -> None:
    """Each row of a block votes for itself and the friends within its reach, and vetoes the enemies there."""
    scratch, votes = np.empty(len(labels)), election.votes
    for row in range(start, stop):
        gaps, label, reach = ranks_from(distances, row, scratch), labels[row], UNREACHED
        for z in range(len(labels)):
            gap = gaps[z]
            reach = min(reach, gap if kept[z] & (labels[z] != label) else UNREACHED)
        for z in range(len(labels)):
            ballot = 1 if labels[z] == label else -_VETO
            votes[z] += ballot if (gaps[z] < reach) | (z == row) else 0
        election.reach[row] = reach


@kernel
def elect(distances: Distances, steps: int, election: Election) -> bool:
    """At each step, cancel a served row's votes or else elect the most voted row. True when done."""
    reach, votes, stage, elected = election
    scratch, row = np.empty(len(votes)), np.int64(0)
    for _ in range(steps):
        while row < len(votes) and stage[row] != _SERVED:
            row += 1
        if row < len(votes):
            gaps, own_reach = ranks_from(distances, row, scratch), reach[row]
            for z in range(len(votes)):
                votes[z] -= (gaps[z] < own_reach) | (z == row)
            stage[row] = _CANCELLED
            continue
        most, winner, row = 0, np.int64(0), np.int64(0)
        for z in range(len(votes)):
            most = max(most, votes[z])
        if most == 0:
            return True
        while votes[winner] != most:
            winner += 1
        elected[winner] = True
        gaps = ranks_from(distances, winner, scratch)
        for z in range(len(votes)):
            stage[z] = max(stage[z], _SERVED if (gaps[z] < reach[z]) | (z == winner) else _WAITING)
    return False
