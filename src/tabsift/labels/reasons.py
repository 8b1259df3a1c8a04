"""Why a label is doubted, in the user's own names and values."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tabsift.labels.distinct import distinct_rows
from tabsift.labels.members.bayes import histograms, log_likelihoods
from tabsift.learners.bins import ByteCodes
from tabsift.neighbors import Metric, Neighbors
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import listing
from tabsift.table import Table
from tabsift.table.cells import category_text
from tabsift.table.sampling import stratified_sample
from tabsift.table.spacing import spaced

#: Reasons are drawn from a sample of at most so many rows, and from the most important columns.
MOST_ROWS = 20_000
_MOST_COLUMNS = 30
_SIMILAR_ROWS = 5
_MOST_CLUES = 3
_LEAST_RATIO = 1.5
#: Up to so many pairs of rows, measuring them all is as quick as a search, and far quicker to compile.
_MOST_MEASURED_PAIRS = 1 << 20


class SimilarRow(NamedTuple):
    position: int
    label: str


class Clue(NamedTuple):
    """A cell whose value is `ratio` times as common in the rival class as in the given one."""

    column: str
    value: str
    ratio: float


@dataclass(frozen=True)
class Reason:
    """The evidence on one row. ``str`` gives it as sentences.

    Attributes
    ----------
    label, rival
        The given label, and the likeliest other class.
    similar
        The nearest rows outside its group and its copies, nearest first, with columns weighted by importance.
    clues
        The cells that point to the rival, strongest first.
    """

    label: str
    rival: str
    similar: tuple[SimilarRow, ...]
    clues: tuple[Clue, ...]

    @property
    def disagreeing(self) -> list[SimilarRow]:
        return [row for row in self.similar if row.label != self.label]

    def __str__(self) -> str:
        if self.disagreeing:
            text = self._disagreement("rows")
        elif self.similar:
            text = f"The {len(self.similar)} most similar rows are '{self.label}' too."
        else:
            text = "There is no row outside its group to compare it with."
        return f"{text} {self._pointing()}" if self.clues else text

    def _disagreement(self, compared: str) -> str:
        others = self.disagreeing
        classes = " or ".join(dict.fromkeys(f"'{row.label}'" for row in others))
        verb, noun = ("is", "row") if len(others) == 1 else ("are", "rows")
        return (
            f"Of the {len(self.similar)} most similar {compared}, {len(others)} {verb} {classes} "
            f"({noun} {listing([row.position for row in others])})."
        )

    def _pointing(self, n_words: int = 0) -> str:
        words = [f"“{clue.value}”" for clue in self.clues[:n_words]]
        cells = [f"{clue.column} = {clue.value}" for clue in self.clues[n_words:]]
        return f"Pointing to '{self.rival}': {', '.join(words + cells)}."


def _spreads(table: Table) -> Floats:
    """Each column's usual squared term. Unless distances allow for it, categories drown the numbers."""
    spreads = np.full(table.n_columns, 0.5)
    for index in np.flatnonzero(~table.schema.is_category):
        known = table.cells[~np.isnan(table.cells[:, index]), index]
        spreads[index] = 2 * np.var(known / table.schema.spans[index]) if len(known) else 1.0
    return np.maximum(spreads, 0.02)


class SimilarRows:
    """Finds the rows most like others, on the important columns that are not text.

    Attributes
    ----------
    rows, columns
        Where it looks.
    """

    def __init__(self, table: Table, importance: Floats) -> None:
        importance = np.where(table.schema.is_text, 0, importance)
        n_columns = min(_MOST_COLUMNS, np.count_nonzero(importance))
        self.columns = np.sort(np.argsort(-importance, kind="stable")[:n_columns])
        # Five copies of one row would pass for five witnesses.
        distinct = table.rows.fair(np.arange(table.n_rows)[distinct_rows(table)[0]])
        self.rows = distinct[stratified_sample(table.strata[distinct], MOST_ROWS, np.random.default_rng(0))]
        self._table, self._known = table, spaced(table.take(self.rows, self.columns))
        self._units = np.arange(table.n_rows) if table.rows.units is None else table.rows.units
        weights = importance[self.columns] / _spreads(self._known)
        self._weights = weights / weights.max()

    def nearest(self, rows: Ints, context: Context) -> Ints:
        """For each row, the five nearest outside its unit, and -1 where there are too few."""
        asked, units = spaced(self._table.take(rows, self.columns)), self._units[rows]
        if len(rows) * len(self.rows) <= _MOST_MEASURED_PAIRS:
            metric = Metric.of(self._known.schema, self._weights)
            squared = metric.squared_distances(asked.cells, self._known.cells)
            squared[units[:, None] == self._units[self.rows]] = np.inf
            return take_nearest(squared, self.rows)
        found = self._neighbors.nearest(asked, _SIMILAR_ROWS, context, excluding=units).rows
        return np.where(found < 0, -1, self.rows[found])

    @cached_property
    def _neighbors(self) -> Neighbors:
        return Neighbors(self._known, self._weights, groups=self._units[self.rows])


def take_nearest(distances: Floats, candidates: Ints) -> Ints:
    """Each line's five nearest `candidates`, the earlier of equals first, and -1 for an infinite distance.

    It overwrites the `distances`.
    """
    lines, found = np.arange(len(distances)), []
    for _ in range(_SIMILAR_ROWS):
        best = distances.argmin(axis=1)
        found.append(np.where(distances[lines, best] < np.inf, candidates[best], -1))
        distances[lines, best] = np.inf
    return np.column_stack(found)


class Explainer:
    """Finds reasons for any rows of one table. A row's reason does not depend on which others are asked."""

    def __init__(self, table: Table, importance: Floats) -> None:
        self._table, self._similar = table, SimilarRows(table, importance)
        known = table.take(self._similar.rows, self._similar.columns)
        self._importance, self._coding = importance[self._similar.columns], ByteCodes(known)
        self._evidence = [
            log_likelihoods(histograms(codes, known.labels, known.n_classes), is_category)
            for codes, is_category in zip(self._coding.codes(known).T, known.schema.is_category, strict=True)
        ]

    def explain(self, rows: Ints, rivals: Ints, context: Context) -> list[Reason]:
        asked, positions = self._table.take(rows, self._similar.columns), self._table.rows.positions
        names, labels = [category_text(label) for label in asked.schema.classes], self._table.labels
        similar = [
            tuple(SimilarRow(int(positions[row]), names[labels[row]]) for row in nearest if row >= 0)
            for nearest in self._similar.nearest(rows, context).tolist()
        ]
        evidence = zip(asked.labels, rivals, similar, self._clues(asked, rivals), strict=True)
        return [Reason(names[label], names[rival], near, clues) for label, rival, near, clues in evidence]

    def _clues(self, asked: Table, rivals: Ints) -> list[tuple[Clue, ...]]:
        log_ratios = np.column_stack(
            [
                evidence[rivals, codes] - evidence[asked.labels, codes]
                for evidence, codes in zip(self._evidence, self._coding.codes(asked).T, strict=True)
            ]
        )
        strengths = np.where(log_ratios >= np.log(_LEAST_RATIO), log_ratios * np.sqrt(self._importance), 0)
        strongest = np.argsort(-strengths, axis=1, kind="stable")[:, :_MOST_CLUES]
        columns = asked.schema.columns
        cells, ratios, strengths = (
            np.take_along_axis(values, strongest, axis=1).tolist()
            for values in (asked.cells, np.exp(log_ratios), strengths)
        )
        return [
            tuple(
                Clue(columns[column].name, columns[column].show(cell), ratio)
                for column, cell, ratio, strength in zip(*row, strict=True)
                if strength > 0
            )
            for row in zip(strongest.tolist(), cells, ratios, strengths, strict=True)
        ]
