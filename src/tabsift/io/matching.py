"""Read new rows in the terms of a model's schema."""

import numpy as np
import pandas as pd

from tabsift.io.formats import display_name, read_grid
from tabsift.io.grid import find_name, folded, match_name
from tabsift.io.options import DEFAULTS, ReadOptions
from tabsift.io.output import PathLike
from tabsift.io.source import Source
from tabsift.io.values import interpret
from tabsift.runtime.errors import InputError, counted, listing
from tabsift.table import Kind, Schema, encode_table
from tabsift.table.cells import category_text
from tabsift.table.kinds import infer_kind


def read_for_schema(path: PathLike, schema: Schema, options: ReadOptions = DEFAULTS) -> Source:
    """Read rows to predict, with columns, categories and conventions matched to those of a model.

    The table has every row. Where the file has the target, a row of a known class has its label code.
    """
    grid = read_grid(path, options)
    names = grid.names
    found = [match_name(name, names) for name in schema.names]
    if absent := [repr(name) for name, match in zip(schema.names, found, strict=True) if match is None]:
        raise InputError(
            f"{display_name(path)} lacks {counted(len(absent), 'column')} that the model needs: "
            f"{listing(absent)}. It has {listing(list(map(repr, names)))}."
        )
    named = options.target
    target = (
        match_name(schema.target.name, names) or "" if named is None else find_name(named, names, "column")
    )
    features = dict(zip(map(str, found), schema.columns, strict=True))
    classes = [category_text(label) for label in schema.classes]
    kinds = dict.fromkeys(names, Kind.IGNORED) | {target: Kind.CATEGORY}
    kinds |= {name: column.kind for name, column in features.items()}
    categories = {name: list(map(category_text, column.categories)) for name, column in features.items()}
    grid = interpret(grid, options, kinds, {target: classes} | categories, schema.conventions)

    frame, rows = grid.frame(), np.arange(grid.n_rows)
    table = encode_table(schema, frame[found].set_axis(schema.names, axis=1), by_name=True)
    unlabelled, reason = rows, ""
    if target:
        table = table.relabelled(pd.Index(classes).get_indexer(frame[target].astype(object)))
        unlabelled, reason = rows[frame[target].isna().to_numpy()], "the model was trained on it"
    aside = {folded(column.name) for column in schema.set_aside if column.kind is Kind.IDENTIFIER}
    others = [name for name in names if kinds[name] is Kind.IGNORED]
    identifiers = [n for n in others if folded(n) in aside or infer_kind(n, frame[n]) is Kind.IDENTIFIER]
    return Source(display_name(path), target, reason, table, rows, unlabelled, identifiers, grid)
