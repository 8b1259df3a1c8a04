"""Tables of one schema, one below the other."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tabsift.table.rows import RowInfo
from tabsift.table.table import Table


def joined(*tables: Table) -> Table:
    """The rows of all these tables, with their positions and weights. No unit spans two of them."""
    first, cells = tables[0], np.concatenate([table.cells for table in tables])
    columns = list(first.schema.columns)
    for index in np.flatnonzero(first.schema.is_text).tolist():  # Each table numbers its own texts.
        codes, texts = pd.factorize(np.concatenate([table.texts(index) for table in tables]))
        cells[:, index] = np.where(np.isnan(cells[:, index]), np.nan, codes)
        columns[index] = replace(columns[index], categories=tuple(texts))
    infos = [table.rows for table in tables]
    arrays: dict[str, Any] = {name: _values(infos, name) for name in ("positions", "weights", "times")}
    arrays |= {name: _ids(infos, name) for name in ("groups", "copies", "units")}
    y = np.concatenate([table.y for table in tables])
    return Table(replace(first.schema, columns=tuple(columns)), cells, y, replace(first.rows, **arrays))


def _values(infos: list[RowInfo], name: str) -> Any:
    arrays = [getattr(info, name) for info in infos]
    return None if any(array is None for array in arrays) else np.concatenate(arrays)


def _ids(infos: list[RowInfo], name: str) -> Any:
    if getattr(infos[0], name) is None:
        return None
    parts, start = [], 0
    for info in infos:
        own = getattr(info, name)
        parts.append(start + pd.factorize(info.positions if own is None else own)[0])
        start += len(info.positions)
    return np.concatenate(parts)
