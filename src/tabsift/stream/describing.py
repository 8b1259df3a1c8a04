"""Make the account of a sample true of the whole table."""

from typing import Any

import numpy as np
import pandas as pd

from tabsift.io import SampledSource
from tabsift.io.dataset import Piece
from tabsift.io.description import value_range
from tabsift.io.sampled import Decoder
from tabsift.runtime.arrays import Floats
from tabsift.runtime.context import Context
from tabsift.runtime.errors import counted
from tabsift.stream.scanning import scan
from tabsift.table import UNSEEN, Kind


def describe_whole(description: dict[str, Any], source: SampledSource, context: Context) -> dict[str, Any]:
    """The description with the sizes, classes, missing cells and ranges of all rows.

    Every feature is read as the other commands read it, so a cell that would stop them stops this too.
    """
    table, dataset = source.table, source.dataset
    counts = list(scan(_count, source.decoder, dataset.pieces, context, "Reading every row"))
    blocks = np.concatenate([features for features, _ in counts])
    missing, unseen = blocks[:, :2].sum(axis=0).astype(np.intp).tolist()
    lows, highs = np.fmin.reduce(blocks[:, 2]), np.fmax.reduce(blocks[:, 3])
    nulls = dict(
        zip(dataset.schema.names, np.sum([nulls for _, nulls in counts], axis=0).tolist(), strict=True)
    )
    columns = {
        column["name"]: column | {"missing": nulls.get(column["name"], 0)}
        for column in description["columns"]
    }
    columns[source.target]["missing"] = len(source.unlabelled)
    measured = [(column.name, column.kind) for column in table.schema.columns]
    for at, (name, kind) in enumerate(measured + [(source.target, Kind.NUMBER)] * table.is_numeric):
        columns[name]["missing"] = missing[at]
        if kind in (Kind.NUMBER, Kind.DATE):
            ends = [lows[at], highs[at]]
            shown = ends if kind is Kind.NUMBER else pd.to_datetime(ends, unit="D").round("ms")
            columns[name]["summary"] = value_range(source.grid.column(name), kind, *shown)
        elif kind is Kind.CATEGORY and unseen[at]:
            columns[name]["summary"] += f"; {counted(unseen[at], 'row')} with other values"
    return description | {
        "n_rows": source.n_rows,
        "classes": dict(zip(description["classes"], source.class_counts.tolist(), strict=True)),
        "unlabelled": source.unlabelled.tolist(),
        "columns": list(columns.values()),
    }


def _count(decode: Decoder, piece: Piece) -> tuple[Floats, Floats]:
    """By block, the missing, unseen, lowest and highest cells of features and target; and the nulls."""
    features, nulls = [], []
    for block in piece.blocks():
        table = decode.source(block).table
        cells = np.column_stack([table.cells, table.y])
        sums = np.isnan(cells).sum(axis=0), (cells == UNSEEN).sum(axis=0)
        features.append([*sums, np.fmin.reduce(cells), np.fmax.reduce(cells)])
        nulls.append([column.null_count for column in block.table.columns])
    return np.array(features), np.sum(nulls, axis=0)
