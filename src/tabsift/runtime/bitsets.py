"""Sets of positions, a row of 64-bit words for each."""

import numpy as np

from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.jit import inlined

WORD = 64


def n_words(n_positions: int) -> int:
    return -(-n_positions // WORD)


def packed(members: Mask) -> Ints:
    """A bitset for each row of a mask."""
    octets = np.zeros((len(members), 8 * n_words(members.shape[1])), dtype=np.uint8)
    octets[:, : -(-members.shape[1] // 8)] = np.packbits(members, axis=1, bitorder="little")
    return octets.view(np.uint64)


def unpacked(bitsets: Ints, n_positions: int) -> Mask:
    """A row of a mask for each bitset."""
    return np.unpackbits(bitsets.view(np.uint8), axis=1, count=n_positions, bitorder="little").view(bool)


def as_records(words: Ints) -> np.ndarray:
    """Each row as one value, to be sorted or hashed."""
    return words.view(f"V{words.itemsize * words.shape[1]}").ravel()


@inlined
def bit(position: int) -> np.uint64:
    """The position's bit within its own word."""
    return np.uint64(1) << np.uint64(position % WORD)
