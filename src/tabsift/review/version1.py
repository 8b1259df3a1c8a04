"""Recognise the table of a version 1 review, whose fingerprint is of the cells as that version read them.

It dropped the spaces that start a cell if any came before a quote. It also took more first rows for rows of
units, and then counted from the second. It read a date that a sparse ARFF row leaves out as 0.
"""

import csv
import io
from typing import Any

import pyarrow as pa

from tabsift.io import ReadOptions, SampledSource, Source
from tabsift.io.formats import arff
from tabsift.io.grid import Grid
from tabsift.io.source import digest_of


def rows_skipped(source: Source, fingerprint: str) -> int | None:
    """How many of the first rows were left out, or ``None`` if the fingerprint is of another table."""
    if isinstance(source, SampledSource):
        return None
    columns = _columns(source.grid)
    for skipped in (0, 1):
        if digest_of((name, [cells[skipped:]]) for name, cells in columns.items()) == fingerprint:
            return skipped
    return None


def _columns(grid: Grid) -> dict[str, Any]:
    if grid.origin.format in ("arff", "keel"):
        grid = arff.read(grid.origin.data, ReadOptions(), omitted_date="0")
    own = {column.position: column for column in grid.columns if column.position is not None}
    if grid.separator and f'{grid.separator} "'.encode() in grid.origin.data:
        text = io.StringIO(grid.origin.data.decode(), newline="")
        try:
            records = list(csv.reader(text, delimiter=grid.separator, skipinitialspace=True))
            rows = [records[place] for place in grid.places]
        except (csv.Error, IndexError):  # Then version 1 could not have read the file.
            return {}
        return {c.name: pa.array(["".join(row[at : at + 1]) for row in rows]) for at, c in own.items()}
    return {column.name: column.raw_text for column in own.values()}
