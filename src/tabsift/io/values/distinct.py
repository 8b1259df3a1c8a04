"""A column's distinct spellings, on which all inference runs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabsift.io.grid import Cells
from tabsift.runtime.arrays import Ints

_FEWEST_SAMPLED, _FIRST_ROWS = 10_000, 100


@dataclass(frozen=True, eq=False)
class Distinct:
    """Trimmed spellings as an Arrow array, each row's index into them or -1 for a null, and their counts.

    In a column of names or free text, a spelling may be listed more than once.
    """

    spellings: Any
    codes: Ints
    counts: Ints

    @classmethod
    def of(cls, column: Cells) -> Distinct:
        is_coded = column.declared and pa.types.is_dictionary(column.stored.type)
        spellings, codes = _recoded(column.stored) if is_coded else _coded(column.text, not column.declared)
        if column.stored.null_count:
            is_null = np.asarray(column.stored.is_null())
            return cls(
                spellings,
                np.where(is_null, -1, codes),
                np.bincount(codes[~is_null], minlength=len(spellings)),
            )
        return cls(spellings, codes, np.bincount(codes, minlength=len(spellings)))


def _coded(text: Any, trims: bool) -> tuple[Any, Ints]:
    if trims and _never_repeats(text):  # Then looking for repeats is all cost.
        return pc.utf8_trim_whitespace(text), np.arange(len(text))
    spellings, codes = _encoded(text)
    if trims and not spellings.equals(trimmed := pc.utf8_trim_whitespace(spellings)):
        spellings, merged = _encoded(trimmed)
        codes = merged[codes]
    return spellings, codes


def _recoded(stored: Any) -> tuple[Any, Ints]:
    """The entries that a dictionary column uses, without spelling out each of its cells."""
    used, codes = _encoded(stored.indices)
    return Cells("", stored.dictionary.take(used)).text, codes


def _encoded(values: Any) -> tuple[Any, Ints]:
    encoded = values.dictionary_encode(null_encoding="encode")
    return encoded.dictionary, np.asarray(encoded.indices, dtype=np.intp)


def _never_repeats(text: Any) -> bool:
    """Judged on a sample in which a column with each value twice would show about 30 repeats."""
    size = int(8 * len(text) ** 0.5)
    if len(text) < _FEWEST_SAMPLED or len(text[:_FIRST_ROWS].unique()) < _FIRST_ROWS:
        return False
    return len(text.take(np.random.default_rng(0).choice(len(text), size, replace=False)).unique()) == size
