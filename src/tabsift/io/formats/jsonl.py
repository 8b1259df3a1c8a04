"""JSON Lines: an object on each line."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import json as arrow_json

from tabsift.io import limits
from tabsift.io.formats.columnar import grid_of, typed_table
from tabsift.io.formats.lines import line_starts, write_edited
from tabsift.io.grid import Edit, Grid
from tabsift.io.options import ReadOptions
from tabsift.runtime.errors import InputError

_BATCH_ROWS, _SAMPLE = 10_000, 100
_TEXT_OR_NAN = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN')


def read(data: bytes, options: ReadOptions) -> Grid:
    """Each key is a column, and an absent key is a missing cell."""
    lines = data.splitlines()
    if b"NaN" in data:  # JSON has no such value, but Python's own module writes it for a missing number.
        data = b"\n".join(_with_nulls(line) if b"NaN" in line else line for line in lines)
    try:
        table = arrow_json.read_json(
            pa.py_buffer(data), arrow_json.ReadOptions(block_size=limits.MAX_LINE_LENGTH)
        )
    except pa.ArrowException as error:
        _check_lines(lines)
        raise InputError(f"It is not JSON Lines with one type for each key ({error}).") from error
    limits.check_shape(table.num_rows, table.num_columns)
    places = np.flatnonzero([bool(line.strip()) for line in lines])
    try:
        fullest = max((json.loads(lines[place]) or {} for place in places[:_SAMPLE]), key=len)
    except ValueError:
        fullest = None
    if fullest is None or len(places) != table.num_rows:
        raise InputError("It is JSON, but not JSON Lines, which has one object on each line.")
    # A key that the first line lacks would otherwise come last, where the target is looked for.
    grid = grid_of(table.select(list(dict.fromkeys([*fullest, *table.column_names]))))
    grid.places = places
    return grid


def write(grid: Grid, stream: BinaryIO, format_name: str) -> None:
    for batch in typed_table(grid).to_batches(_BATCH_ROWS):
        rows = ({name: _finite(value) for name, value in row.items()} for row in batch.to_pylist())
        stream.write("".join(_dumped(row) + "\n" for row in rows).encode())


def write_blocks(grids: Iterable[Grid], stream: BinaryIO, format_name: str, codec: str = "") -> None:
    for grid in grids:
        write(grid, stream, format_name)


def edit(grid: Grid, change: Edit, stream: BinaryIO) -> None:
    """The file's own bytes, less the dropped lines and with another value in the relabelled ones."""
    data, starts = grid.origin.data, line_starts(grid.origin.data)

    def line_of(row: int) -> str:
        return data[starts[grid.places[row]] : starts[grid.places[row] + 1]].decode()

    if (
        change.labels.stored.type != grid.column(change.labels.name).stored.type
        and not change.labels.is_numeric
    ):
        raise InputError(f"The new labels are text, and the others of {change.labels.name!r} are not.")
    lines = dict.fromkeys(grid.places[change.dropped].tolist(), b"")
    for row, example in change.relabelled.items():
        if example is None:
            value = _dumped(change.labels.stored[row].as_py())
        else:
            value = line_of(example)[_value_span(line_of(example), change.labels.name)]
        line = line_of(row)
        if (span := _value_span(line, change.labels.name)).start == span.stop:
            value = f"{', ' * bool(json.loads(line))}{_dumped(change.labels.name)}: {value}"
        lines[int(grid.places[row])] = (line[: span.start] + value + line[span.stop :]).encode()
    write_edited(stream, grid.origin, starts, lines)


def _with_nulls(line: bytes) -> bytes:
    return _TEXT_OR_NAN.sub(lambda found: found[1] or b"null", line)


def _check_lines(lines: list[bytes]) -> None:
    """Name the first line that is not JSON, which Arrow's error does not."""

    def refuse(constant: str) -> None:
        raise ValueError(f"JSON has no {constant}")

    for number, line in enumerate(lines, 1):
        try:
            json.loads(_with_nulls(line).strip() or b"{}", parse_constant=refuse)
        except (ValueError, RecursionError) as error:
            why = getattr(error, "msg", error)
            raise InputError(f"It is not JSON Lines, because of line {number:,} ({why}).") from error


def _value_span(line: str, key: str) -> slice:
    """Where a key's value stands in an object, or else the empty place before its closing brace."""
    decoder, end = json.JSONDecoder(), line.index("{")
    while (start := line.find('"', end)) >= 0:
        name, end = decoder.raw_decode(line, start)
        start = len(line) - len(line[end:].lstrip(" \t:"))
        end = decoder.raw_decode(line, start)[1]
        if name == key:
            return slice(start, end)
    return slice(line.rindex("}"), line.rindex("}"))


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and math.isnan(value) else value


def _dumped(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
