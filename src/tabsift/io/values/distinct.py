"""A column's distinct spellings, on which all inference runs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc

from tabsift.io.grid import Cells
from tabsift.runtime.arrays import Ints


@dataclass(frozen=True, eq=False)
class Distinct:
    """Trimmed spellings as an Arrow array, and each row's index into them, or -1 for a null."""

    spellings: Any
    codes: Ints

    @classmethod
    def of(cls, column: Cells) -> Distinct:
        encoded = column.text.dictionary_encode()
        codes, spellings = np.asarray(encoded.indices), encoded.dictionary
        if not column.declared and not spellings.equals(trimmed := pc.utf8_trim_whitespace(spellings)):
            encoded = trimmed.dictionary_encode()
            codes = np.asarray(encoded.indices)[codes]
        if column.stored.null_count:
            codes = np.where(np.asarray(column.stored.is_null()), -1, codes)
        return cls(encoded.dictionary, codes)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.spellings) + 1)[1:].astype(np.int32)
