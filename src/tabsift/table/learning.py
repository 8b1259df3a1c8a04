"""The gate from users' containers into a `Table`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Floats, Ints, Values
from tabsift.runtime.errors import InputError, counted, listing
from tabsift.table.cells import category_text, declared_values, distinct_values, encode_cells
from tabsift.table.frames import as_pandas, as_series
from tabsift.table.kinds import infer_kind, unread_amount
from tabsift.table.schema import Column, Kind, Schema, SetAside
from tabsift.table.table import Table, with_range

MAX_COLUMNS = 20_000
MAX_CLASSES = 1_000


def learn_table(X: Any, y: Any, kinds: Mapping[str, Kind] | None = None) -> Table:
    """Learn a schema from training rows, and encode them. `kinds` overrides inference by column name."""
    frame = as_pandas(X)
    _check_shape(frame)
    if y is None:
        raise InputError("tabsift requires y to be passed, but the target y is None.")
    target = as_series(y)
    if len(target) != len(frame):
        raise InputError(f"X has {counted(len(frame), 'row')} but y has {counted(len(target), 'label')}.")
    labels, classes = encode_labels(target)

    columns, set_aside = [], []
    for position, (name, kind) in enumerate(infer_kinds(frame, kinds or {})):
        guessed = kind is Kind.IDENTIFIER and name not in (kinds or {})
        if guessed and (cell := unread_amount(name, frame.iloc[:, position])):
            raise InputError(
                f"Column {name!r} holds numbers written as text, such as {cell!r}. Convert it or leave it "
                "out. From a file, tabsift.read_table reads currency signs and thousands marks."
            )
        if not kind.is_feature:
            set_aside.append(SetAside(name, kind, position))
        elif kind is Kind.CATEGORY:
            series = frame.iloc[:, position]
            seen, declared = distinct_values(series), declared_values(series)
            columns.append(Column(name, kind, position, categories=seen, declared=declared))
        else:
            columns.append(Column(name, kind, position))
    if not columns:
        reasons = listing([f"{column.name} ({column.kind})" for column in set_aside])
        raise InputError(f"No column is left to learn from. Set aside: {reasons}.")

    cells = _encode(columns, frame, [column.position for column in columns])
    ranged = tuple(c if c.is_category else with_range(c, cells[:, index]) for index, c in enumerate(columns))
    name = str(target.name) if target.name not in (None, "") else "class"
    schema = Schema(ranged, classes, frame.shape[1], name, tuple(set_aside), declared_values(target))
    return Table(schema, cells, labels)


def encode_table(schema: Schema, X: Any, by_name: bool = False) -> Table:
    """Encode rows to predict, finding each feature at its training position or by its name."""
    frame = as_pandas(X)
    positions = schema.positions.tolist()
    if by_name:
        position_of = {str(name): position for position, name in enumerate(frame.columns)}
        if absent := [repr(name) for name in schema.names if name not in position_of]:
            raise InputError(f"The table lacks {counted(len(absent), 'needed column')}: {listing(absent)}.")
        positions = [position_of[name] for name in schema.names]
    elif frame.shape[1] != schema.n_given:
        raise InputError(f"X has {counted(frame.shape[1], 'column')}, but training had {schema.n_given:,}.")
    return Table(schema, _encode(list(schema.columns), frame, positions), np.full(len(frame), -1, np.intp))


def infer_kinds(frame: pd.DataFrame, overrides: Mapping[str, Kind]) -> list[tuple[str, Kind]]:
    """Each column's name and kind."""
    found = []
    for name, series in frame.items():
        try:
            found.append((str(name), overrides.get(str(name)) or infer_kind(str(name), series)))
        except TypeError as error:
            raise TypeError(
                "Each cell of the X argument must be a string, a date or a number, "
                f"unlike those of column {name!r}: {error}."
            ) from error
    if any(kind.is_feature for _, kind in found):
        return found
    # With nothing else to go by, a run of whole numbers is the measurement.
    return [
        (name, Kind.NUMBER if kind is Kind.IDENTIFIER and pd.api.types.is_numeric_dtype(dtype) else kind)
        for (name, kind), dtype in zip(found, frame.dtypes, strict=True)
    ]


def encode_labels(target: pd.Series) -> tuple[Ints, Values]:
    """Label codes and classes, or an error saying why these are not class labels."""
    named = "" if target.name in (None, "") else f" {str(target.name)!r}"
    codes, values = pd.factorize(target.infer_objects())
    blank = [
        code for code, value in enumerate(values.tolist()) if isinstance(value, str) and not value.strip()
    ]
    if len(rows := np.flatnonzero(np.isin(codes, [-1, *blank]))):
        raise InputError(
            f"The target{named or ' y'} has no label (NaN) in {counted(len(rows), 'row')}: "
            f"{listing(rows.tolist())} (counted from 0). Label those rows or leave them out."
        )
    if values.dtype == object:  # A spreadsheet's column may hold both 1 and "1".
        merged = pd.factorize(values.map(category_text))[0]
        codes, values = merged[codes], values[np.unique(merged, return_index=True)[1]]
    classes = np.asarray(values.tolist() if isinstance(values.dtype, pd.CategoricalDtype) else values)
    if classes.dtype.kind == "U":
        classes = np.asarray(values, dtype=object)
    declared = isinstance(target.dtype, pd.CategoricalDtype)
    if classes.dtype.kind == "f" and not np.isfinite(classes).all():
        raise InputError(f"The target{named or ' y'} contains infinity, which is not a class.")
    fractional = classes.dtype.kind in "fc" and not declared and bool((classes.real % 1 != 0).any())
    if fractional or (len(classes) > 30 and len(classes) > len(target) / 2):
        raise InputError(
            f"Unknown label type: the target{named} has {len(classes):,} distinct values in "
            f"{len(target):,} rows, so it holds continuous measurements or names, not classes. "
            "Choose another column, or group it into classes first. "
            "If its numbers do name classes, make it categorical (--categorical on the command line)."
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"The target{named} has {len(classes):,} distinct values, and the limit is "
            f"{MAX_CLASSES:,} classes. If it holds measurements, group them into classes first."
        )
    if len(classes) == 1:
        raise InputError(
            f"The target{named} has only one class, {classes.tolist()[0]!r}. At least two are needed."
        )
    return codes.astype(np.intp), classes


def _check_shape(frame: pd.DataFrame) -> None:
    if len(frame) == 0:
        raise InputError("The table has no rows.")
    if frame.shape[1] == 0:
        raise InputError(
            f"The table has 0 feature(s) (shape={frame.shape}) while a minimum of 1 is required."
        )
    if frame.shape[1] > MAX_COLUMNS:
        raise InputError(f"The table has {frame.shape[1]:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if len(repeated := frame.columns[pd.Index(map(str, frame.columns)).duplicated()].unique()):
        raise InputError(f"Column names must differ, but these repeat: {listing(list(map(repr, repeated)))}.")


def _encode(columns: list[Column], frame: pd.DataFrame, positions: list[int]) -> Floats:
    cells = np.empty((len(frame), len(columns)))
    for index, (column, position) in enumerate(zip(columns, positions, strict=True)):
        cells[:, index] = encode_cells(column, frame.iloc[:, position])
    return cells
