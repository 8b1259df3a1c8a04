"""Runs of row groups, each of which a thread or a worker can read by itself."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas.core.arrays.arrow.extension_types  # noqa: F401 (Without these, Arrow reads a period as a count.)
import pyarrow as pa
from pyarrow import parquet

from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.errors import InputError

_BUFFER_BYTES = 1 << 18


class Part(NamedTuple):
    """One file. Its path is absolute, and its `stamp` shows whether it has changed."""

    path: Path
    partitions: Mapping[str, str | None]
    stamp: tuple[int, int]


class Block(NamedTuple):
    """Some rows as an Arrow table, and their numbers in the whole table."""

    positions: Ints
    table: Any

    def take(self, rows: Ints) -> "Block":
        return Block(self.positions[rows], self.table.take(rows))

    def among(self, rows: Ints) -> Mask:
        """Which of the block's rows are among these. Both ascend."""
        return np.isin(self.positions, between(rows, self.positions[0], self.positions[-1] + 1))

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> "Block":
        positions, tables = zip(*blocks, strict=True)
        return cls(np.concatenate(positions), pa.concat_tables(tables))


@dataclass(frozen=True, eq=False)
class Piece:
    """The rows from `start` up to `stop`, which lie in these row groups of these files."""

    start: int
    stop: int
    groups: Sequence[tuple[Part, Sequence[int]]]
    schema: Any
    block_rows: int

    def blocks(self, names: Sequence[str] | None = None) -> Iterator[Block]:
        """The rows in order, with these columns. Not even a huge row group is held at once."""
        schema = self.schema
        if names is not None:
            schema = pa.schema([schema.field(name) for name in dict.fromkeys(names)])
        start, stop, waiting = self.start, self.start, []
        for part, groups in self.groups:
            for table in _read(part, groups, schema, self.block_rows):
                waiting.append(table)
                stop += table.num_rows
                if stop - start >= self.block_rows or stop == self.stop:
                    yield Block(np.arange(start, stop), pa.concat_tables(waiting))
                    start, waiting = stop, []


def between(rows: Ints, start: int, stop: int) -> Ints:
    """Those of the ascending rows that lie in a range."""
    return rows[rows.searchsorted(start) : rows.searchsorted(stop)]


def codec_of(metadata: Any) -> str:
    """The compression with which to write a Parquet file like this one."""
    codec = metadata.row_group(0).column(0).compression.lower()
    return {"uncompressed": "none"}.get(
        codec, codec if codec in ("gzip", "brotli", "zstd", "lz4") else "snappy"
    )


def stamp_of(file: Path) -> tuple[int, int]:
    return (status := file.stat()).st_size, status.st_mtime_ns


@contextmanager
def reading(file: os.PathLike[str]) -> Iterator[None]:
    """Name the file in whatever goes wrong with it."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"{file} cannot be opened: {os.strerror(error.errno or 0)}.") from error
    except (pa.ArrowException, OSError, ValueError, LookupError) as error:
        raise InputError(
            f"{file} is damaged, is not a Parquet file, or does not fit the others ({str(error).strip()})."
        ) from error


def _read(part: Part, groups: Sequence[int], schema: Any, n_rows: int) -> Iterator[Any]:
    with reading(part.path):
        if stamp_of(part.path) != part.stamp:
            raise InputError(f"{part.path} has changed since the run began. Run it again.")
        with parquet.ParquetFile(part.path, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file:
            stored = [name for name in file.schema_arrow.names if name in schema.names]
            for batch in file.iter_batches(n_rows, groups, stored, use_threads=False):
                batch.validate(full=True)
                yield pa.table([_column(batch, field, part) for field in schema], schema=schema)


def _column(batch: Any, field: Any, part: Part) -> Any:
    if field.name in batch.schema.names:
        column = batch.column(field.name)
        if column.type == field.type:
            return column
        return (
            pa.nulls(len(column), field.type) if column.null_count == len(column) else column.cast(field.type)
        )
    if (value := part.partitions.get(field.name)) is None:
        return pa.nulls(batch.num_rows, field.type)
    if pa.types.is_integer(field.type):
        value = value.removesuffix(".0")
    return pa.repeat(pa.scalar(value).cast(field.type), batch.num_rows)
