"""Checked reading of a model file's fields. Kernels trust their indices, so nothing passes unchecked."""

import math
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np

from tabsift.runtime.arrays import Floats
from tabsift.table import UNSEEN, Column, Kind
from tabsift.table.cells import LARGEST_NUMBER

Value = TypeVar("Value")

MOST_ROWS = 1e12
#: In days: far beyond any date that a table can hold, and within what can be printed.
_FURTHEST_DATE = 2e11


class DamageError(Exception):
    """A field is not what tabsift writes."""


def require(holds: Any, what: str) -> None:
    if not holds:
        raise DamageError(what)


def typed(value: Any, kind: type[Value]) -> Value:
    require(type(value) is kind, "a field has the wrong type")
    return value


def index(value: Any, size: float) -> int:
    require(0 <= typed(value, int) < size, "a position is out of range")
    return value


def number(value: Any, least: float = 0.0, most: float = MOST_ROWS) -> float:
    require(type(value) in (int, float) and least <= value <= most, "a number is out of range")
    return float(value)


def sized(values: Any, size: int) -> list[Any]:
    require(len(typed(values, list)) == size, "a list has the wrong length")
    return values


def numbers(values: Any, size: int) -> Floats:
    return np.array([number(value) for value in sized(values, size)], dtype=float)


def scalars(values: Any) -> tuple[Any, ...]:
    require(
        all(isinstance(value, str | int | float) for value in typed(values, list)), "a value is no scalar"
    )
    return tuple(values)


def measurement(value: Any, kind: Kind) -> float:
    furthest = _FURTHEST_DATE if kind is Kind.DATE else 2 * LARGEST_NUMBER
    return number(value, -furthest, furthest)


def read_cells(values: Any, columns: tuple[Column, ...]) -> list[float]:
    """One row, in which null is a missing cell."""

    def read(value: Any, column: Column) -> float:
        if value is None or (column.is_category and value == UNSEEN):
            return math.nan if value is None else UNSEEN
        return index(value, len(column.categories)) if column.is_category else measurement(value, column.kind)

    return [float(read(*pair)) for pair in zip(sized(values, len(columns)), columns, strict=True)]


def write_cells(cells: Iterable[float], columns: tuple[Column, ...]) -> list[float | None]:
    return [
        None if math.isnan(cell) else int(cell) if column.is_category else cell
        for cell, column in zip(cells, columns, strict=True)
    ]
