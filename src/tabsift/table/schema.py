"""What is learned about a table's columns and target."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from tabsift.runtime.arrays import Floats, Ints, Mask, Values
from tabsift.table.values.durations import show_seconds

#: The cell of a category that training never saw. It equals no known category, and is not missing.
UNSEEN = -1.0

SECONDS_PER_DAY = 86_400


class Kind(StrEnum):
    """How a column is read.

    Numbers, dates and categories are features, and so is text for the methods that read it.
    """

    NUMBER = "number"
    DATE = "date"
    CATEGORY = "category"
    ORDERED = "ordered category"
    IDENTIFIER = "identifier"
    TEXT = "free text"
    CONSTANT = "constant"
    NESTED = "lists or records"
    IGNORED = "ignored"
    GROUP = "group"
    WEIGHT = "weight"

    @property
    def is_feature(self) -> bool:
        """Whether every method reads it."""
        return self in (Kind.NUMBER, Kind.DATE, Kind.CATEGORY, Kind.ORDERED)


class Notation(StrEnum):
    """How a number is written. A time of day and a length of time both count seconds."""

    PLAIN = "plain"
    CLOCK = "time of day"
    DURATION = "duration"


@dataclass(frozen=True)
class Column:
    """One feature.

    Attributes
    ----------
    position
        Its place among the columns that the user gave.
    low, high
        The range of a number, or of a date in days since 1970.
    categories
        The values seen, in order of first appearance, so that renaming them changes no result.
        A cell holds an index into them. A text column lists its texts here, and only to store them.
    declared
        The values that the user's data type or file lists, in its order, seen or not.
    levels
        An ordered category's values, from the lowest. A cell holds a rank, which methods read as a number.
    unit
        What the user writes beside a number, such as kg or $. With %, a cell of 0.12 is 12%.
    spellings
        Other ways in which training wrote a category, each with the category's own text.
    gaps
        The texts that marked a missing cell in training.
    layout
        The order of a date's figures, where training wrote them as text other than ISO 8601.
    no_leak
        Whether the user has declared that it is known before the target is.
    stretch
        How distances spread out a number that far cells have crowded together. See `tabsift.table.spacing`.
    """

    name: str
    kind: Kind
    position: int
    low: float = 0.0
    high: float = 0.0
    categories: tuple[Any, ...] = ()
    declared: tuple[Any, ...] = ()
    levels: tuple[Any, ...] = field(default=(), repr=False)
    unit: str = field(default="", repr=False)
    notation: Notation = field(default=Notation.PLAIN, repr=False)
    spellings: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    gaps: tuple[str, ...] = field(default=(), repr=False)
    layout: str = field(default="", repr=False)
    no_leak: bool = field(default=False, repr=False, compare=False)
    stretch: tuple[tuple[float, float], ...] = field(default=(), repr=False)

    @property
    def is_percentage(self) -> bool:
        return self.unit == "%"

    @property
    def has_case(self) -> bool:
        """Whether letter case alone tells two of its values apart."""
        values = {str(value) for value in self.categories or self.levels}
        return len({value.casefold() for value in values}) < len(values)

    @property
    def is_category(self) -> bool:
        return self.kind is Kind.CATEGORY

    @property
    def is_text(self) -> bool:
        return self.kind is Kind.TEXT

    def show(self, cell: float) -> str:
        """A cell in the user's own values and units."""
        if np.isnan(cell):
            return "missing"
        if self.is_category or self.is_text:
            return "unseen" if cell == UNSEEN else str(self.categories[int(cell)])
        if self.kind is Kind.DATE:
            moment = np.datetime64(round(cell * SECONDS_PER_DAY), "s")
            return str(moment).removesuffix("T00:00:00").replace("T", " ")
        if self.kind is Kind.ORDERED:
            return str(self.levels[int(np.clip(cell, 0, len(self.levels) - 1))])
        if self.notation is not Notation.PLAIN:
            return show_seconds(cell, self.notation is Notation.CLOCK)
        if self.is_percentage:
            return f"{100 * cell:.10g}%"
        return f"{cell:.0f}" if 1e6 <= abs(cell) < 1e15 else f"{cell:.6g}"


@dataclass(frozen=True)
class SetAside:
    """A column that no method reads, and why."""

    name: str
    kind: Kind
    position: int


@dataclass(frozen=True)
class Conventions:
    """How the training file wrote its cells, so that new rows can be read alike.

    The fields mean what those of `tabsift.io.ReadOptions` do.
    """

    missing: tuple[str, ...] | None = None
    keep_case: bool = False
    decimal: str | None = None
    date_order: str | None = None


class Task(StrEnum):
    """What a target holds."""

    CLASSES = "classes"
    NUMBERS = "numbers"


@dataclass(frozen=True, eq=False)
class Target:
    """The column to predict.

    Attributes
    ----------
    classes
        The labels, in order of first appearance, so that renaming them changes no result.
        A label code is an index into them. A numeric target has none.
    declared
        The labels that the user's data type or file lists, in its order, seen or not.
    """

    name: str
    task: Task
    classes: Values = field(default_factory=lambda: np.empty(0, dtype=object))
    declared: tuple[Any, ...] = ()


@dataclass(frozen=True, eq=False)
class Schema:
    """The features and target of a table.

    Attributes
    ----------
    n_given
        How many columns the user gave, with those set aside.
    """

    columns: tuple[Column, ...]
    target: Target
    n_given: int
    set_aside: tuple[SetAside, ...] = ()
    conventions: Conventions = field(default_factory=Conventions, repr=False)

    def take(self, columns: Ints) -> "Schema":
        """The schema of these features alone."""
        return replace(self, columns=tuple(self.columns[column] for column in columns))

    @property
    def classes(self) -> Values:
        return self.target.classes

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def positions(self) -> Ints:
        """Each feature's place among the columns that the user gave."""
        return np.array([column.position for column in self.columns], dtype=np.intp)

    @cached_property
    def is_category(self) -> Mask:
        return np.array([column.is_category for column in self.columns], dtype=bool)

    @cached_property
    def is_text(self) -> Mask:
        return np.array([column.is_text for column in self.columns], dtype=bool)

    @cached_property
    def lows(self) -> Floats:
        return np.array([column.low for column in self.columns], dtype=float)

    @cached_property
    def spans(self) -> Floats:
        """Each number's range. It is 1 for a category, and for a number with a single value."""
        return np.array([column.high - column.low or 1.0 for column in self.columns], dtype=float)
