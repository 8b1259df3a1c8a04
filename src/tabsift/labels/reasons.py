"""Why a label is doubted, in the user's own names and values."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tabsift.labels.members.bayes import log_likelihoods
from tabsift.labels.members.bins import Bins
from tabsift.neighbors import Neighbors
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import listing
from tabsift.table import Table
from tabsift.table.cells import category_text
from tabsift.table.sampling import stratified_sample

#: Reasons are drawn from a sample of at most so many rows, and from the most important columns.
MOST_ROWS = 20_000
_MOST_COLUMNS = 30
_SIMILAR_ROWS = 5
_MOST_CLUES = 3
_LEAST_RATIO = 1.5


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
        The nearest rows, nearest first, with columns weighted by importance.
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
        others, nearest = self.disagreeing, f"the {len(self.similar)} most similar rows"
        if others:
            classes = " or ".join(dict.fromkeys(f"'{row.label}'" for row in others))
            verb, noun = ("is", "row") if len(others) == 1 else ("are", "rows")
            positions = listing([row.position for row in others])
            text = f"Of {nearest}, {len(others)} {verb} {classes} ({noun} {positions})."
        else:
            text = f"{nearest.capitalize()} are '{self.label}' too."
        if self.clues:
            cells = ", ".join(f"{clue.column} = {clue.value}" for clue in self.clues)
            text += f" Pointing to '{self.rival}': {cells}."
        return text


def _spreads(table: Table) -> Floats:
    """Each column's usual squared term. Unless distances allow for it, categories drown the numbers."""
    spreads = np.full(table.n_columns, 0.5)
    for index in np.flatnonzero(~table.schema.is_category):
        known = table.cells[~np.isnan(table.cells[:, index]), index]
        spreads[index] = 2 * np.var(known / table.schema.spans[index]) if len(known) else 1.0
    return np.maximum(spreads, 0.02)


class Explainer:
    """Finds reasons for any rows of one table. A row's reason does not depend on which others are asked."""

    def __init__(self, table: Table, importance: Floats, positions: Ints) -> None:
        self._table, self._positions = table, positions
        self._columns = np.sort(
            np.argsort(-importance, kind="stable")[: min(_MOST_COLUMNS, np.count_nonzero(importance))]
        )
        self._importance = importance[self._columns]
        self._rows = stratified_sample(table.labels, MOST_ROWS, np.random.default_rng(0))
        known = table.take(self._rows, self._columns)
        weights = self._importance / _spreads(known)
        self._neighbors = Neighbors(known, weights / weights.max(), groups=self._rows)
        self._bins = Bins(known)
        self._evidence = [
            log_likelihoods(codes, is_category, known.labels, known.n_classes)[0]
            for codes, is_category in zip(self._bins.codes(known).T, known.schema.is_category, strict=True)
        ]

    def explain(self, rows: Ints, rivals: Ints, context: Context) -> list[Reason]:
        asked = self._table.take(rows, self._columns)
        names = [category_text(label) for label in asked.schema.classes]
        nearest = self._neighbors.nearest(
            asked, min(_SIMILAR_ROWS, len(self._rows) - 1), context, excluding=rows
        )
        similar = self._rows[nearest.rows]
        positions, labels = self._positions[similar].tolist(), self._table.labels[similar].tolist()
        return [
            Reason(
                names[asked.labels[index]],
                names[rivals[index]],
                tuple(
                    SimilarRow(row, names[code])
                    for row, code in zip(positions[index], labels[index], strict=True)
                ),
                clues,
            )
            for index, clues in enumerate(self._clues(asked, rivals))
        ]

    def _clues(self, asked: Table, rivals: Ints) -> list[tuple[Clue, ...]]:
        log_ratios = np.column_stack(
            [
                evidence[rivals, codes] - evidence[asked.labels, codes]
                for evidence, codes in zip(self._evidence, self._bins.codes(asked).T, strict=True)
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
