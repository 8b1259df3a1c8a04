"""What a rule can ask of a row. A missing cell satisfies only the condition that asks for one."""

import math
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeAlias

import numpy as np

from tabsift.runtime.arrays import Floats, Mask
from tabsift.table import Column, Kind, Schema
from tabsift.table.schema import Notation

MS_PER_DAY = 86_400_000


@dataclass(frozen=True)
class _OnColumn:
    column: int

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)


@dataclass(frozen=True)
class Values(_OnColumn):
    """A category is one of these, given by their codes."""

    codes: tuple[int, ...]

    def holds(self, cells: Floats) -> Mask:
        return np.isin(cells[:, self.column], self.codes)

    def __and__(self, other: "Values") -> "Values":
        return Values(self.column, tuple(code for code in self.codes if code in other.codes))

    def describe(self, schema: Schema) -> str:
        return _among(schema.columns[self.column], self.codes, "=", "in")


@dataclass(frozen=True)
class OtherValues(_OnColumn):
    """A category is given, and is none of these. One that training never saw passes."""

    codes: tuple[int, ...]

    def holds(self, cells: Floats) -> Mask:
        return ~np.isin(cells[:, self.column], self.codes) & ~np.isnan(cells[:, self.column])

    def describe(self, schema: Schema) -> str:
        return _among(schema.columns[self.column], self.codes, "is not", "not in")


@dataclass(frozen=True)
class Missing(_OnColumn):
    """A cell is missing or, with `is_missing` false, is not."""

    is_missing: bool = True

    def holds(self, cells: Floats) -> Mask:
        return np.isnan(cells[:, self.column]) == self.is_missing

    def describe(self, schema: Schema) -> str:
        return f"{schema.columns[self.column].name} is {'' if self.is_missing else 'not '}missing"


@dataclass(frozen=True)
class Interval(_OnColumn):
    """A number or date is above `low` and at most `high`."""

    low: float = -math.inf
    high: float = math.inf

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

    def cells(self, schema: Schema) -> list[str]:
        """The prototype's cell in each of `columns`, in words."""
        return [_typical(schema.columns[column], self.prototype[column]) for column in self.columns]

    def describe(self, schema: Schema) -> str:
        return f"like ({', '.join(self.cells(schema))})"


Test: TypeAlias = Values | OtherValues | Interval | Missing
Condition: TypeAlias = Test | Similar


def merged(tests: list[Test]) -> tuple[Test, ...]:
    """The same conjunction, with one condition for each column. A column's tests must be of one kind."""
    by_column: dict[int, Test] = {}
    for test in tests:
        earlier = by_column.get(test.column)
        by_column[test.column] = test if earlier is None else earlier & test  # type: ignore[operator]
    return tuple(by_column.values())


def last_moment(days: float) -> str:
    """The last millisecond that is not above this bound, which divides dates as the bound does."""
    last = round(days * MS_PER_DAY)
    moment = str(np.datetime64(last - int(last / MS_PER_DAY > days), "ms")).replace("T", " ")
    return moment.removesuffix(".000").removesuffix(" 00:00:00")


def _among(column: Column, codes: tuple[int, ...], one: str, several: str) -> str:
    shown = [column.show(code) for code in codes]
    if len(shown) == 1:
        return f"{column.name} {one} {shown[0]}"
    return f"{column.name} {several} {{{', '.join(repr(text) if ',' in text else text for text in shown)}}}"


def _bound(column: Column, cell: float) -> str:
    """With every digit, since a row may lie right on it or just beside it."""
    if column.kind is Kind.DATE:
        return last_moment(cell)
    if column.kind is not Kind.NUMBER or column.notation is not Notation.PLAIN:
        return column.show(cell)
    exact = Decimal(repr(float(cell) + 0.0)).scaleb(2 * column.is_percentage).normalize()
    digits = f"{exact:f}" if -7 < exact.adjusted() < 21 else f"{exact:e}"
    if column.unit in ("", "%"):
        return digits + column.unit
    return (
        column.unit + digits if unicodedata.category(column.unit[-1]) == "Sc" else f"{digits} {column.unit}"
    )


def _typical(column: Column, cell: float) -> str:
    if column.is_category:
        return f"{column.name} = {column.show(cell)}"
    # A mean deserves no more digits than a hundredth of the column's range.
    digits = 2 - math.floor(math.log10(column.high - column.low or 1.0))
    if column.kind is Kind.DATE and digits <= 2:
        digits = 0
    return f"{column.name} ~ {column.show(round(cell, digits))}"
