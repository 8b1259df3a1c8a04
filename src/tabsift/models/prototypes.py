"""Prototypes as a model: in a file, and naming the one behind each prediction."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tabsift.models.fields import MOST_ROWS, index, numbers, read_cells, require, typed, write_cells
from tabsift.neighbors import KNNClassifier
from tabsift.neighbors.search import vote
from tabsift.rules.explaining import ExplainingClassifier
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import listing
from tabsift.table import UNSEEN, Schema, Table
from tabsift.table.cells import category_text, encode_cells


class PrototypeModel(KNNClassifier, ExplainingClassifier):
    """A `KNNClassifier` that knows where its rows came from. `load_model` returns one for saved prototypes.

    Attributes
    ----------
    source_rows_
        Each prototype's position, counted from 0, in the table that it was chosen from.
    """

    source_rows_: Ints

    def _learn(self, table: Table, context: Context) -> None:
        super()._learn(table, context)
        self.source_rows_ = np.arange(table.n_rows)

    def columns_read(self) -> Ints:
        return np.flatnonzero(self.neighbors_.metric.weights)

    def reasons(self, table: Table, context: Context) -> pd.DataFrame:
        nearest = self.voters(table, context)
        votes = self.table_.labels[nearest.rows]
        labels = vote(votes)
        agree = votes == labels[:, None]
        chosen = np.arange(table.n_rows), agree.argmax(axis=1)
        named, which = np.unique(nearest.rows[chosen], return_inverse=True)
        return pd.DataFrame(
            {
                "prediction": self.schema_.classes[labels],
                "probability": agree.mean(axis=1),
                "prototype": self.source_rows_[nearest.rows[chosen]],
                "distance": np.sqrt(nearest.squared[chosen]),
                "reason": np.array([self._describe(prototype) for prototype in named], dtype=object)[which],
            }
        )

    def _describe(self, prototype: int) -> str:
        columns, cells = self.schema_.columns, self.table_.cells[prototype].tolist()
        shown = listing([f"{columns[at].name} = {columns[at].show(cells[at])}" for at in self.columns_read()])
        return f"like training row {self.source_rows_[prototype]} ({shown})"


def needed_cells(table: Table, weights: Floats) -> Table:
    """The prototypes without the cells of unweighted columns, or categories that only other rows had."""
    cells, columns = np.where(weights > 0, table.cells, np.nan), list(table.schema.columns)
    for at in np.flatnonzero(table.schema.is_category & (weights > 0)):
        column, coded = columns[at], cells[:, at] >= 0
        codes = cells[coded, at].astype(np.intp)
        held = replace(column, categories=tuple(column.categories[code] for code in np.unique(codes)))
        # A category stays too if, without it, its cells would pass for another's or for gaps.
        without = encode_cells(held, pd.Series(column.categories, dtype=object), table.schema.conventions)
        kept = np.union1d(codes, np.flatnonzero(without != UNSEEN))
        categories = tuple(column.categories[code] for code in kept)
        texts = set(map(category_text, categories))
        spellings = tuple(pair for pair in column.spellings if pair[1] in texts)
        columns[at] = replace(column, categories=categories, spellings=spellings)
        cells[coded, at] = np.searchsorted(kept, codes)
    return replace(table, schema=replace(table.schema, columns=tuple(columns)), cells=cells)


def write_prototypes(table: Table, n_neighbors: int, weights: Floats, source_rows: Ints) -> dict[str, Any]:
    rows = zip(source_rows.tolist(), table.labels.tolist(), table.cells.tolist(), strict=True)
    return {
        "n_neighbors": n_neighbors,
        "weights": weights.tolist(),
        "rows": [
            {"source": source, "label": label, "cells": write_cells(cells, table.schema.columns)}
            for source, label, cells in rows
        ],
    }


def read_prototypes(stored: dict[str, Any], schema: Schema) -> PrototypeModel:
    rows, n_neighbors = typed(stored["rows"], list), index(stored["n_neighbors"], MOST_ROWS)
    require(rows and n_neighbors, "no prototype votes")
    cells = np.array([read_cells(row["cells"], schema.columns) for row in rows])
    labels = np.array([index(row["label"], len(schema.classes)) for row in rows], dtype=np.intp)
    weights = numbers(stored["weights"], len(schema.columns))
    by_name = None if (weights == 1).all() else dict(zip(schema.names, weights.tolist(), strict=True))
    model = PrototypeModel(n_neighbors, column_weights=by_name).learn(Table(schema, cells, labels), Context())
    model.source_rows_ = np.array([index(row["source"], MOST_ROWS) for row in rows], dtype=np.intp)
    return model
