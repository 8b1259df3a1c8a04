"""Work out what a grid's text means."""

from collections.abc import Mapping

import pandas as pd

from tabsift.io.grid import Grid
from tabsift.io.options import ReadOptions
from tabsift.table.schema import Kind


def interpret(grid: Grid, options: ReadOptions, kinds: Mapping[str, Kind]) -> pd.DataFrame:
    found = {}
    for column in grid.columns:
        text = column.text.to_pandas().str.strip()
        text = text.mask(text.isin(["", "?"]))
        numbers = pd.to_numeric(text, errors="coerce")
        if (kinds.get(column.name) or column.kind) is not Kind.CATEGORY and numbers.count() == text.count():
            found[column.name] = numbers
        else:
            found[column.name] = pd.Series(pd.Categorical(text, list(dict.fromkeys([*column.declared, *text.dropna().unique()]))))
    return pd.DataFrame(found)
