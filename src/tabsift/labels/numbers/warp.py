"""A scale on which a skewed target is about symmetric."""

from dataclasses import dataclass

import numpy as np
from scipy.special import boxcox1p, inv_boxcox1p

from tabsift.runtime.arrays import Floats

_POWERS = (1.0, 0.75, 0.5, 0.25, 0.0)
#: With more values than this on each side of zero, the target is no amount, and ratios mean nothing.
_SIGNED_SHARE = 0.1


@dataclass(frozen=True)
class Warp:
    """The Box-Cox transformation of 1 + |y| / `unit`, with the sign kept, then centred and scaled.

    Unlike ranks, it keeps how far out a value lies, and it is defined for every number.
    """

    power: float = 1.0
    unit: float = 1.0
    centre: float = 0.0
    scale: float = 1.0

    def __call__(self, y: Floats) -> Floats:
        return (np.sign(y) * boxcox1p(np.abs(y) / self.unit, self.power) - self.centre) / self.scale

    def inverse(self, z: Floats) -> Floats:
        bent = z * self.scale + self.centre
        return np.sign(bent) * self.unit * inv_boxcox1p(np.abs(bent), self.power)

    def slope(self, y: Floats) -> Floats:
        return (1 + np.abs(y) / self.unit) ** (self.power - 1) / (self.unit * self.scale)


def fit_warp(y: Floats) -> Warp:
    """The power that puts the median nearest to midway between the outer deciles, which few mistakes move."""
    unit = float(np.quantile(np.abs(y[y != 0]), 0.1)) / 10
    deciles = np.quantile(y, [0.1, 0.5, 0.9])

    def skew(power: float) -> float:
        low, middle, high = Warp(power, unit)(deciles)
        return abs(low + high - 2 * middle) / (high - low or 1.0)

    is_signed = min(np.mean(y < 0), np.mean(y > 0)) > _SIGNED_SHARE
    power = 1.0 if is_signed else min(_POWERS, key=skew)
    z = Warp(power, unit)(y)
    low, middle, high = np.quantile(z, [0.16, 0.5, 0.84])
    return Warp(power, unit, middle, (high - low) / 2 or z.std())
