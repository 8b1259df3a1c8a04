"""CSV, TSV and other delimited text."""

import csv
import io
import re
from array import array
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from tabsift.io import limits
from tabsift.io.formats.layout import find_table
from tabsift.io.formats.rows import columns_of, write_lines
from tabsift.io.grid import Decision, Grid
from tabsift.io.options import ReadOptions
from tabsift.runtime.arrays import Ints
from tabsift.runtime.errors import InputError

_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_BYTES = 8_000
_SAMPLE_LINES = 40


def read(data: bytes, options: ReadOptions) -> Grid:
    """Every cell as text. Arrow reads a regular file, and the csv module one that needs a closer look."""
    separator = _separator(data, options)
    if len(data) > limits.MAX_CELLS:
        limits.check_shape(data.count(separator.encode()) + data.count(b"\n"), 1)
    # In `1, "a, b"` the quote counts only if the space before it is skipped.
    spaced = separator == " " or (b'"' in data and f'{separator} "'.encode() in data)
    columns = None if spaced else _read_regular(data, separator)
    widths = None
    if columns is None:
        columns, widths = _read_any(data, separator, spaced)
    grid = find_table(columns, options, widths)
    grid.separator = separator
    shown = {"\t": "tab", " ": "space"}.get(separator, repr(separator))
    grid.decisions.insert(0, Decision("separator", shown, "--separator"))
    return grid


def write(grid: Grid, stream: BinaryIO, format_name: str) -> None:
    """UTF-8 with Unix line ends. A table with decimal commas gets semicolons, as its spreadsheet expects."""
    separator = "\t" if format_name == "tsv" else ";" if grid.decimal == "," else ","
    write_lines(stream, [_quoted(pa.array([name])) for name in grid.names], separator)
    write_lines(stream, [_quoted(column.text, separator) for column in grid.columns], separator)


def _quoted(text: Any, separator: str = ",") -> Any:
    needs_quotes = pc.match_substring_regex(text, f'[{separator};|\t"\r\n]|^ | $')
    if not needs_quotes.true_count:
        return text
    return pc.if_else(
        needs_quotes, pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', ""), text
    )


def _separator(data: bytes, options: ReadOptions) -> str:
    if options.separator is not None:
        separator = _NAMED.get(options.separator.lower(), options.separator)
        if len(separator.encode()) != 1 or separator in '"\r\n\0':
            raise InputError(f"--separator takes one character, tab or space, not {options.separator!r}.")
        return separator
    if options.input_format == "tsv":
        return "\t"
    if declared := re.match(rb'"?sep=([,;|\t])', data):
        return declared[1].decode()
    # Quoted text and long cells say nothing about the separator, and mislead the detector.
    head = re.sub(rb'(?<![^,;|\t\r\n ])"(?:[^"]|"")*+"', b"x", data[: 50 * _SAMPLE_BYTES])
    lines = [line for line in head.splitlines() if line.strip()][:_SAMPLE_LINES]
    sample = b"\n".join(lines)[:_SAMPLE_BYTES].decode("ascii", "ignore")
    # A separator is in the header too, which a decimal comma is not: so it is in the most lines.
    presence = {mark: sum(mark.encode() in line for line in lines) for mark in ",;\t|"}
    candidates = [mark for mark, count in presence.items() if count >= max(1, *presence.values()) / 2]
    if len(candidates) < 2:
        return candidates[0] if candidates else ","
    from clevercsv import Detector  # Slow to import, and seldom needed.

    dialect = Detector().detect(re.sub(r"""['"~\\\0]""", "", sample), delimiters=candidates)
    return (dialect and dialect.delimiter) or max(candidates, key=presence.__getitem__)


def _read_regular(data: bytes, separator: str) -> list[Any] | None:
    """The columns, if every line is one row and every row is as wide as the first."""
    if not data.endswith((b"\n", b"\r")) and b'"' in data[data.rfind(b"\n") + 1 :]:
        data += b"\n"  # A quote left open then shows as a line break in a cell.
    width = len(next(_rows(data, separator, spaced=False)))
    limits.check_shape(0, width)
    names = [str(position) for position in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(data),
            arrow_csv.ReadOptions(
                column_names=names, use_threads=False, block_size=max(1 << 20, width << 12)
            ),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    n_lines = data.count(b"\n") + (data[-1] not in b"\r\n")
    if b"\r" in data:
        n_lines += data.count(b"\r") - data.count(b"\r\n")
    if width == 0 or table.num_rows != n_lines:
        return None
    columns = table.columns
    del table
    for position, column in enumerate(columns):  # One at a time, so that the cells are not held twice.
        columns[position] = column.combine_chunks()
        pa.default_memory_pool().release_unused()
    swallowed = any(column[-1].as_py().endswith(("\n", "\r")) for column in columns)
    return None if swallowed else columns


def _read_any(data: bytes, separator: str, spaced: bool) -> tuple[list[Any], Ints]:
    """The columns, and the number of cells in each row."""
    widths = array("i")

    def measured() -> Iterator[list[str]]:
        for row in _rows(data, separator, spaced):
            widths.append(len(row))
            yield row

    return columns_of(measured()), np.asarray(widths)


def _rows(data: bytes, separator: str, spaced: bool) -> Iterator[list[str]]:
    def lines() -> Iterator[str]:
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
        while line := text.readline(limits.MAX_LINE_LENGTH + 1):
            limits.check_line_length(len(line))
            yield line

    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_LENGTH + 1))
    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=spaced, strict=True)
    start = 1
    try:
        for row in reader:
            yield row
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            limits.check_cell_length(limits.MAX_CELL_LENGTH + 1)
        raise InputError(
            f'Line {start:,} has a quote that is left open or misplaced. Inside a quoted cell, write " as "".'
        ) from error
