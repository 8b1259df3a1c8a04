"""Put known mistakes into labels, to measure how well a method copes with them."""

import numpy as np

from tabsift.estimators.constraints import number, one_of
from tabsift.runtime.arrays import Ints

FLIP_KINDS = ("uniform", "one-way")


def flip_labels(labels: Ints, rate: float, kind: str, rng: np.random.Generator) -> Ints:
    """A copy of the label codes in which ``round(rate * rows)`` have moved to another class that occurs.

    Parameters
    ----------
    kind
        ``"uniform"`` moves any row to any other class. ``"one-way"`` moves rows from the largest class to
        the second, from the third to the fourth, and so on, but never more than half of those classes' rows.

    Examples
    --------
    >>> labels = np.repeat([0, 1], [60, 40])
    >>> np.bincount(flip_labels(labels, 0.1, "one-way", np.random.default_rng(0))).tolist()
    [50, 50]
    """
    number(0, 1).check("The noise rate", rate)
    one_of(*FLIP_KINDS).check("The kind of noise", kind)
    flipped = np.array(labels, dtype=np.intp)
    classes, places, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if len(classes) < 2:
        return flipped
    wanted = round(rate * len(labels))
    if kind == "uniform":
        rows = rng.choice(len(labels), wanted, replace=False)
        flipped[rows] = classes[(places[rows] + rng.integers(1, len(classes), wanted)) % len(classes)]
        return flipped
    by_size = np.argsort(-counts, kind="stable")
    destination = np.full(len(classes), -1)
    destination[by_size[:-1:2]] = by_size[1::2]
    movable = np.flatnonzero(destination[places] >= 0)
    rows = rng.choice(movable, min(wanted, len(movable) // 2), replace=False)
    flipped[rows] = classes[destination[places[rows]]]
    return flipped
