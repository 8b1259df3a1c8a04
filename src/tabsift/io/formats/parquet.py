"""Parquet files, whose columns keep their own types."""

from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from tabsift.io import limits
from tabsift.io.grid import Cells, Grid
from tabsift.io.options import ReadOptions
from tabsift.runtime.errors import InputError
from tabsift.table.schema import Kind

# Repeated text is stored once, so its unpacked size shows only as it is read.
_BATCH_ROWS = 512


def read(data: bytes, options: ReadOptions) -> Grid:
    """A dictionary column, which is how pandas and Polars store categories, declares its values."""
    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        limits.check_size(
            sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        )
        batches, size = [], 0
        # Each batch carries a copy of a column's dictionary.
        has_dictionary = any(pa.types.is_dictionary(field.type) for field in file.schema_arrow)
        for batch in file.iter_batches(_BATCH_ROWS * (128 if has_dictionary else 1), use_threads=False):
            limits.check_size(size := size + batch.get_total_buffer_size())
            batches.append(batch)
        table = pa.Table.from_batches(batches, file.schema_arrow)
        table.validate(full=True)
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        columns = [
            _column(name, chunks, name in index)
            for name, chunks in zip(table.column_names, table.columns, strict=True)
        ]
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"It is damaged, or is not a Parquet file ({str(error).strip()}).") from error
    return Grid(columns, arrow_schema=table.schema)


def write(grid: Grid, stream: BinaryIO, format_name: str) -> None:
    """Columns that came from Parquet keep their types. Text gets a type where that loses nothing."""
    source = grid.arrow_schema
    arrays = [column.stored if source is not None else _typed(column) for column in grid.columns]
    known = {field.name: field for field in source or ()}
    fields = [
        known.get(name, pa.field(name, array.type)).with_type(array.type)
        for name, array in zip(grid.names, arrays, strict=True)
    ]
    parquet.write_table(
        pa.table(arrays, schema=pa.schema(fields, source.metadata if source else None)), stream
    )


def _column(name: str, chunks: Any, is_index: bool) -> Cells:
    stored = chunks.combine_chunks()
    if pa.types.is_string_view(stored.type):  # Arrow cannot take rows from these.
        stored = stored.cast(pa.large_string())
    if is_index or name.startswith("__index_level_"):
        return Cells(name, stored, Kind.IDENTIFIER)
    if pa.types.is_dictionary(stored.type):
        return Cells(name, stored, Kind.CATEGORY, tuple(Cells(name, stored.dictionary).text.to_pylist()))
    return Cells(name, stored)


def _typed(column: Cells) -> Any:
    if column.meaning is None:
        return column.stored
    values = column.meaning
    missing = values.isna().to_numpy()
    if column.kind is Kind.CATEGORY:
        return pa.array(values)
    if (
        pd.api.types.is_datetime64_any_dtype(values)
        and not pc.any(pc.match_substring_regex(column.text, r":\d\d.*[+-]\d|\.\d{4,}$")).as_py()
    ):
        moments = pa.array(values)
        return moments.cast(pa.date32()) if (values.dt.normalize() == values)[~missing].all() else moments
    if not missing.all() and (column.plain_numbers | missing).all():
        whole = not pc.any(pc.match_substring_regex(column.text.filter(~missing), "[.,eE]")).as_py()
        return pa.array(values.to_numpy(float, na_value=np.nan), mask=missing).cast(
            pa.int64() if whole else pa.float64()
        )
    return pc.if_else(missing, None, column.text)
