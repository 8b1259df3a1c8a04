"""The user's own test table, on the command line."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from tabsift.runtime.errors import InputError

if TYPE_CHECKING:
    from tabsift.io import ReadOptions, Source
    from tabsift.runtime.context import Context
    from tabsift.table import Table


def open_test(path: Path | None, source: Source, reading: ReadOptions, context: Context) -> Table | None:
    """The rows of ``--test`` that can be scored, read as the training file was."""
    from tabsift.io import read_for_schema
    from tabsift.table.held_out import ready_test

    if path is None:
        return None
    test = read_for_schema(path, source.table.schema, reading)
    if not test.target:
        raise InputError(f"The test table {test.name} has no column {source.target!r} to score against.")
    table, findings = ready_test(source.table, test.table, test.grid.frame(), not reading.no_copies)
    context.report(*findings)
    return table
