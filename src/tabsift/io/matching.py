"""Read new rows in the terms of a model's schema."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tabsift.io.formats import display_name, read_grid
from tabsift.io.grid import Grid, find_name, match_name
from tabsift.io.options import DEFAULTS, ReadOptions
from tabsift.io.output import PathLike
from tabsift.io.source import Source
from tabsift.io.values import interpret
from tabsift.runtime.errors import InputError, counted, listing
from tabsift.table import Kind, Schema, Task, encode_table
from tabsift.table.cells import category_text
from tabsift.table.given import Given
from tabsift.table.kinds import infer_kinds
from tabsift.table.values.spellings import folded


def read_for_schema(path: PathLike, schema: Schema, options: ReadOptions = DEFAULTS) -> Source:
    """Read rows to predict, with columns, categories and conventions matched to those of a model.

    The table has every row. Where the file has the target, a row of a known class has its label code.
    """
    return match_grid(display_name(path), read_grid(path, options), schema, options)


def match_grid(file: str, grid: Grid, schema: Schema, options: ReadOptions) -> Source:
    """`read_for_schema` for cells that have been read."""
    names = grid.names
    features = dict(zip(_features(file, names, schema), schema.columns, strict=True))
    target, is_numeric = _target(names, schema, options), schema.target.task is Task.NUMBERS
    if faulty := next((cells for cells in grid.columns if cells.fault and cells.name in features), None):
        raise InputError(f"Column {faulty.name!r} {faulty.fault}.")
    classes = [category_text(label) for label in schema.classes]
    kinds = dict.fromkeys(names, Kind.IGNORED) | {target: Kind.NUMBER if is_numeric else Kind.CATEGORY}
    weights = [match_name(c.name, names) for c in schema.set_aside if c.kind is Kind.WEIGHT]
    kinds |= dict.fromkeys(filter(None, weights), Kind.NUMBER)
    kinds |= {name: column.kind for name, column in features.items()}
    categories = {
        name: [] if column.is_text else list(map(category_text, column.categories or column.levels))
        for name, column in features.items()
    }
    grid = interpret(grid, options, kinds, {target: classes} | categories, schema.conventions)

    # The model's names, since the frame's record of units goes by them.
    by_name = {cells.name: cells for cells in grid.columns}
    columns = [replace(by_name[name], name=column.name) for name, column in features.items()]
    frame = replace(grid, columns=columns or grid.columns[:1]).frame()
    table = encode_table(replace(schema, conventions=grid.conventions), frame, by_name=True)
    table = replace(table, schema=replace(table.schema, conventions=schema.conventions))
    rows = np.arange(grid.n_rows)
    unlabelled, reason = rows, ""
    if target:
        labels = grid.column(target).values
        y = labels.to_numpy(float) if is_numeric else pd.Index(classes).get_indexer(labels.astype(object))
        table = replace(table, y=y)
        unlabelled, reason = rows[labels.isna().to_numpy()], "the model was trained on it"
    ignored = ignored_names(options, names) - {target}
    unused = [name for name in names if kinds[name] is Kind.IGNORED and name not in ignored]
    identifiers = _identifiers(grid, unused, schema)
    return Source(file, target, reason, table, rows, unlabelled, identifiers, grid, {}, ignored)


def needed_names(file: str, names: list[str], schema: Schema, options: ReadOptions) -> list[str]:
    """The columns that `match_grid` reads, or else the first, by which it counts the rows."""
    return [*_features(file, names, schema), *filter(None, [_target(names, schema, options)])] or names[:1]


def ignored_names(options: ReadOptions, names: list[str]) -> frozenset[str]:
    """A test table may well lack a column that the user ignores in the training table."""
    parts = (part for entry in options.ignore for part in (entry, *entry.split(",")))
    return frozenset(filter(None, (match_name(part.strip(), names) for part in parts)))


def _identifiers(grid: Grid, names: list[str], schema: Schema) -> list[str]:
    """Those of these columns that named the rows in training, or look as if they did here."""
    known = {folded(column.name) for column in schema.set_aside if column.kind is Kind.IDENTIFIER}
    others = grid.frame(name for name in names if folded(name) not in known)
    kinds = infer_kinds(others, Given.all_of(others))
    return [name for name in names if kinds.get(name, Kind.IDENTIFIER) is Kind.IDENTIFIER]


def _features(file: str, names: list[str], schema: Schema) -> list[str]:
    exact = set(names)
    found = [name if name in exact else match_name(name, names) for name in schema.names]
    if absent := [repr(name) for name, match in zip(schema.names, found, strict=True) if match is None]:
        raise InputError(
            f"{file} lacks {counted(len(absent), 'column')} that the model needs: "
            f"{listing(absent)}. It has {listing(list(map(repr, names)))}."
        )
    return list(map(str, found))


def _target(names: list[str], schema: Schema, options: ReadOptions) -> str:
    if options.target is None:
        return match_name(schema.target.name, names) or ""
    return find_name(options.target, names, "column")
