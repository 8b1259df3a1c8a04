"""Find cases of different classes that a set of columns confuses, with a hash table."""

import numpy as np

from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.bitsets import WORD, bit
from tabsift.runtime.jit import inlined, kernel

#: Confused pairs to choose from. The pair that differs in the fewest columns rules out the most sets.
_PAIRS_COMPARED = 32


@inlined
def _agree(keys: Ints, members: Mask, first: int, second: int) -> bool:
    agree = True
    for column in range(len(keys)):
        if members[column]:
            agree &= keys[column, first] == keys[column, second]
    return agree


@kernel
def find_confused(keys: Ints, labels: Ints, members: Mask, hashes: Ints, pairs: Ints) -> int:
    """Fill `pairs` as far as there are any, and count them. `hashes` sums the members' keys."""
    size = 4
    while size < 3 * len(labels):
        size *= 2
    # A slot holds its group's first case, plus one.
    slots = np.zeros(size, np.int32)
    n_pairs = 0
    for case in range(len(labels)):
        slot = np.int64(hashes[case] >> np.uint64(32)) & (size - 1)
        while slots[slot]:
            first = slots[slot] - 1
            if hashes[first] == hashes[case] and _agree(keys, members, first, case):
                if labels[first] != labels[case]:
                    pairs[n_pairs, 0], pairs[n_pairs, 1] = first, case
                    n_pairs += 1
                break
            slot = (slot + 1) & (size - 1)
        if n_pairs == len(pairs):
            break
        if not slots[slot]:
            slots[slot] = case + 1
    return n_pairs


@kernel
def check_sets(keys: Ints, labels: Ints, sets: Ints, passed: Mask, missed: Ints) -> None:
    """Mark each set that is a testor. For any other, set the columns in which a confused pair differs."""
    members, hashes = np.empty(len(keys), np.bool_), np.empty(len(labels), np.uint64)
    pairs = np.empty((_PAIRS_COMPARED, 2), np.intp)
    for index in range(len(sets)):
        for case in range(len(labels)):
            hashes[case] = 0
        for column in range(len(keys)):
            members[column] = sets[index, column // WORD] & bit(column) != 0
            if members[column]:
                for case in range(len(labels)):
                    hashes[case] += keys[column, case]
        n_pairs = find_confused(keys, labels, members, hashes, pairs)
        passed[index] = n_pairs == 0
        closest, fewest = 0, len(keys) + 1
        for pair in range(n_pairs):
            differing = 0
            for column in range(len(keys)):
                differing += keys[column, pairs[pair, 0]] != keys[column, pairs[pair, 1]]
            if differing < fewest:
                closest, fewest = pair, differing
        for column in range(len(keys) if n_pairs else 0):
            if keys[column, pairs[closest, 0]] != keys[column, pairs[closest, 1]]:
                missed[index, column // WORD] |= bit(column)
