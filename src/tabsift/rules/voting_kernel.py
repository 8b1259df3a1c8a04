"""The count of LERS votes."""

from tabsift.runtime.arrays import Ints
from tabsift.runtime.jit import kernel


@kernel
def add_votes(
    holds: Ints,
    starts: Ints,
    members: Ints,
    labels: Ints,
    strengths: Ints,
    matched: Ints,
    votes: Ints,
    loudest: Ints,
    voices: Ints,
) -> None:
    """Sum `votes` by full or partial match, class and row, with the `loudest` vote's rule in `voices`.

    `holds` is conditions by rows, and `matched` is scratch space.
    """
    for rule in range(len(labels)):
        for row in range(len(matched)):
            matched[row] = 0
        for member in range(starts[rule], starts[rule + 1]):
            satisfied = holds[members[member]]
            for row in range(len(matched)):
                matched[row] += satisfied[row]
        label, length = labels[rule], starts[rule + 1] - starts[rule]
        for row in range(len(matched)):
            stage = 0 if matched[row] == length else 1
            vote = strengths[rule] * matched[row]
            votes[stage, label, row] += vote
            if vote > loudest[stage, label, row]:
                loudest[stage, label, row] = vote
                voices[stage, label, row] = rule
