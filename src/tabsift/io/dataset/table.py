"""A dataset as one table, whose rows are numbered through its files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from tabsift.io import limits
from tabsift.io.dataset.files import Listing, is_collection, is_parquet, list_files
from tabsift.io.dataset.pieces import Block, Part, Piece, between, codec_of, reading, stamp_of
from tabsift.io.dataset.schemas import common_schema
from tabsift.io.options import ReadOptions
from tabsift.io.output import PathLike
from tabsift.runtime.arrays import Ints
from tabsift.runtime.errors import InputError, listing

#: Tables of up to so many cells are read whole, and a larger one is sampled down to the second number.
WHOLE_CELLS, SAMPLE_CELLS = 25_000_000, 10_000_000
_BLOCK_CELLS = 2_000_000
#: A table of long texts has fewer cells than its size suggests, so this many bytes count as one too.
_BYTES_PER_CELL = 40
_FEWEST_PIECES = 8


@dataclass(frozen=True, eq=False)
class Dataset:
    """Parquet files, of which only the footers have been read.

    Attributes
    ----------
    width
        The cells in a row, with a long text counted as several.
    partition_names
        The columns that only the folders' names hold.
    others
        The files in the folder that are not Parquet.
    """

    name: str
    schema: Any
    pieces: list[Piece]
    width: int
    codec: str
    partition_names: list[str]
    others: list[Path]

    @classmethod
    def open(cls, path: PathLike) -> "Dataset":
        """From a folder, a pattern or a single file."""
        with reading(Path(path)):
            files = list_files(path) if is_collection(path) else Listing({Path(path).expanduser(): {}}, [])
        schemas, groups, n_bytes, codecs = {}, [], 0, []
        for file, partitions in files.partitions.items():
            with reading(file), parquet.ParquetFile(file) as opened:
                part, about = Part(file.absolute(), partitions, stamp_of(file)), opened.metadata
                schemas[file] = opened.schema_arrow
                if repeated := [repr(name) for name, n in Counter(schemas[file].names).items() if n > 1]:
                    raise InputError(f"Column names must differ, but these repeat: {listing(repeated)}.")
                for number in range(about.num_row_groups):
                    if (group := about.row_group(number)).num_rows:
                        groups.append((part, number, group.num_rows))
                        n_bytes += group.total_byte_size
                codecs += [codec_of(about)] if about.num_rows else []
        if not groups:
            raise InputError("It has a header but no rows of data.")
        # Spark writes an empty file for an empty task, and its types may be no more than guesses.
        filled = {part.path for part, _, _ in groups}
        schemas = {file: schema for file, schema in schemas.items() if file.absolute() in filled}
        schema = common_schema(schemas, [files.partitions[file] for file in schemas])
        limits.check_shape(0, len(schema))
        n_rows = sum(size for _, _, size in groups)
        width = max(len(schema), n_bytes // (n_rows * _BYTES_PER_CELL))
        pieces = list(_pieces(groups, schema, max(1, min(_BLOCK_CELLS // width, n_rows // _FEWEST_PIECES))))
        stored = {name for own in schemas.values() for name in own.names}
        partition_names = [name for name in schema.names if name not in stored]
        return cls(str(path), schema, pieces, width, codecs[0], partition_names, files.others)

    @property
    def n_rows(self) -> int:
        return self.pieces[-1].stop

    def sample_size(self, options: ReadOptions) -> int:
        """How many rows to hold in memory."""
        fits = self.n_rows * self.width <= WHOLE_CELLS
        return options.sample or (self.n_rows if fits else SAMPLE_CELLS // self.width)

    def blocks(self, names: Sequence[str] | None = None) -> Iterator[Block]:
        for piece in self.pieces:
            yield from piece.blocks(names)

    def picks(self, rows: Ints, names: Sequence[str] | None = None) -> Iterator[Block]:
        """These ascending rows, block by block. A piece with none of them is not read."""
        for piece in self.pieces:
            if len(between(rows, piece.start, piece.stop)):
                for block in piece.blocks(names):
                    start, n_rows = block.positions[0], len(block.positions)
                    wanted = between(rows, start, start + n_rows)
                    yield block if len(wanted) == n_rows else block.take(wanted - start)

    def take(self, rows: Ints) -> Block:
        """These ascending rows."""
        return Block.joined([Block(rows[:0], self.schema.empty_table()), *self.picks(rows)])

    def as_one_file(self) -> bytes:
        """The bytes of a single Parquet file with all the rows."""
        limits.check_shape(self.n_rows, len(self.schema))
        tables, size, stream = [], 0, pa.BufferOutputStream()
        for block in self.blocks():
            limits.check_size(size := size + block.table.nbytes)
            tables.append(block.table)
        parquet.write_table(pa.concat_tables(tables).combine_chunks(), stream, compression=self.codec)
        return stream.getvalue().to_pybytes()


def open_large(path: PathLike, options: ReadOptions) -> Dataset | None:
    """The dataset at `path`, if it is Parquet and has more rows than are to be held in memory."""
    file = Path(path).expanduser()
    try:
        with reading(file):
            if not is_collection(path) and not (file.is_file() and is_parquet(file)):
                return None
        dataset = Dataset.open(path)
    except InputError:  # The ordinary reader meets the same fault, and explains it.
        return None
    is_large = dataset.n_rows > dataset.sample_size(options)
    return dataset if is_large and options.input_format in (None, "parquet") else None


def _pieces(groups: list[tuple[Part, int, int]], schema: Any, block_rows: int) -> Iterator[Piece]:
    """Join row groups until they fill a block. The cuts depend on the files alone."""
    start, stop, waiting = 0, 0, []
    for at, (part, number, n_rows) in enumerate(groups):
        waiting.append((part, number))
        stop += n_rows
        if stop - start >= block_rows or at == len(groups) - 1:
            by_file = [(part, [n for _, n in run]) for part, run in groupby(waiting, lambda pair: pair[0])]
            yield Piece(start, stop, by_file, schema, block_rows)
            start, waiting = stop, []
