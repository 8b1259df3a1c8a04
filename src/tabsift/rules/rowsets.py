"""Sets of rows as the bits of Python integers, which intersect and count at the speed of memory."""

import numpy as np

from tabsift.runtime.arrays import Mask


def to_bits(rows: Mask) -> int:
    return int.from_bytes(np.packbits(rows, bitorder="little").tobytes(), "little")


def to_mask(bits: int, n_rows: int) -> Mask:
    packed = np.frombuffer(bits.to_bytes((n_rows + 7) // 8, "little"), dtype=np.uint8)
    return np.unpackbits(packed, count=n_rows, bitorder="little").view(bool)
