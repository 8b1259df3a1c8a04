"""Which column holds the labels."""

import shlex
from collections.abc import Sequence

import pandas as pd
from pandas.api import types

from tabsift.io.grid import Cells
from tabsift.runtime.errors import InputError, listing
from tabsift.table.values.spellings import folded

_TARGET_NAMES = ("class", "label", "target")
#: Whole numbers with more values than this are counts or measurements.
_MOST_NUMBERED_CLASSES = 30


def choose_target(
    columns: list[Cells], declared: str | None, partitions: Sequence[str] = (), task: str | None = None
) -> tuple[str, str]:
    """The target of a table whose user named none, and the reason for it."""
    names = [cells.name for cells in columns]
    if declared in names:
        return str(declared), "the file declares it as its output"
    named = [name for name in names if folded(name) in _TARGET_NAMES]
    if len(named) == 1:
        return named[0], "it is the only column named class, label or target"
    last, values = names[-1], columns[-1].values
    if last in partitions:
        raise InputError(
            f"Name the column of labels with --target: the last column, {last!r}, comes from folder names."
        )
    holds_numbers = types.is_numeric_dtype(values) and values.nunique() > 1
    if task == "numbers" and holds_numbers:
        return last, "it is the last column and holds numbers"
    if columns[-1].fault or _looks_like_classes(values):
        return last, "it is the last column and looks like classes"
    candidates = [repr(cells.name) for cells in columns if _looks_like_classes(cells.values)]
    holds = {0: "is empty", 1: "has only one class"}.get(
        values.nunique(), "holds measurements or names, not classes"
    )
    advice = f"Candidates: {listing(candidates, most=24)}." if candidates else "No column looks like classes."
    advice += f" To predict its numbers, give --target {shlex.quote(last)}." * holds_numbers
    raise InputError(f"Name the column of labels with --target: the last column, {last!r}, {holds}. {advice}")


def _looks_like_classes(series: pd.Series) -> bool:
    n_values, n_known = series.nunique(), series.count()
    if n_values < 2 or n_values > max(n_known / 2, min(n_known - 1, 5), 2):
        return False
    if types.is_bool_dtype(series) or isinstance(series.dtype, pd.CategoricalDtype):
        return True
    whole = types.is_numeric_dtype(series) and bool((series.dropna() % 1 == 0).all())
    return whole and n_values <= _MOST_NUMBERED_CLASSES
