"""Scores with margins.

A metric gives its value and each row's influence on it: how far the value moves with that row's weight.
Influences are summed within units, since a patient's visits rise and fall together, and their spread over
the units gives the margin. The influences of two results on the same rows subtract, which pairs them.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from tabsift.runtime.arrays import Floats, Ints, Values
from tabsift.runtime.errors import InputError
from tabsift.table import Table, Target

#: Rows that follow each other in time are alike, so they count as this many stretches.
_STRETCHES = 40


@dataclass(frozen=True, eq=False)
class Truth:
    """Held-out rows: their given target, their weights, and their units and folds, counted from 0."""

    target: Target
    y: Values
    weights: Floats
    units: Ints
    folds: Ints

    @classmethod
    def of(cls, table: Table, rows: Ints | None = None, folds: Ints | None = None) -> Truth:
        """Of these rows, by default all. A row that is scored twice is still one unit."""
        rows = np.arange(table.n_rows) if rows is None else rows
        info = table.rows.take(rows)
        units = rows if info.units is None else info.units
        if info.times is not None and info.groups is None and len(np.unique(info.times)) >= _STRETCHES / 4:
            edges = np.quantile(info.times, np.arange(1, _STRETCHES) / _STRETCHES)
            units = np.searchsorted(edges, info.times)
        weights = np.ones(len(rows)) if info.weights is None else info.weights
        if not weights.any():
            raise InputError("Every held-out row has a weight of zero, so nothing can be scored.")
        return cls(
            table.schema.target,
            table.y[rows],
            weights / weights.sum(),
            np.unique(units, return_inverse=True)[1],
            np.zeros(len(rows), np.intp) if folds is None else folds,
        )

    def take(self, rows: Ints) -> Truth:
        weights = self.weights[rows]
        return Truth(
            self.target, self.y[rows], weights / (weights.sum() or 1), self.units[rows], self.folds[rows]
        )

    @cached_property
    def class_shares(self) -> Floats:
        return np.bincount(self.y, self.weights, len(self.target.classes)).astype(float)

    @cached_property
    def class_units(self) -> Ints:
        """How many units hold each class."""
        n_classes = len(self.target.classes)
        return np.bincount(np.unique(self.units * n_classes + self.y) % n_classes, minlength=n_classes)

    def measurement(self, value: float, influences: Floats, resolution: float = 0.0) -> Measurement:
        """From each row's influence on the value."""
        return Measurement(float(value), np.bincount(self.units, influences).astype(float), float(resolution))

    def mean(self, outcomes: Floats, is_share: bool = False) -> Measurement:
        """The weighted mean of an outcome for each row."""
        value = float(self.weights @ outcomes)
        resolution = 1 / (self.units.max() + 1) if is_share else 0.0
        return self.measurement(value, self.weights * (outcomes - value), resolution)


@dataclass(frozen=True, eq=False)
class Measurement:
    """A score on held-out rows.

    Attributes
    ----------
    influences
        Each unit's.
    resolution
        What one more unit that went the other way would change. Without it, a few unanimous rows
        would seem certain.
    """

    value: float
    influences: Floats
    resolution: float = 0.0

    def __sub__(self, other: Measurement) -> Measurement:
        resolution = max(self.resolution, other.resolution)
        return Measurement(self.value - other.value, self.influences - other.influences, resolution)

    def __neg__(self) -> Measurement:
        return Measurement(-self.value, -self.influences, self.resolution)

    @property
    def standard_error(self) -> float:
        if (n_units := len(self.influences)) < 2:
            return np.inf
        return float(np.sqrt(np.square(self.influences).sum() * n_units / (n_units - 1) + self.resolution**2))

    def margin_at(self, confidence: float) -> float:
        """Half the width of the interval."""
        return float(stdtrit(max(1, len(self.influences) - 1), (1 + confidence) / 2)) * self.standard_error

    @property
    def margin(self) -> float:
        return self.margin_at(0.95)

    def estimate(self, is_share: bool = False) -> Estimate:
        return Estimate(self.value, self.margin, is_share)


@dataclass(frozen=True)
class Estimate:
    """A value, and half the width of its 95% interval. A share is shown as a percentage."""

    value: float
    margin: float
    is_share: bool = field(default=False, repr=False)

    def show(self, number: float) -> str:
        """A number on this value's scale, to as many places as the value needs."""
        if self.is_share:
            return f"{number:.1%}"
        size = abs(self.value) if np.isfinite(self.value) and self.value else 1.0
        size = max(size, self.margin) if np.isfinite(self.margin) else size
        places = 3 if 0.01 <= size < 10 else max(0, 2 - int(np.floor(np.log10(size))))
        return f"{number:z,.{min(places, 10)}f}"

    def shown_like(self, other: Estimate) -> str:
        """To as many places as the other needs, so that the two can be read side by side."""
        return f"{other.show(self.value)} ± {other.show(self.margin).removesuffix('%')}"

    def __str__(self) -> str:
        return self.shown_like(self)

    def to_dict(self) -> dict[str, float]:
        return {"value": self.value, "margin": self.margin}
