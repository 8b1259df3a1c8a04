"""Figures that are tables, so that they reflow on a phone and can be read aloud."""

from typing import NamedTuple

import numpy as np

from tabsift.report.page import Page
from tabsift.report.text import distinct_clips
from tabsift.runtime.arrays import Floats, Ints, Values

_MOST_CONFUSED = 12


class Bar(NamedTuple):
    """A named value, with its `length` as a share of the longest."""

    name: str
    value: float
    length: float


class ConfusionMatrix(NamedTuple):
    """Counts by class and class, each with a shade from 0 to 1."""

    classes: list[str]
    counts: list[list[int]]
    shades: list[list[float]]


def largest(values: Floats | Ints, most: int) -> Ints:
    """The positions of the largest values, largest first."""
    return np.argsort(-values, kind="stable")[:most]


def bars(page: Page, part: str, noun: str, names: list[str], values: Floats, most: int = 20) -> list[Bar]:
    """A bar for each of the largest positive values."""
    n_positive = int(np.count_nonzero(values > 0))
    shown = largest(values, min(n_positive, most))
    page.shows(part, len(shown), n_positive, noun, "the largest")
    clips = zip(distinct_clips(names[at] for at in shown), shown, strict=True)
    return [Bar(name, float(values[at]), float(values[at] / values.max())) for name, at in clips]


def confusion(page: Page, classes: Values, counts: Ints) -> ConfusionMatrix:
    """The matrix among the classes that are most confused.

    A cell on the diagonal is shaded by its share of its row, and any other against the worst confusion.
    """
    mistakes = counts - np.diag(counts.diagonal())
    shown = np.sort(largest(mistakes.sum(axis=0) + mistakes.sum(axis=1), _MOST_CONFUSED))
    page.shows("The confusion matrix", len(shown), len(classes), "class", "the most confused")
    among = np.ix_(shown, shown)
    shades = mistakes[among] / max(1, mistakes.max())
    np.fill_diagonal(shades, counts.diagonal()[shown] / counts[shown].sum(axis=1).clip(min=1))
    return ConfusionMatrix(
        distinct_clips(classes[shown], 40), counts[among].tolist(), shades.round(2).tolist()
    )
