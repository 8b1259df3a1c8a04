"""Random numbers that belong to rows, so that no draw depends on who reads a row, or when."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from pandas.util import hash_array

from tabsift.io.dataset import Block
from tabsift.io.grid import Cells
from tabsift.runtime.arrays import Floats, Ints

_ODD = np.uint64(0x9E3779B97F4A7C15)


def uniform(keys: Ints, *seeds: int) -> Floats:
    """For each key, a number between 0 and 1 that it always gets under these seeds."""
    salt = np.random.SeedSequence(seeds).generate_state(1, np.uint64)
    return ((_mixed(keys.astype(np.uint64) * _ODD + salt) >> np.uint64(11)) + 0.5) / 2.0**53


@dataclass(frozen=True, eq=False)
class Units:
    """Which rows belong together: those that agree on these columns. With no columns, none do.

    Attributes
    ----------
    large
        The keys of units that have too many rows to be sampled whole.
    """

    names: Sequence[str] = ()
    large: Ints = field(default_factory=lambda: np.empty(0, np.intp))

    def keys(self, block: Block) -> Ints:
        """A negative number for each unit. A row that has none of the cells keeps its own position."""
        keys, is_known = np.zeros(len(block.positions), np.uint64), np.zeros(len(block.positions), bool)
        for name in self.names:
            column = block.table[name].combine_chunks()
            keys = _mixed(keys * _ODD + _hashes(column))
            is_known |= ~np.asarray(column.is_null(nan_is_null=True))
        return np.where(is_known, ~(keys >> np.uint64(1)).astype(np.intp), block.positions)

    def lots(self, block: Block, seed: int) -> Floats:
        """A number between 0 and 1 for each row, which the rows of a unit share unless it is large."""
        keys = self.keys(block)
        return uniform(np.where(np.isin(keys, self.large), block.positions, keys), seed)


def _hashes(column: Any) -> Any:
    if pa.types.is_floating(column.type):  # Equal cells need equal bits: one NaN, and no negative zero.
        numbers = column.cast("float64").to_numpy(zero_copy_only=False) + 0.0
        return np.where(np.isnan(numbers), np.nan, numbers).view(np.uint64)
    if pa.types.is_integer(column.type):
        return np.asarray(column.cast("int64", safe=False).fill_null(-(2**63))).view(np.uint64)
    encoded = Cells("", column).raw_text.dictionary_encode()
    texts = encoded.dictionary.to_numpy(zero_copy_only=False)
    return hash_array(texts, categorize=False)[np.asarray(encoded.indices)]


def _mixed(bits: Any) -> Any:
    return hash_array(bits, categorize=False)
