"""CSV, TSV and other delimited text."""

import csv
import io
from typing import BinaryIO

from tabsift.io.formats.rows import columns_of
from tabsift.io.grid import Cells, Grid
from tabsift.io.options import ReadOptions


def read(data: bytes, options: ReadOptions) -> Grid:
    columns = columns_of(row for row in csv.reader(io.StringIO(data.decode(), newline="")) if row)
    return Grid([Cells(column[0].as_py(), column[1:]) for column in columns], separator=",")


def write(grid: Grid, stream: BinaryIO, format_name: str) -> None:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if format_name == "tsv" else ",", lineterminator="\n")
    writer.writerows([grid.names, *zip(*(column.text.to_pylist() for column in grid.columns), strict=True)])
    stream.write(text.getvalue().encode())
