"""The user's own test table, made ready to be scored."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Mask
from tabsift.runtime.errors import InputError, counted
from tabsift.runtime.findings import Finding
from tabsift.table.cells import category_text
from tabsift.table.copies import with_copies
from tabsift.table.frames import as_pandas, as_series, is_frame
from tabsift.table.learning import encode_table
from tabsift.table.roles import Roles, assign_roles
from tabsift.table.rows import RowInfo
from tabsift.table.table import Table
from tabsift.table.target import encode_numbers


def encode_test(table: Table, test: Any, copies: bool = True) -> tuple[Table, list[Finding]]:
    """From a pair ``(X, y)``, as `ready_test` leaves it."""
    if not isinstance(test, tuple | list) or len(test) != 2:
        raise InputError("test must be a pair: the held-out table's X and its y.")
    frame, series = as_pandas(test[0]), as_series(test[1])
    if len(series) != len(frame):
        raise InputError(
            f"The test table has {counted(len(frame), 'row')} but {counted(len(series), 'label')}."
        )
    encoded = encode_table(table.schema, frame, by_name=is_frame(test[0]))
    classes = pd.Index(map(category_text, table.schema.classes))
    y = (
        encode_numbers(series)
        if table.is_numeric
        else classes.get_indexer(series.astype(object).map(category_text))
    )
    return ready_test(table, encoded.relabelled(y), frame, copies)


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
    scored = ~np.isnan(test.y) if table.is_numeric else test.y >= 0
    if not scored.all():
        message = f"Not scored: {counted(int((~scored).sum()), 'test row')} with no label that training has."
        findings.append(Finding("reading", message, rows=tuple(np.flatnonzero(~scored).tolist())))
    rows = assign_roles(frame[scored], {}, {}, Roles(names[0] or False, None, names[1]))[0]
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
    return test, findings


def copies_of_training(table: Table, test: Table) -> Mask:
    cells = np.vstack([table.cells, test.cells])
    for index in np.flatnonzero(table.schema.is_text).tolist():  # Each table numbers its own texts.
        cells[:, index] = pd.factorize(np.append(table.texts(index), test.texts(index)))[0]
    copies = with_copies(RowInfo(np.arange(len(cells))), cells).copies
    return np.zeros(test.n_rows, dtype=bool) if copies is None else copies[table.n_rows :] < table.n_rows
