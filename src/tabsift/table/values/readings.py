"""The ways in which a column's spellings can be read."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pyarrow.compute as pc

from tabsift.runtime.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Readings:
    """Spellings as numbers under each convention, such as a decimal mark. NaN is one that it cannot read.

    Attributes
    ----------
    usual
        The convention to follow if nothing in the file speaks for another.
    fault
        Why the values cannot be compared, though each can be read.
    unit
        What is written beside them, such as kg or %.
    """

    under: dict[str, Floats]
    usual: str | None = None
    fault: str = ""
    unit: str = ""

    @cached_property
    def readable(self) -> Mask:
        return ~np.logical_and.reduce([np.isnan(values) for values in self.under.values()])

    @cached_property
    def ambiguous(self) -> Mask:
        return np.asarray(reduce(np.fmax, self.under.values()) > reduce(np.fmin, self.under.values()))

    @cached_property
    def fitting(self) -> list[str]:
        """The conventions that read everything that any of them reads."""
        return [name for name, values in self.under.items() if not np.isnan(values[self.readable]).any()]

    @property
    def evident(self) -> str | None:
        return self.fitting[0] if len(self.fitting) == 1 else None

    def values(self, convention: str | None) -> Floats:
        """Read by this convention, and by another only where it cannot."""
        ordered = [self.under[name] for name in sorted(self.under, key=lambda name: name != convention)]
        return reduce(lambda best, other: np.where(np.isnan(best), other, best), ordered)


def as_floats(text: Any, valid: Mask) -> Floats:
    """Digits as numbers, with NaN where they are not valid."""
    return np.asarray(pc.if_else(valid, text, "nan").cast("float64"))


def parts_of(text: Any, pattern: str) -> dict[str, Any]:
    """Each named group of a pattern that matches from end to end. All are empty where it does not."""
    found = pc.extract_regex(text, f"^{pattern}$")
    return {field.name: part.fill_null("") for field, part in zip(found.type, found.flatten(), strict=True)}


def matches(text: Any, pattern: str) -> Mask:
    """Which cells of an Arrow array match a regular expression from end to end."""
    return np.asarray(pc.match_substring_regex(text, f"^(?:{pattern})$"), dtype=bool)
