"""The user's own test table, made ready to be scored."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Mask
from tabsift.runtime.errors import InputError, counted
from tabsift.runtime.findings import Finding
from tabsift.table.cells import category_text, encode_cells
from tabsift.table.copies import find_copies
from tabsift.table.frames import as_pandas, as_series, is_frame
from tabsift.table.joining import joined
from tabsift.table.learning import encode_table
from tabsift.table.roles import Roles, row_info
from tabsift.table.rows import RowInfo
from tabsift.table.schema import Column, Kind, Schema
from tabsift.table.table import Table


def encode_test(table: Table, test: Any, copies: bool = True) -> tuple[Table, list[Finding]]:
    """From a pair ``(X, y)``, as `ready_test` leaves it."""
    if not isinstance(test, tuple | list) or len(test) != 2:
        raise InputError("test must be a pair: the held-out table's X and its y.")
    return ready_test(table, encode_held_out(table.schema, *test), as_pandas(test[0]), copies)


def encode_held_out(schema: Schema, X: Any, y: Any) -> Table:
    """Every row. A label that is missing or new is -1 among classes, and NaN among numbers."""
    encoded = encode_table(schema, X, by_name=is_frame(X))
    if not encoded.n_rows:
        raise InputError("The test table has no rows.")
    if y is None:
        return encoded
    if len(series := as_series(y)) != encoded.n_rows:
        raise InputError(
            f"The test table has {counted(encoded.n_rows, 'row')} but {counted(len(series), 'label')}."
        )
    kind = Kind.NUMBER if encoded.is_numeric else Kind.CATEGORY
    column = Column(schema.target.name, kind, 0, categories=tuple(schema.classes.tolist()))
    if not encoded.is_numeric and series.dtype.kind == "b" and schema.classes.dtype.kind in "iuf":
        series = series.astype("Int64")
    cells = encode_cells(column, series, schema.conventions)
    return encoded.relabelled(cells if encoded.is_numeric else np.nan_to_num(cells, nan=-1))


def ready_test(
    table: Table, test: Table, frame: pd.DataFrame, copies: bool = True
) -> tuple[Table, list[Finding]]:
    """The test rows that can be scored, with their groups and weights from `frame`, and what was left out.

    A row needs a label that training knows. With `copies`, it must not be a copy of a training row.
    """
    findings, info = [], table.rows
    names = [
        name if name and name in map(str, frame.columns) else None
        for name in (info.group_name, info.weight_name)
    ]
    if info.weight_name and not names[1]:
        findings.append(
            Finding("note", f"The test table has no column {info.weight_name!r}, so its rows count alike.")
        )
    scored = test.is_labelled
    if not scored.all():
        message = f"Not scored: {counted(int((~scored).sum()), 'test row')} with no label that training has."
        findings.append(Finding("reading", message, rows=tuple(np.flatnonzero(~scored).tolist())))
    rows = row_info(frame[scored], Roles(names[0] or False, None, names[1]))
    test = replace(test.take(scored), rows=replace(rows, positions=np.flatnonzero(scored)))

    if copies and test.n_rows and (seen := copies_of_training(table, test)).any():
        findings.append(
            Finding(
                "overlap",
                f"Not scored: {counted(int(seen.sum()), 'test row')} copied from the training table.",
                rows=tuple(test.rows.positions[seen].tolist()),
                advice="If they are separate cases, give --no-copies.",
            )
        )
        test = test.take(~seen)
    if not test.n_rows:
        raise InputError(f"The test table has no row to score. {' '.join(map(str, findings))}")
    return test, findings + _shared_groups(info, test.rows)


def _shared_groups(train: RowInfo, test: RowInfo) -> list[Finding]:
    """They are scored all the same: later rows of known groups may be just what the model will meet."""
    if test.groups is None:
        return []
    known = {group_text(value) for value in train.group_values}
    codes = [code for code, value in enumerate(test.group_values) if group_text(value) in known]
    if not len(rows := test.positions[np.isin(test.groups, codes)]):
        return []
    message = (
        f"{len(rows):,} of {counted(len(test.positions), 'test row')} belong to a group, by "
        f"{test.group_name!r}, that training has too, so the scores are too kind for new groups."
    )
    advice = "If the model will meet new groups, split by group."
    return [Finding("overlap", message, (test.group_name,), tuple(rows.tolist()), advice=advice)]


def group_text(value: Any) -> str:
    """One table may hold 7 where the other holds 7.0 or "7"."""
    return category_text(value).strip().removesuffix(".0")


def copies_of_training(table: Table, test: Table) -> Mask:
    copies = find_copies(joined(table, test))
    return np.zeros(test.n_rows, dtype=bool) if copies is None else copies[table.n_rows :] < table.n_rows
