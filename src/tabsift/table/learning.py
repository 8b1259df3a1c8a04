"""The gate from users' containers into a `Table`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Floats
from tabsift.runtime.errors import InputError, counted, listing
from tabsift.table.cells import encode_cells, learn_column
from tabsift.table.copies import with_copies
from tabsift.table.frames import as_pandas, as_series
from tabsift.table.kinds import infer_kind, named_like_identifier, spelled_date_order, unread_amount
from tabsift.table.roles import NO_ROLES, Roles, assign_roles
from tabsift.table.schema import Column, Kind, Schema, SetAside, Task
from tabsift.table.table import Table, with_range
from tabsift.table.target import learn_target
from tabsift.table.text import encode_text, holds_text
from tabsift.table.values.spellings import match_spellings
from tabsift.table.written import conventions_of

MAX_COLUMNS = 20_000


def learn_table(
    X: Any,
    y: Any,
    kinds: Mapping[str, Kind] | None = None,
    *,
    task: Task | str | None = None,
    roles: Roles = NO_ROLES,
    reads_text: bool = False,
) -> Table:
    """Learn a schema from training rows, and encode them.

    `kinds`, by column name, and `task` override inference. Text is a feature if the caller `reads_text`.
    """
    frame, fixed = as_pandas(X), kinds or {}
    _check_shape(frame)
    if y is None:
        raise InputError("tabsift requires y to be passed, but the target y is None.")
    series = as_series(y)
    if len(series) != len(frame):
        raise InputError(f"X has {counted(len(frame), 'row')} but y has {counted(len(series), 'label')}.")
    target, values = learn_target(series, task, frame)
    rows, found = assign_roles(frame, dict(infer_kinds(frame, fixed)), fixed, roles)

    columns, set_aside, encoded, conventions = [], [], [], conventions_of(frame)
    for position, ((name, kind), (_, given)) in enumerate(zip(found.items(), frame.items(), strict=True)):
        if kind is Kind.IDENTIFIER and name not in fixed and (cell := unread_amount(name, given)):
            raise InputError(
                f"Column {name!r} holds numbers written as text, such as {cell!r}. Convert it or leave it "
                "out. From a file, tabsift.read_table reads currency signs and thousands marks."
            )
        if reads_text and (kind is Kind.TEXT if name in fixed else holds_text(name, given, kind)):
            column, cells = encode_text(Column(name, Kind.TEXT, position), given)
        elif kind.is_feature:
            if kind is Kind.DATE and not conventions.date_order:
                conventions = replace(conventions, date_order=spelled_date_order(given.dropna()) or None)
            column = learn_column(name, kind, position, given, conventions)
            cells = encode_cells(column, given, conventions)
            column = column if column.is_category else with_range(column, cells)
        else:
            set_aside.append(SetAside(name, kind, position))
            continue
        columns.append(column)
        encoded.append(cells)
    if not columns:
        if len(frame) == 1:
            raise InputError("The table has a single row, and one sample is too few to learn from.")
        reasons = listing([f"{column.name} ({column.kind})" for column in set_aside])
        raise InputError(f"No column is left to learn from. Set aside: {reasons}.")

    schema = Schema(tuple(columns), target, frame.shape[1], tuple(set_aside), conventions)
    matrix = _side_by_side(encoded)
    return Table(schema, matrix, values, with_copies(rows, matrix) if roles.copies else rows)


def encode_table(schema: Schema, X: Any, by_name: bool = False) -> Table:
    """Encode rows to predict, finding each feature at its training position or by its name."""
    frame = as_pandas(X)
    positions = schema.positions.tolist()
    if by_name:
        names = list(map(str, frame.columns))
        position_of = {name: position for position, name in enumerate(names)}
        # A file's reader tidies the spaces in names, and pandas does not.
        matched = zip(schema.names, match_spellings(schema.names, names, keep_case=False), strict=True)
        position_of = {name: position_of[found] for name, found in matched if found in position_of}
        if absent := [repr(name) for name in schema.names if name not in position_of]:
            raise InputError(f"The table lacks {counted(len(absent), 'needed column')}: {listing(absent)}.")
        positions = [position_of[name] for name in schema.names]
    elif frame.shape[1] != schema.n_given:
        raise InputError(f"X has {counted(frame.shape[1], 'column')}, but training had {schema.n_given:,}.")

    columns, cells = list(schema.columns), np.empty((len(frame), len(positions)))
    for index, (column, position) in enumerate(zip(schema.columns, positions, strict=True)):
        if column.is_text:
            columns[index], cells[:, index] = encode_text(column, frame.iloc[:, position])
        else:
            cells[:, index] = encode_cells(column, frame.iloc[:, position], schema.conventions)
    unknown = np.full(len(frame), np.nan if schema.target.task is Task.NUMBERS else -1)
    return Table(replace(schema, columns=tuple(columns)) if schema.is_text.any() else schema, cells, unknown)


def infer_kinds(frame: pd.DataFrame, overrides: Mapping[str, Kind]) -> list[tuple[str, Kind]]:
    """Each column's name and kind."""
    found = [
        (str(name), overrides.get(str(name)) or infer_kind(str(name), series))
        for name, series in frame.items()
    ]
    if any(kind.is_feature for _, kind in found):
        return found
    # With nothing else to go by, a run of whole numbers is the measurement, unless its name denies it.
    return [
        (name, Kind.NUMBER if kind is Kind.IDENTIFIER and _may_measure(name, dtype) else kind)
        for (name, kind), dtype in zip(found, frame.dtypes, strict=True)
    ]


def _may_measure(name: str, dtype: Any) -> bool:
    return pd.api.types.is_numeric_dtype(dtype) and not named_like_identifier(name)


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


def _side_by_side(columns: list[Floats]) -> Floats:
    """A C-ordered matrix. The list is emptied on the way, so that the cells are never held twice."""
    cells = np.empty((len(columns[0]), len(columns)))
    while columns:
        column = columns.pop()
        cells[:, len(columns)] = column
    return cells
