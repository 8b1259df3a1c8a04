"""From a file to a table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tabsift.io.formats import display_name, read_grid
from tabsift.io.grid import Grid, find_name, folded, match_name
from tabsift.io.options import ReadOptions
from tabsift.io.output import PathLike
from tabsift.io.source import Source
from tabsift.io.target import choose_target
from tabsift.io.values import interpret
from tabsift.runtime.errors import InputError, counted, listing
from tabsift.table import Kind, Schema, encode_table, learn_table
from tabsift.table.cells import category_text
from tabsift.table.kinds import infer_kind

_DEFAULTS = ReadOptions()


def read_table(path: PathLike, target: str | None = None, **options: Any) -> tuple[pd.DataFrame, pd.Series]:
    """Read a CSV, TSV, xlsx, Parquet, ARFF or KEEL file as the command line reads it.

    Parameters
    ----------
    path
        The file, which may be gzipped.
    target
        The column of labels. The default is the file's declared output, else the only column named class,
        label or target, else the last column if it looks like classes.
    **options
        Any field of `tabsift.io.ReadOptions`, such as ``ignore``, ``sheet`` or ``date_order``.

    Returns
    -------
    X : pandas.DataFrame
        Every other column that is not ignored, as numbers, dates and categories.
    y : pandas.Series
        The labels, missing where the file has none.
    """
    _, frame, kinds, chosen, _ = _read_labelled(path, ReadOptions(target=target, **options))
    labels = frame.pop(chosen)
    return frame[[name for name in frame.columns if kinds.get(name) is not Kind.IGNORED]], labels


def read_source(path: PathLike, options: ReadOptions = _DEFAULTS) -> Source:
    """Read a labelled file, or standard input if `path` is ``-``."""
    grid, frame, kinds, target, reason = _read_labelled(path, options)
    labels = frame.pop(target)
    known = labels.notna().to_numpy()
    if not known.any():
        raise InputError(f"The target {target!r} is empty: no row has a label.")
    if not known.all():
        frame, labels = frame[known], labels[known]
    table = learn_table(frame, labels, kinds)
    identifiers = [column.name for column in table.schema.set_aside if column.kind is Kind.IDENTIFIER]
    positions, unlabelled = np.flatnonzero(known), np.flatnonzero(~known)
    return Source(display_name(path), target, reason, table, positions, unlabelled, identifiers, grid)


def read_for_schema(path: PathLike, schema: Schema, options: ReadOptions = _DEFAULTS) -> Source:
    """Read rows to predict, with columns and categories matched to those of a model.

    The table has every row. Where the file has the target, a row with a known class has its label code.
    """
    grid = _read_rows(path, options)
    names = grid.names
    found = [match_name(column.name, names) for column in schema.columns]
    if absent := [repr(name) for name, match in zip(schema.names, found, strict=True) if match is None]:
        raise InputError(
            f"{display_name(path)} lacks {counted(len(absent), 'column')} that the model needs: "
            f"{listing(absent)}. It has {listing(list(map(repr, names)))}."
        )
    target = match_name(schema.target, names) or ""
    if options.target is not None:
        target = find_name(options.target, names, "column")
    kinds = dict.fromkeys(names, Kind.IGNORED) | {target: Kind.CATEGORY}
    kinds |= {str(name): column.kind for name, column in zip(found, schema.columns, strict=True)}
    frame = _interpret(grid, replace(options, keep_case=True), kinds)

    features = {
        column.name: _respelled(frame[name], column.categories) if column.is_category else frame[name]
        for name, column in zip(found, schema.columns, strict=True)
    }
    table = encode_table(schema, pd.DataFrame(features, copy=False), by_name=True)
    if target:
        classes = pd.Index([category_text(label) for label in schema.classes], dtype=object)
        table = table.relabelled(classes.get_indexer(_respelled(frame[target], list(classes))))
    aside = {folded(column.name) for column in schema.set_aside if column.kind is Kind.IDENTIFIER}
    others = [name for name in names if kinds[name] is Kind.IGNORED]
    identifiers = [n for n in others if folded(n) in aside or infer_kind(n, frame[n]) is Kind.IDENTIFIER]
    rows = np.arange(grid.n_rows)
    unlabelled = rows[frame[target].isna().to_numpy()] if target else rows
    reason = "the model was trained on it" if target else ""
    return Source(display_name(path), target, reason, table, rows, unlabelled, identifiers, grid)


def _read_rows(path: PathLike, options: ReadOptions) -> Grid:
    grid = read_grid(path, options)
    if grid.n_rows == 0:
        raise InputError(f"Cannot read {display_name(path)}. It has a header but no rows of data.")
    return grid


def _read_labelled(path: PathLike, options: ReadOptions) -> tuple[Grid, pd.DataFrame, dict[str, Kind], str, str]:
    """The cells, their meaning, the kinds that the user fixed, the target, and the reason for it."""
    grid = _read_rows(path, options)
    if len(grid.columns) == 1:
        raise InputError(
            f"{display_name(path)} has only one column, {grid.names[0][:60]!r}, and needs features and labels. "
            "If its cells are separated in an unusual way, give --separator."
        )
    target = None if options.target is None else find_name(str(options.target), grid.names, "column")
    kinds = _fixed_kinds(grid, options, target)
    if target is not None and kinds.get(target) is Kind.IGNORED:
        raise InputError(f"The target {target!r} cannot also be ignored.")
    frame = _interpret(grid, options, kinds)
    reason = "you named it"
    if target is None:
        if not (usable := [name for name in grid.names if kinds.get(name) is not Kind.IGNORED]):
            raise InputError("Every column is ignored.")
        target, reason = choose_target(frame[usable], grid.output)
    if frame[target].dtype.kind == "f" and (frame[target].dropna() % 1 == 0).all():
        frame[target] = frame[target].astype("Int64" if frame[target].hasnans else "int64", errors="ignore")
    return grid, frame, kinds, target, reason


def _interpret(grid: Grid, options: ReadOptions, kinds: dict[str, Kind]) -> pd.DataFrame:
    frame = interpret(grid, options, kinds)
    grid.columns = [replace(column, meaning=frame[column.name]) for column in grid.columns]
    return frame


def _fixed_kinds(grid: Grid, options: ReadOptions, target: str | None) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    given = {Kind.IGNORED: options.ignore, Kind.CATEGORY: options.categorical, Kind.NUMBER: options.numeric}
    for kind, typed in given.items():
        for name in _named_columns(typed, grid.names):
            if kinds.setdefault(name, kind) is not kind:
                raise InputError(f"Give {name!r} to only one of --ignore, --categorical and --numeric.")
    return {c.name: Kind.IGNORED for c in grid.columns if c.kind is Kind.IGNORED and c.name != target} | kinds


def _named_columns(typed: Sequence[str], names: list[str]) -> Iterator[str]:
    """Each entry is a name, which may itself hold a comma, or else names separated by commas."""
    for entry in typed:
        parts = [entry] if match_name(entry, names) else filter(str.strip, entry.split(","))
        yield from (find_name(part.strip(), names, "column") for part in parts)


def _respelled(series: pd.Series, categories: Sequence[Any]) -> pd.Series:
    """Categories in the spelling that a model knows, despite case, spaces, or 3 against 3.0 and 003."""
    known = [category_text(category) for category in categories]
    spellings = [{key(text): text for text in reversed(known)} for key in _LOOSER]

    def respell(text: str) -> str:
        return next((seen[key(text)] for key, seen in zip(_LOOSER, spellings, strict=True) if key(text) in seen), text)

    codes, values = pd.factorize(series)
    return pd.Series(np.array([*(respell(category_text(value)) for value in values), None], object)[codes])


def _as_number(text: str) -> float | str:
    try:
        return float(text) if len(text) <= 15 else text
    except ValueError:
        return text


_LOOSER = (str, folded, _as_number)
