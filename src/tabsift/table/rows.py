"""What is known about each row besides its cells."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tabsift.runtime.arrays import Floats, Ints, Mask

_BY_ROW = ("positions", "weights", "groups", "times", "copies", "units", "is_extra")


@dataclass(frozen=True, eq=False)
class RowInfo:
    """Arrays with an entry for each row. One that is ``None`` does not apply to the table.

    Attributes
    ----------
    positions
        What the user calls each row: its place in X, or the data row of the file.
    groups
        Rows that share a number belong together, like the visits of one patient.
    times
        Numbers that order the rows.
    copies
        Rows that share a number are copies of each other, and not equal by chance.
    units
        Groups and copies joined. Rows that share a number are not independent, so they stay on one side
        of every split and never vouch for each other. The numbers need not be consecutive.
    group_values
        What the user calls each number in `groups`. A row without a group has a number past its end.
    group_name, time_name, weight_name
        The columns that these came from, or empty.
    group_is_inferred
        Whether the group is a repeating identifier that the user did not name.
    is_extra
        Rows that were added to a sample for their high scores. They are no fair evidence on other rows.
    """

    positions: Ints
    weights: Floats | None = None
    groups: Ints | None = None
    times: Floats | None = None
    copies: Ints | None = None
    units: Ints | None = None
    group_name: str = ""
    time_name: str = ""
    weight_name: str = ""
    group_is_inferred: bool = False
    is_extra: Mask | None = None
    group_values: Iterable[Any] = field(default=(), repr=False)

    def fair(self, rows: Ints) -> Ints:
        """These rows, less the extra ones."""
        return rows if self.is_extra is None else rows[~self.is_extra[rows]]

    def take(self, rows: Ints | slice) -> RowInfo:
        arrays = {name: array[rows] for name in _BY_ROW if (array := getattr(self, name)) is not None}
        return replace(self, **arrays)


def in_company(codes: Ints) -> Ints:
    """The rows that share their number with another."""
    _, which, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    return np.flatnonzero(sizes[which] > 1)
