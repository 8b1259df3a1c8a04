"""Turn a stream of rows into columns, a batch at a time, so that few Python strings live at once."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

import pyarrow as pa

from tabsift.io import limits

_BATCH_CELLS = 400_000


def columns_of(rows: Iterable[Sequence[str | None]], width: int = 0) -> list[Any]:
    """At least `width` Arrow arrays of text. Cells beyond the end of a short row are null."""
    batches: list[list[Any]] = []
    batch: list[Sequence[str | None]] = []
    for count, row in enumerate(rows, 1):
        batch.append(row)
        if len(row) > width or len(batch) * width >= _BATCH_CELLS:
            width = max(width, len(row))
            limits.check_shape(count, width)
            batches.append(_transposed(batch))
            batch = []
    batches.append(_transposed(batch))
    return [
        pa.concat_arrays([part[j] if j < len(part) else pa.nulls(len(part[0]), pa.string()) for part in batches])
        for j in range(width)
    ]


def _transposed(batch: list[Sequence[str | None]]) -> list[Any]:
    columns = [pa.array(column, pa.string()) for column in zip_longest(*batch)]
    return columns or [pa.nulls(len(batch), pa.string())]
