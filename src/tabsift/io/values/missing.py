"""Which spellings mean that a cell is missing."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabsift.runtime.arrays import Mask
from tabsift.table.kinds import MISSING_MARKERS

_MARKERS = pa.array(sorted(MISSING_MARKERS))
#: These can be answers, as "None" is to "Which garage?". Among categories the other markers never are.
_POSSIBLE_ANSWERS = {"none", "missing", "unknown", "na", "nat", "-", "--", "–", "—", "."}
_CODE = re.compile(r"[A-Z]{2,5}")


def marked_missing(spellings: Any, given: Sequence[str] | None) -> Mask:
    """The spellings that are missing among numbers or dates."""
    if given is not None:
        return np.array(pc.is_in(spellings, pa.array(["", *(text.strip() for text in given)])))
    return np.array(pc.is_in(pc.ascii_lower(spellings), _MARKERS))


def are_answers(markers: list[str], others: list[str], among_numbers: set[str]) -> list[bool]:
    """Which of a category column's markers are real categories.

    Parameters
    ----------
    others
        Some of the column's other values.
    among_numbers
        The markers in the file's columns of numbers and dates, which show how its writer marks a gap.
    """

    def is_answer(marker: str) -> bool:
        if marker == "NA":
            # North America stands among codes. R's NA is the only way in which its file marks a gap.
            among_codes = all(map(_CODE.fullmatch, others)) and not {"YES", "NO", "TRUE", "FALSE"} & {*others}
            marked_otherwise = bool(among_numbers or "" in markers) and marker not in among_numbers
            return among_codes or marked_otherwise
        if marker == "-" and "+" in others:
            return True
        return marker == "Nan" or (marker.lower() in _POSSIBLE_ANSWERS and marker not in among_numbers)

    return [is_answer(marker) for marker in markers]
