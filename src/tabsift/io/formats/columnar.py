"""Parquet and Feather files, whose columns keep their own types."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather, parquet

from tabsift.io import limits
from tabsift.io.dataset.pieces import codec_of
from tabsift.io.grid import TEXT_TYPES, Cells, Edit, Grid
from tabsift.io.options import ReadOptions
from tabsift.runtime.arrays import Ints
from tabsift.runtime.errors import InputError
from tabsift.table.schema import Kind

# Repeated text is stored once, so its unpacked size shows only as it is read.
_BATCH_ROWS = 512
_GROUP_BYTES = 32_000_000
_UNNAMED_INDEX = "__index_level_"


def read(data: bytes, options: ReadOptions) -> Grid:
    """A dictionary column, which is how pandas and Polars store categories, declares its values."""
    is_feather = options.input_format == "feather"
    try:
        table = feather.read_table(pa.BufferReader(data)) if is_feather else _read_parquet(data)
        limits.check_shape(table.num_rows, table.num_columns)
        table.validate(full=True)
        return grid_of(table)
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError) as error:
        name = "Feather" if is_feather else "Parquet"
        raise InputError(f"It is damaged, or is not a {name} file ({str(error).strip()}).") from error


def grid_of(table: Any, rows: Ints | None = None, n_rows: int = 0) -> Grid:
    """An Arrow table's columns. An index that pandas saved as a range of its own is one more.

    The table may hold just these `rows` of a file that has `n_rows`.
    """
    places, n_rows = (np.arange(table.num_rows), table.num_rows) if rows is None else (rows, n_rows)
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    columns = [
        _column(name, position, chunks.combine_chunks(), name in index)
        for position, (name, chunks) in enumerate(zip(table.column_names, table.columns, strict=True))
    ]
    if len(index) == 1 and isinstance(span := index[0], dict):
        numbers = range(span["start"], span["stop"], span["step"])
        if len(numbers) == n_rows and (span["name"] is not None or numbers != range(len(numbers))):
            name = str(span["name"])
            name = f"{_UNNAMED_INDEX}0__" if span["name"] is None or name in table.column_names else name
            columns.append(Cells(name, pa.array(numbers.start + numbers.step * places), Kind.IDENTIFIER))
    return Grid(columns, places=places, arrow_schema=table.schema)


def write(grid: Grid, stream: BinaryIO, format_name: str) -> None:
    table = typed_table(grid)
    if format_name == "feather":
        feather.write_feather(table, stream)
    else:
        parquet.write_table(table, stream, compression=_compression(grid))


def write_blocks(grids: Iterable[Grid], stream: BinaryIO, format_name: str, codec: str) -> None:
    """Parquet only. Short blocks are joined, since small row groups are slow to read."""
    tables = map(typed_table, grids)
    waiting = [next(tables)]
    with parquet.ParquetWriter(stream, waiting[0].schema, compression=codec) as writer:
        for table in tables:
            if sum(part.nbytes for part in waiting) >= _GROUP_BYTES:
                writer.write_table(pa.concat_tables(waiting).combine_chunks())
                waiting = []
            waiting.append(table)
        writer.write_table(pa.concat_tables(waiting).combine_chunks())


def edit(grid: Grid, change: Edit, stream: BinaryIO) -> None:
    """The same columns, types, index and metadata. With nothing to change, the same bytes."""
    if not change.relabelled and not len(change.dropped):
        stream.write(grid.origin.data)
        return
    labels = change.labels
    check_labels_fit(labels, grid, ", or write another format")
    columns = [
        (labels if column.name == labels.name else column).take(change.kept) for column in grid.columns
    ]
    write(replace(grid, columns=columns), stream, grid.origin.format)


def check_labels_fit(labels: Cells, grid: Grid, otherwise: str = "") -> None:
    if labels.stored.type != (kind := grid.column(labels.name).stored.type):
        raise InputError(
            f"Column {labels.name!r} is stored as {kind}, which cannot hold the new labels. "
            f"Correct them{otherwise}."
        )


def typed_table(grid: Grid) -> Any:
    """Columns that came with types keep them. Text gets a type where that loses nothing."""
    source = grid.arrow_schema
    if source is None:
        return pa.table([_typed(column) for column in grid.columns], grid.names)
    columns, metadata = _with_index(grid)
    known = {field.name: field for field in source}
    fields = [known.get(c.name, pa.field(c.name, c.stored.type)).with_type(c.stored.type) for c in columns]
    schema = _without_absent(pa.schema(fields, metadata), source.names)
    return pa.table([column.stored for column in columns], schema=schema)


def _without_absent(schema: Any, had: list[str]) -> Any:
    """Metadata, as pandas and Spark write it, lists every column. Those left out must not live on in it."""
    about = schema.pandas_metadata or {}
    listed = {column.get("field_name", column["name"]): column for column in about.get("columns", [])}
    if not (absent := {*had, *listed} - set(schema.names)):
        return schema
    quoted = {json.dumps(name, ensure_ascii=escaped).encode() for name in absent for escaped in (True, False)}
    metadata = {
        key: text for key, text in (schema.metadata or {}).items() if not any(name in text for name in quoted)
    }
    if about:
        about["columns"] = [column for name, column in listed.items() if name not in absent]
        about["index_columns"] = [i for i in about["index_columns"] if isinstance(i, dict) or i not in absent]
        if b"PANDAS_ATTRS" not in metadata:
            about.pop("attributes", None)
        metadata[b"pandas"] = json.dumps(about).encode()
    return schema.with_metadata(metadata)


def _read_parquet(data: bytes) -> Any:
    file = parquet.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    limits.check_shape(about.num_rows, about.num_columns)
    limits.check_size(sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
    batches, size = [], 0
    # Each batch carries a copy of a column's dictionary.
    has_dictionary = any(pa.types.is_dictionary(field.type) for field in file.schema_arrow)
    for batch in file.iter_batches(_BATCH_ROWS * (128 if has_dictionary else 1), use_threads=False):
        limits.check_size(size := size + batch.get_total_buffer_size())
        batches.append(batch)
    return pa.Table.from_batches(batches, file.schema_arrow)


def _column(name: str, position: int, stored: Any, is_index: bool) -> Cells:
    is_text = stored.type in (*TEXT_TYPES, pa.string_view())
    cells = Cells(name, stored, position=position, is_text=is_text)
    if is_index or name.startswith(_UNNAMED_INDEX):
        return replace(cells, kind=Kind.IDENTIFIER)
    if pa.types.is_dictionary(stored.type):
        declared = tuple(Cells(name, stored.dictionary).text.to_pylist())
        return replace(cells, kind=Kind.ORDERED if stored.type.ordered else Kind.CATEGORY, declared=declared)
    return replace(cells, kind=Kind.NESTED) if pa.types.is_nested(stored.type) else cells


def _with_index(grid: Grid) -> tuple[list[Cells], Any]:
    """The columns to store, and the file's metadata with pandas' account of the index made true of them."""
    metadata, about = grid.arrow_schema.metadata, grid.arrow_schema.pandas_metadata or {}
    index = about.get("index_columns", [])
    if len(index) != 1 or not isinstance(span := index[0], dict):
        return grid.columns, metadata
    columns = grid.columns
    spelled_out = next((c for c in columns if c.kind is Kind.IDENTIFIER and c.position is None), None)
    if spelled_out is None:
        if (span["name"], span["start"], span["step"]) == (None, 0, 1):
            span["stop"] = grid.n_rows
        else:
            about["index_columns"] = []
    elif np.array_equal(spelled_out.stored, np.arange(span["start"], span["stop"], span["step"])):
        columns = [column for column in columns if column is not spelled_out]
    else:
        about["index_columns"] = [spelled_out.name]
        types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
        about["columns"].append({"name": span["name"], "field_name": spelled_out.name} | types)
    return columns, metadata | {b"pandas": json.dumps(about).encode()}


def _compression(grid: Grid) -> str:
    if grid.origin.format == "parquet":
        return codec_of(parquet.read_metadata(pa.BufferReader(grid.origin.data)))
    return "snappy"


def _typed(column: Cells) -> Any:
    if column.meaning is None:
        return column.stored
    values = column.values
    missing = values.isna().to_numpy()
    if column.kind is Kind.CATEGORY:
        return pa.array(values)
    if (
        pd.api.types.is_datetime64_any_dtype(values)
        and not pc.any(pc.match_substring_regex(column.text, r":\d\d.*[+-]\d|\.\d{4,}$")).as_py()
    ):
        moments = pa.array(values)
        return moments.cast(pa.date32()) if (values.dt.normalize() == values)[~missing].all() else moments
    if not missing.all() and not column.is_text and (column.plain_numbers | missing).all():
        whole = not pc.any(pc.match_substring_regex(column.raw_text.filter(~missing), "[.,eE]")).as_py()
        return pa.array(values.to_numpy(float, na_value=np.nan), mask=missing).cast(
            pa.int64() if whole else pa.float64()
        )
    return pc.if_else(missing, None, column.text)
