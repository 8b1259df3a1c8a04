"""Single values that stand apart: placeholders, and a value that many rows truly have."""

from typing import NamedTuple

import numpy as np

from tabsift.runtime.arrays import Floats, Mask

_NINES = [10.0**digits - last for digits in range(2, 11) for last in (1, 0.1, 0.01)]
PLACEHOLDERS = np.array([0, -1, -9, *_NINES, *np.negative(_NINES), 65_535, 2**31 - 1, -(2**31)])
#: A value in this share of the rows is common in its own right. One in the second share is, if it towers
#: over all others as a cap does.
_COMMON_SHARE, _SPIKE_SHARE, _TOWERING = 0.1, 0.02, 4
#: Among no more values than this, -1 or 0 is one more step of the scale.
_FEW_VALUES = 30


class Survey(NamedTuple):
    """What the target's values alone show.

    Attributes
    ----------
    common
        A value whose chance is predicted by itself, like the 0 of customers who claim nothing; or NaN.
    doubtful
        Whether that value could as well be a placeholder.
    placeholders
        The values that look like placeholders.
    ordinary
        The rows that show how the other values vary.
    step
        The least gap between two values.
    floor
        Zero for an amount, which hardly any row has below it, and otherwise minus infinity.
    """

    common: float
    doubtful: bool
    placeholders: Floats
    ordinary: Mask
    step: float
    floor: float


def survey(y: Floats) -> Survey:
    """For a target of at least two distinct values."""
    distinct, counts = np.unique(y, return_counts=True)
    step, is_marker = float(np.diff(distinct).min()), np.isin(distinct, PLACEHOLDERS)
    low, high = np.quantile(distinct[~is_marker] if np.sum(~is_marker) > 1 else distinct, [0, 1])
    # However many rows hold 9999, it is no measurement if the others end at 300.
    is_far = is_marker & (distinct != 0) & (np.abs(distinct - (low + high) / 2) > high - low + 2 * step)
    is_outside = is_marker & ((distinct < low) | (distinct > high))

    counts = np.where(is_far, 0, counts)
    second, first = np.argsort(counts, kind="stable")[-2:]
    is_frequent = counts[first] >= _COMMON_SHARE * len(y)
    is_spike = counts[first] >= max(_SPIKE_SHARE * len(y), _TOWERING * (counts[second] + 1))
    common = float(distinct[first]) if is_spike or (is_frequent and len(y) >= 100) else np.nan
    ordinary = ~np.isin(y, distinct[is_far | (is_outside & (len(distinct) > _FEW_VALUES))]) & (y != common)
    floor = 0.0 if np.sum(y[ordinary] < 0) <= 0.001 * len(y) else -np.inf
    # A frequent 0 is how most targets say "none". A frequent -1 or 999 among many values says "unknown".
    is_odd = is_marker[first] and distinct[first] != 0 and len(distinct) > _FEW_VALUES
    doubtful = not np.isnan(common) and bool(is_odd or not is_frequent)
    is_marker[first] |= doubtful
    return Survey(common, doubtful, distinct[is_marker], ordinary, step, floor)
