"""What a rule can ask of a row. A missing cell satisfies no condition on its column."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from tabsift.runtime.arrays import Floats, Mask
from tabsift.table import Column, Kind, Schema


@dataclass(frozen=True)
class Values:
    """A category is one of these, given by their codes."""

    column: int
    codes: tuple[int, ...]

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    def holds(self, cells: Floats) -> Mask:
        return np.isin(cells[:, self.column], self.codes)

    def __and__(self, other: "Values") -> "Values":
        return Values(self.column, tuple(code for code in self.codes if code in other.codes))

    def describe(self, schema: Schema) -> str:
        column = schema.columns[self.column]
        shown = [column.show(code) for code in self.codes]
        if len(shown) == 1:
            return f"{column.name} = {shown[0]}"
        return f"{column.name} in {{{', '.join(repr(text) if ',' in text else text for text in shown)}}}"


@dataclass(frozen=True)
class Interval:
    """A number or date is above `low` and at most `high`."""

    column: int
    low: float = -math.inf
    high: float = math.inf

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    def holds(self, cells: Floats) -> Mask:
        return (cells[:, self.column] > self.low) & (cells[:, self.column] <= self.high)

    def __and__(self, other: "Interval") -> "Interval":
        return Interval(self.column, max(self.low, other.low), min(self.high, other.high))

    def describe(self, schema: Schema) -> str:
        column = schema.columns[self.column]
        if self.low == -math.inf:
            return f"{column.name} <= {_bound(column, self.high)}"
        if self.high == math.inf:
            return f"{column.name} > {_bound(column, self.low)}"
        return f"{_bound(column, self.low)} < {column.name} <= {_bound(column, self.high)}"


@dataclass(frozen=True)
class Similar:
    """The weighted similarity to a prototype reaches a threshold.

    Attributes
    ----------
    prototype
        One cell for each feature, NaN where it has none.
    weights
        One for each feature. A column that weighs nothing is not compared.
    """

    prototype: tuple[float, ...]
    weights: tuple[float, ...]
    threshold: float

    @property
    def columns(self) -> tuple[int, ...]:
        """The columns compared, heaviest first."""
        compared = (
            c for c, weight in enumerate(self.weights) if weight and not math.isnan(self.prototype[c])
        )
        return tuple(sorted(compared, key=lambda column: -self.weights[column]))

    def describe(self, schema: Schema) -> str:
        cells = (_typical(schema.columns[column], self.prototype[column]) for column in self.columns)
        return f"like ({', '.join(cells)})"


Test: TypeAlias = Values | Interval
Condition: TypeAlias = Values | Interval | Similar


def merged(tests: list[Test]) -> tuple[Test, ...]:
    """The same conjunction, with one condition for each column."""
    by_column: dict[int, Test] = {}
    for test in tests:
        earlier = by_column.get(test.column)
        by_column[test.column] = test if earlier is None else earlier & test  # type: ignore[operator]
    return tuple(by_column.values())


def _bound(column: Column, cell: float) -> str:
    """In full if it is as short as people write numbers, since a row may lie right on it."""
    exact = repr(float(cell)).removesuffix(".0")
    is_plain = column.kind is Kind.NUMBER and not column.is_percentage
    return exact if is_plain and len(exact) <= 12 else column.show(cell)


def _typical(column: Column, cell: float) -> str:
    if column.is_category:
        return f"{column.name} = {column.show(cell)}"
    # A mean deserves no more digits than a hundredth of the column's range.
    digits = 2 - math.floor(math.log10(column.high - column.low or 1.0))
    if column.kind is Kind.DATE and digits <= 2:
        digits = 0
    return f"{column.name} ~ {column.show(round(cell, digits))}"
