"""Tell codes that are made of digits from measurements."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from tabsift.io.grid import Cells
from tabsift.runtime.arrays import Ints
from tabsift.table.kinds import named_like_code, named_like_identifier, spells_numbers
from tabsift.table.values.readings import Readings, matches

_SAMPLE = 300
#: A column with this share of numbers is meant as numbers, unless it shows that it holds codes.
_MEANT_SHARE = 0.8
_YEARS = 1800, 2100


def digits_are_codes(cells: Cells, known: Any, is_typed: bool) -> bool:
    """Whether a column's distinct spellings would lose something as numbers."""
    if matches(known, r"0\d+|\d{16,}").any() and not matches(known, r".*[.,].*").any():
        return True
    if not cells.is_text:
        return False
    # The format has numbers, so text that tells 1.10 from 1.1, or that few whole numbers, was meant as text.
    fractions = known.filter(matches(known, r"\d+\.\d*[1-9]\d*"))
    if len(known) <= _SAMPLE and len(pc.utf8_rtrim(fractions, "0").unique()) < len(fractions):
        return True
    return is_typed and bool(matches(known, r"\d+").all()) and not spells_numbers(known[:_SAMPLE].to_pandas())


def is_mostly_numbers(name: str, counts: Ints, readings: Readings) -> bool:
    """Whether a column is measurements with a few mistakes, rather than ranks such as 1, 2, 3+."""
    values = readings.values(None)[readings.readable]
    if counts[readings.readable].sum() < _MEANT_SHARE * counts.sum() or named_like_identifier(name):
        return False
    return len(values) > 10 or bool((values != np.floor(values)).any())


def strays_show_codes(name: str, known: Any, counts: Ints, readings: Readings) -> bool:
    """Whether a column that is mostly numbers holds codes, such as 428 and V57, or 10115 and "abroad"."""
    if named_like_code(name):
        return True
    strays, numbers = known.filter(~readings.readable), known.filter(readings.readable)
    lettered = matches(strays, r"\p{Lu}{1,4}[-/]?\d[\w./-]*|\d{3,}[-/]?\p{Lu}[\w-]*")
    if lettered.sum() >= max(2, len(strays) / 2) or counts[~readings.readable][lettered].sum() >= 5:
        return True
    # Codes have one width and recur. Measurements of one width seldom recur, unless they are years.
    whole = numbers.filter(matches(numbers, r"\d{4,}"))
    if len(whole) < 0.95 * len(numbers) or len(pc.binary_length(whole).unique()) != 1:
        return False
    values = np.asarray(whole.cast("float64"))
    are_years = _YEARS[0] <= values.min() and values.max() <= _YEARS[1]
    are_rounded = (values % 10 == 0).mean() > 0.8
    recur = 2 * len(known) <= counts.sum()
    return bool(recur and not (are_years or are_rounded))
