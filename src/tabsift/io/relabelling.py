"""A column of labels with some replaced, spelled as the file spells the others."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tabsift.io.grid import Cells, Grid, as_percent, match_name
from tabsift.runtime.errors import InputError
from tabsift.table.cells import category_text
from tabsift.table.schema import Notation
from tabsift.table.values.durations import show_seconds

#: A number without its sign, given its decimal mark.
_STYLE = (
    r"(?P<before>[^\d.,]*|kr\. ?)\d+(?:(?!{0})(?P<thousands>[.,'’\s])\d{{2,3}})*"
    r"(?:{0}(?P<places>\d+))?(?P<after>(?![eE]\d)[^\d.,].*|)"
)


def relabelled(grid: Grid, relabel: Mapping[int, Any]) -> tuple[Cells, dict[int, int | None]]:
    """The grid's output column, and for each row that changed, a row that had its new label already."""
    column = grid.column(str(grid.output))
    if not relabel:
        return column, {}
    row_of = {} if grid.output_is_numeric else _examples(column)
    new: list[str] = []
    sources = np.arange(grid.n_rows)
    for position, label in relabel.items():
        spelled = category_text(label)
        if spelled not in row_of:
            if not grid.output_is_numeric and (known := match_name(spelled, list(row_of))):
                row_of[spelled] = row_of[known]
            else:
                row_of[spelled] = grid.n_rows + len(new)
                new.append(spelled)
        sources[position] = row_of[spelled]
    examples = {int(row): int(sources[row]) if sources[row] < grid.n_rows else None for row in relabel}
    return (_extended(column, new, grid) if new else column).take(sources), examples


def _examples(column: Cells) -> dict[str, int]:
    """A row of each class, by the class's text and by that cell's."""
    text = column.text
    row_of = {category_text(label): row for row, label in column.values.dropna().drop_duplicates().items()}
    # Of a class's spellings, prefer the one by which it is known.
    row_of |= {label: row for label in row_of if (row := text.index(label).as_py()) >= 0}
    return {text[row].as_py(): row for row in row_of.values()} | row_of


def _extended(column: Cells, new: list[str], grid: Grid) -> Cells:
    """The column with a further row for each new label."""
    numbers = pd.to_numeric(pd.Series(new), errors="coerce")
    if column.values.dtype.kind in "iuf" and numbers.notna().all():
        meaning = pd.concat([column.values, numbers]).to_numpy()
        if not column.is_numeric:
            new = [_spelled_number(text, column, grid) for text in new]
    elif grid.output_is_numeric:
        raise InputError(
            f"Column {column.name!r} holds numbers, so it cannot take {new[numbers.isna().argmax()]!r}."
        )
    else:
        labels = column.values.astype("category").cat.rename_categories(category_text).cat
        labels = labels.add_categories([label for label in new if label not in labels.categories])
        meaning = pd.concat([labels, pd.Series(new, dtype=labels.dtype)]).array
    try:
        stored = pa.concat_arrays([column.stored, pa.array(new).cast(column.stored.type)])
    except pa.ArrowException:  # A new label does not fit the stored type.
        are_numbers = column.is_numeric and isinstance(meaning, np.ndarray)
        stored = (
            pa.array(meaning, from_pandas=True)
            if are_numbers
            else pa.concat_arrays([column.text, pa.array(new)])
        )
    return replace(column, stored=stored, meaning=meaning)


def _spelled_number(number: str, column: Cells, grid: Grid) -> str:
    if grid.origin.format == "xlsx" and not column.is_text and column.written.notation is Notation.PLAIN:
        return number
    if column.written.notation is not Notation.PLAIN:
        return show_seconds(float(number), is_clock=True) + ":00" * bool(
            float(number) % 60 == 0 and _has_seconds(column)
        )
    text = as_percent(number) if column.written.unit == "%" else number
    return _styled(text, column, grid.decimal or ".")


def _styled(number: str, column: Cells, decimal: str) -> str:
    """The number with the unit, thousands marks and decimal places of the column's largest."""
    example = column.text[int(column.values.abs().argmax())].as_py().strip()
    parts = re.fullmatch(_STYLE.format(re.escape(decimal)), re.sub(r"[-+−()]", "", example))
    if parts is None or not (parts["before"] or parts["after"] or parts["thousands"]):
        return number.replace(".", decimal)
    whole, _, places = f"{abs(Decimal(number.rstrip('%'))):,f}".partition(".")
    places = places.ljust(len(parts["places"] or ""), "0")
    digits = whole.replace(",", parts["thousands"] or "") + (places and decimal + places)
    return "-" * number.startswith("-") + parts["before"] + digits + parts["after"]


def _has_seconds(column: Cells) -> bool:
    return column.text[int(column.values.notna().argmax())].as_py().count(":") > 1
