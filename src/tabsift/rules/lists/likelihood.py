"""How well a division of the rows into segments accounts for their target."""

from abc import ABC, abstractmethod

import numpy as np

from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Table

#: The search tells so many classes apart, and takes the rarer ones together.
_MOST_CLASSES = 40


class Likelihood(ABC):
    """The log-likelihood of segments that each have their own rates, or their own mean.

    A segment is known by its tallies, which add up over rows and lie along the first axis.
    """

    #: A rule must rest on so many rows.
    least_rows: float

    @abstractmethod
    def tally(self, rows: Ints, places: Ints, n_places: int) -> Floats:
        """Tallies by place, where ``places[i]`` lists each place that ``rows[i]`` counts in."""

    @abstractmethod
    def size(self, tallies: Floats) -> Floats: ...

    @abstractmethod
    def score(self, tallies: Floats) -> Floats:
        """In nats, up to a constant that no division changes."""

    @abstractmethod
    def surprise(self, tallies: Floats, totals: Floats) -> Floats:
        """By outcome and bin, the rows' standardised excess over what their segments expect.

        `tallies` are by segment and bin, and `totals` by segment.
        """

    def adapt(self, totals: Floats) -> None:  # noqa: B027
        """Take note of the segments so far."""


class ClassLikelihood(Likelihood):
    """Tallies are weights by class. Each segment has one more row, shared as the classes are."""

    least_rows = 2.0

    def __init__(self, table: Table, weights: Floats) -> None:
        sizes = np.bincount(table.y, weights)
        ranks = np.argsort(np.argsort(-sizes.round(9), kind="stable"))
        self.labels, self.weights = np.minimum(ranks, _MOST_CLASSES - 1)[table.y], weights
        self.prior = np.bincount(self.labels, weights) / weights.sum()
        by_class = np.zeros(len(self.prior))
        by_class[self.labels] = weights
        # Counting is much faster than summing weights.
        self.class_weights = by_class if (by_class[self.labels] == weights).all() else None

    def tally(self, rows: Ints, places: Ints, n_places: int) -> Floats:
        places += n_places * self.labels[rows, None]
        weights = np.repeat(self.weights[rows], places.shape[1]) if self.class_weights is None else None
        tallies = np.bincount(places.ravel(), weights, len(self.prior) * n_places).reshape(-1, n_places)
        return tallies * (np.ones(1) if self.class_weights is None else self.class_weights)[:, None]

    def size(self, tallies: Floats) -> Floats:
        return tallies.sum(axis=0)

    def score(self, tallies: Floats) -> Floats:
        terms = tallies + self.prior.reshape(-1, *[1] * (tallies.ndim - 1))
        np.log(terms, out=terms)
        terms *= tallies
        sizes = self.size(tallies)
        return terms.sum(axis=0) - sizes * np.log(sizes + 1)

    def surprise(self, tallies: Floats, totals: Floats) -> Floats:
        rates, sizes = (totals + self.prior[:, None]) / (self.size(totals) + 1), self.size(tallies)
        return (tallies.sum(axis=1) - rates @ sizes) / np.sqrt(self.prior[:, None])


class NumberLikelihood(Likelihood):
    """Tallies are weight and weighted sum, for a normal error whose variance is what the segments leave."""

    least_rows = 5.0
    #: Otherwise a perfect fit would make rounding errors look like evidence.
    _LEAST_VARIANCE = 1e-6

    def __init__(self, table: Table, weights: Floats) -> None:
        centred = table.y - np.average(table.y, weights=weights)
        spread = np.sqrt(np.average(centred**2, weights=weights)) or 1.0
        self.by_row, self.variance = np.stack([weights, weights * centred / spread]), 1.0

    def tally(self, rows: Ints, places: Ints, n_places: int) -> Floats:
        spread = np.repeat(self.by_row[:, rows], places.shape[1], axis=1)
        return np.stack([np.bincount(places.ravel(), amounts, n_places) for amounts in spread])

    def size(self, tallies: Floats) -> Floats:
        return tallies[0]

    def score(self, tallies: Floats) -> Floats:
        return tallies[1] ** 2 / (tallies[0] + 1e-6) / (2 * self.variance)

    def surprise(self, tallies: Floats, totals: Floats) -> Floats:
        return (tallies[1].sum(axis=0) - totals[1] / (totals[0] + 1e-6) @ tallies[0])[None]

    def adapt(self, totals: Floats) -> None:
        explained = (totals[1] ** 2 / (totals[0] + 1e-6)).sum() / totals[0].sum()
        self.variance = max(1 - explained, self._LEAST_VARIANCE)


def likelihood_of(table: Table, weights: Floats) -> Likelihood:
    return (NumberLikelihood if table.is_numeric else ClassLikelihood)(table, weights)
