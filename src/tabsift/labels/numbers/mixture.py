"""Each given number is right, or wrong in one of several ways. Their rates are fitted to the table by EM.

A right number follows Student's t around its forecast, wider on one side if the residuals are skewed. A wrong
one is a slip of such a number, a placeholder, the number of another row, or anything at all.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tabsift.labels.numbers.forecasting import Forecast
from tabsift.labels.numbers.slips import SLIPS, STAND_IN, Slip
from tabsift.labels.numbers.values import Survey
from tabsift.labels.numbers.warp import Warp
from tabsift.runtime.arrays import Floats

#: The share of right numbers that a row's range holds.
COVERAGE = 0.95
#: The rows of `Mixture.likelihoods`. Slips and then placeholders follow.
RIGHT, SWAPPED, WILD, FIRST_SLIP = range(4)
_DEGREES, _MOST_SKEW, _GAP = 4, 3.5, 4.5
#: A slip can explain only a value that is so many scales from its forecast.
_ODD = 2.5
#: The least spread, as a share of the target's own. A smaller error is of no consequence.
_LEAST_SPREAD = 0.005
#: A placeholder's rate is compared as if spread over this width, so that a popular price of 999 is none.
_PLACEHOLDER_WIDTH = 0.3
#: Chance alone gives any slip a few rows, so each is counted this many short.
_ROWS_BY_CHANCE = 4
_ROUNDS, _STEPS = 6, 6
_GRID = np.sinh(np.linspace(-8, 8, 801))


class Calibration(NamedTuple):
    """A broken line from the trees' chance of the common value to its observed share; its overall share."""

    predicted: Floats
    observed: Floats
    share: float


class Skew(NamedTuple):
    """The residuals' median, in spreads, and how much wider than the other each side of it is."""

    median: float
    below: float
    above: float

    @classmethod
    def of(cls, residuals: Floats) -> "Skew":
        """From the outer deciles, which an honest long tail moves and a few mistakes hardly do."""
        median = float(np.median(residuals))
        deciles, quartiles = np.abs(np.quantile(residuals, [[0.1, 0.9], [0.25, 0.75]]) - median) + 0.1
        # A decile this far beyond its quartile is past a gap, among many mistakes.
        below, above = quartiles if (deciles > _GAP * quartiles).any() else deciles
        ratio = float(np.clip(above / below, 1 / _MOST_SKEW, _MOST_SKEW))
        return cls(median, max(1, 1 / ratio), max(1, ratio))

    def widths(self, residuals: Floats) -> Floats:
        return np.where(residuals > 0, self.above, self.below)


@dataclass(frozen=True, eq=False)
class Mixture:
    """The fitted model of right and wrong numbers.

    Attributes
    ----------
    common, calibration
        The value whose chance is forecast by itself, or NaN.
    step, floor
        The least gap between values, below which a spread means nothing, and the lowest end of a range.
    rates
        The share of rows of each explanation.
    factor
        What turns a forecast's spread into the scale of the t distribution.
    anywhere
        The density of a random row's right number, at each point of a grid.
    bounds
        The ends of a range, in scales from the centre.
    """

    warp: Warp
    common: float
    calibration: Calibration
    placeholders: Floats
    step: float
    floor: float
    rates: Floats
    factor: float
    skew: Skew
    anywhere: Floats
    bounds: tuple[float, float] = (-2.78, 2.78)

    @property
    def slips(self) -> list[Slip]:
        """What each explanation from `FIRST_SLIP` on stands for."""
        return [*SLIPS, *[STAND_IN] * len(self.placeholders)]

    def scales(self, forecast: Forecast) -> Floats:
        rounding = 0.4 * self.step * self.warp.slope(self.warp.inverse(forecast.centre))
        return np.maximum(self.factor * forecast.spread, np.maximum(rounding, _LEAST_SPREAD))

    def standardise(self, z: Floats, forecast: Forecast, scales: Floats) -> tuple[Floats, Floats]:
        """How many scales each value is from its forecast, and the scale on that side."""
        residuals = z - forecast.centre - self.skew.median * forecast.spread
        sided = scales * self.skew.widths(residuals)
        return residuals / sided, sided

    def chances(self, forecast: Forecast) -> Floats:
        """Each row's chance of the common value."""
        return np.interp(forecast.chance, self.calibration.predicted, self.calibration.observed)

    def likelihoods(self, y: Floats, forecast: Forecast) -> Floats:
        """Explanations by rows: the density of the given number, on the warped scale."""
        z, slope, scales = self.warp(y), self.warp.slope(y), self.scales(forecast)
        chances, share = self.chances(forecast), self.calibration.share
        # Unless slips are kept to odd values, they serve to fit any shape that is not a bell.
        is_odd = np.abs(self.standardise(z, forecast, scales)[0]) > _ODD

        def density(right: Floats) -> Floats:
            standard, sided = self.standardise(self.warp(right), forecast, scales)
            return (1 - chances) * _student(standard) / sided

        def slipped(slip: Slip) -> Floats:
            right = (y - slip.offset) / slip.factor
            return density(right) * self.warp.slope(right) / (slope * abs(slip.factor)) * is_odd

        swapped = (1 - share) * np.interp(z, _GRID, self.anywhere, 0, 0)
        wild = 1 / (2 * np.pi * (1 + z * z / 4))  # Cauchy's distribution, at a scale of 2.
        marked = (y == self.placeholders[:, None]) / _PLACEHOLDER_WIDTH
        found = np.vstack([density(y), swapped, wild, *map(slipped, SLIPS), marked])
        is_common = y == self.common
        found[:, is_common] = 0
        found[RIGHT, is_common], found[SWAPPED, is_common] = chances[is_common], share
        return found + 1e-300

    def posteriors(self, y: Floats, forecast: Forecast) -> Floats:
        """Explanations by rows: the probability of each."""
        return _normalised(self.rates[:, None] * self.likelihoods(y, forecast))


def fit_mixture(y: Floats, forecast: Forecast, warp: Warp, values: Survey) -> Mixture:
    """From the given numbers and their out-of-fold forecasts."""
    common, step = values.common, values.step
    placeholders, varies = values.placeholders[values.placeholders != common], y != common
    least = np.array([0, 5e-4, 5e-4, *(slip.rate for slip in SLIPS), *[STAND_IN.rate] * len(placeholders)])
    rates = _normalised(np.r_[0.9, 0.005, 0.005, np.full(len(least) - FIRST_SLIP, 0.002)])
    calibration = _calibrate(forecast.chance, ~varies * 1.0)
    z, unknown = warp(y), np.zeros(len(_GRID))
    residuals = z - forecast.centre
    skew = Skew.of((residuals / np.maximum(forecast.spread, _LEAST_SPREAD))[varies])
    mixture = Mixture(warp, common, calibration, placeholders, step, values.floor, rates, 1.2, skew, unknown)
    some = forecast.take(np.flatnonzero(varies)[:: 1 + np.sum(varies) // 400])

    for number in range(_ROUNDS):
        # Unlike a histogram of the targets, this equals a right number's density if features say nothing.
        standard, sided = mixture.standardise(_GRID[:, None], some, np.hypot(mixture.scales(some), 0.05))
        mixture = replace(mixture, anywhere=(_student(standard) / sided).mean(axis=1))
        likelihoods = mixture.likelihoods(y, forecast)
        for _ in range(_STEPS):
            counts = rates * (likelihoods @ (1 / (rates @ likelihoods)))
            counts[FIRST_SLIP:] -= _ROWS_BY_CHANCE if number > 1 else 0
            rates = _normalised(np.maximum(counts, 0) + least * len(y))
        right = varies * rates[RIGHT] * likelihoods[RIGHT] / (rates @ likelihoods) + 1e-12
        for _ in range(_STEPS):
            squares = mixture.standardise(z, forecast, mixture.scales(forecast))[0] ** 2
            ratio = np.average((_DEGREES + 1) * squares / (_DEGREES + squares), weights=right)
            mixture = replace(mixture, factor=mixture.factor * np.sqrt(ratio + 1e-6))

    standard, tail = residuals / mixture.scales(forecast), (1 - COVERAGE) / 2
    low, high = np.quantile(standard, [tail, 1 - tail], weights=right, method="inverted_cdf")
    return replace(mixture, rates=rates, bounds=(min(low, -1.0), max(high, 1.0)))


def _calibrate(predicted: Floats, observed: Floats) -> Calibration:
    """Isotonic regression over twenty bins. A bin in which none was seen still leaves room for one."""
    from scipy.optimize import isotonic_regression

    bins = np.array_split(np.argsort(predicted, kind="stable"), int(np.clip(len(observed) // 50, 1, 20)))
    share = float(observed.mean())
    shares = [(observed[rows].sum() + share) / (len(rows) + 1) for rows in bins]
    return Calibration(
        np.array([predicted[rows].mean() for rows in bins]), isotonic_regression(shares).x, share
    )


def _student(standard: Floats) -> Floats:
    """The density of Student's t with four degrees of freedom."""
    inverse = 1 / (1 + np.minimum(np.abs(standard), 1e30) ** 2 / _DEGREES)
    return 0.375 * inverse * inverse * np.sqrt(inverse)


def _normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=0)
