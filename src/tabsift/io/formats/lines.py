"""Between lines and columns, a batch at a time, so that few Python strings live at once."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabsift.io import limits
from tabsift.io.formats.raw import encoded
from tabsift.io.grid import Origin
from tabsift.runtime.arrays import Ints

_BATCH_CELLS = 400_000


def columns_of(rows: Iterable[Sequence[str | None]], width: int = 0) -> list[Any]:
    """At least `width` Arrow arrays of text. Cells beyond the end of a short row are null."""
    batches: list[list[Any]] = []
    batch: list[Sequence[str | None]] = []
    count = 0
    for count, row in enumerate(rows, 1):
        batch.append(row)
        if len(row) > width or len(batch) * (width + 1) >= _BATCH_CELLS:
            width = max(width, len(row))
            limits.check_shape(count, width)
            batches.append(_transposed(batch))
            batch = []
    limits.check_shape(count, width)
    batches.append(_transposed(batch))
    sizes, columns = [len(part[0]) for part in batches], []
    for _ in range(width):  # Each batch gives up its column, so that the cells are not held twice.
        pieces = [
            part.pop(0) if part else pa.nulls(n, pa.string()) for part, n in zip(batches, sizes, strict=True)
        ]
        columns.append(pa.concat_arrays(pieces))
        pa.default_memory_pool().release_unused()
    return columns


def write_lines(stream: BinaryIO, columns: list[Any], separator: str) -> None:
    """Write Arrow arrays of finished text side by side."""
    size = max(1000, _BATCH_CELLS // len(columns))
    for start in range(0, len(columns[0]), size):
        lines = pc.binary_join_element_wise(*(column[start : start + size] for column in columns), separator)
        stream.write("\n".join([*lines.to_pylist(), ""]).encode())


def line_starts(data: bytes) -> Ints:
    """Where each line starts, and then where the text ends."""
    letters = np.frombuffer(data, np.uint8)
    ends = letters == ord("\n")
    if b"\r" in data:
        ends[:-1] |= (letters[:-1] == ord("\r")) & ~ends[1:]
    ends[-1] = True
    return np.concatenate([[0], np.flatnonzero(ends) + 1])


def write_edited(stream: BinaryIO, origin: Origin, starts: Ints, records: Mapping[int, bytes]) -> None:
    """Write a text file with some of its records, which begin at `starts`, replaced."""
    pieces, position, data = [], 0, memoryview(origin.data)
    for place, record in sorted(records.items()):
        pieces += [data[position : starts[place]], memoryview(record)]
        position = starts[place + 1]
    stream.write(encoded(b"".join([*pieces, data[position:]]), origin))


def _transposed(batch: list[Sequence[str | None]]) -> list[Any]:
    columns = [pa.array(column, pa.string()) for column in zip_longest(*batch)]
    return columns or [pa.nulls(len(batch), pa.string())]
