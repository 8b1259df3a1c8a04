"""The gate from users' containers into a `Table`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tabsift.runtime.errors import InputError, counted, listing
from tabsift.table.cells import encode_columns, learn_column
from tabsift.table.copies import with_copies
from tabsift.table.frames import as_pandas, as_series
from tabsift.table.given import Given
from tabsift.table.kinds import infer_kinds, named_like_identifier, spelled_date_order, unread_amount
from tabsift.table.ranges import with_ranges
from tabsift.table.roles import NO_ROLES, Roles, assign_roles
from tabsift.table.schema import Column, Kind, Schema, SetAside, Task
from tabsift.table.table import Table
from tabsift.table.target import learn_target
from tabsift.table.text import holds_text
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
    sources = Given.all_of(frame)
    rows, found = assign_roles(frame, sources, column_kinds(frame, sources, fixed), fixed, roles)

    columns, set_aside, conventions = [], [], conventions_of(frame)
    for given in sources:
        name, kind = given.name, found[given.name]
        if kind is Kind.IDENTIFIER and name not in fixed and (cell := unread_amount(given)):
            raise InputError(
                f"Column {name!r} holds numbers written as text, such as {cell!r}. Convert it or leave it "
                "out. From a file, tabsift.read_table reads currency signs and thousands marks."
            )
        if reads_text and (kind is Kind.TEXT if name in fixed else holds_text(given, kind)):
            columns.append(Column(name, Kind.TEXT, given.position))
        elif kind.is_feature:
            if kind is Kind.DATE and not conventions.date_order:
                conventions = replace(
                    conventions, date_order=spelled_date_order(given.series.dropna()) or None
                )
            columns.append(learn_column(given, kind, conventions))
        else:
            set_aside.append(SetAside(name, kind, given.position))
    if not columns:
        if len(frame) == 1:
            raise InputError("The table has a single row, and one sample is too few to learn from.")
        reasons = listing([f"{column.name} ({column.kind})" for column in set_aside])
        raise InputError(f"No column is left to learn from. Set aside: {reasons}.")

    columns, cells = encode_columns(frame, columns, [sources[c.position] for c in columns], conventions)
    schema = Schema(with_ranges(columns, cells), target, frame.shape[1], tuple(set_aside), conventions)
    table = Table(schema, cells, values, rows)
    return with_copies(table) if roles.copies else table


def encode_table(schema: Schema, X: Any, by_name: bool = False) -> Table:
    """Encode rows to predict, finding each feature at its training position or by its name."""
    frame = as_pandas(X)
    sources, positions = Given.all_of(frame), schema.positions.tolist()
    if by_name:
        names = [given.name for given in sources]
        position_of = {name: position for position, name in enumerate(names)}
        # A file's reader tidies the spaces in names, and pandas does not.
        matched = zip(schema.names, match_spellings(schema.names, names, keep_case=False), strict=True)
        position_of = {name: position_of[found] for name, found in matched if found in position_of}
        if absent := [repr(name) for name in schema.names if name not in position_of]:
            raise InputError(f"The table lacks {counted(len(absent), 'needed column')}: {listing(absent)}.")
        positions = [position_of[name] for name in schema.names]
    elif frame.shape[1] != schema.n_given:
        raise InputError(f"X has {counted(frame.shape[1], 'column')}, but training had {schema.n_given:,}.")

    columns, cells = encode_columns(
        frame, schema.columns, [sources[at] for at in positions], schema.conventions
    )
    unknown = np.full(len(frame), np.nan if schema.target.task is Task.NUMBERS else -1)
    return Table(replace(schema, columns=tuple(columns)) if schema.is_text.any() else schema, cells, unknown)


def column_kinds(frame: pd.DataFrame, columns: Sequence[Given], fixed: Mapping[str, Kind]) -> dict[str, Kind]:
    """Each column's kind, as it is `fixed` or else inferred."""
    inferred = infer_kinds(frame, [given for given in columns if given.name not in fixed])
    kinds = {given.name: fixed.get(given.name) or inferred[given.name] for given in columns}
    if any(kind.is_feature for kind in kinds.values()):
        return kinds
    # With nothing else to go by, a run of whole numbers is the measurement, unless its name denies it.
    return kinds | {
        g.name: Kind.NUMBER for g in columns if kinds[g.name] is Kind.IDENTIFIER and _may_measure(g)
    }


def _may_measure(given: Given) -> bool:
    return pd.api.types.is_numeric_dtype(given.dtype) and not named_like_identifier(given.name)


def _check_shape(frame: pd.DataFrame) -> None:
    if len(frame) == 0:
        raise InputError("The table has no rows.")
    if frame.shape[1] == 0:
        raise InputError(
            f"The table has 0 feature(s) (shape={frame.shape}) while a minimum of 1 is required."
        )
    if frame.shape[1] > MAX_COLUMNS:
        raise InputError(f"The table has {frame.shape[1]:,} columns, and the limit is {MAX_COLUMNS:,}.")
    counts = Counter(map(str, frame.columns.tolist()))
    if repeated := [repr(name) for name, count in counts.items() if count > 1]:
        raise InputError(f"Column names must differ, but these repeat: {listing(repeated)}.")
