"""What is known about one leaking column."""

from dataclasses import dataclass, field

import numpy as np

from tabsift.runtime.arrays import Ints


@dataclass(frozen=True, eq=False)
class Leak:
    """A feature that gives the target away.

    Attributes
    ----------
    column, name
        Its position among the features, and its name.
    columns
        The names of all the columns that leak together, with this one.
    description
        The evidence, as a sentence.
    defines_target
        Whether the target was computed from the column, as a pass is from a score. A column computed from
        the target repeats its mistakes, but one that defines the target exposes them.
    exceptions
        The rows that break the cut or the formula.
    """

    column: int
    name: str
    columns: tuple[str, ...]
    description: str
    defines_target: bool = False
    exceptions: Ints = field(default_factory=lambda: np.empty(0, np.intp))
