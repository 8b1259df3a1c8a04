"""The column to predict: classes or numbers."""

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Floats, Ints, Values
from tabsift.runtime.errors import InputError, counted, listing, suggestion
from tabsift.table.cells import category_text, declared_values, encode_cells
from tabsift.table.schema import Column, Kind, Target, Task
from tabsift.table.task import MAX_CLASSES, infer_task


def learn_target(
    series: pd.Series, task: Task | str | None = None, features: pd.DataFrame | None = None
) -> tuple[Target, Values]:
    """The target, and each row's label code or number. Without a `task`, it is inferred."""
    name = str(series.name) if series.name not in (None, "") else ""
    if (infer_task(series, features) if task is None else as_task(task)) is Task.NUMBERS:
        return Target(name or "target", Task.NUMBERS), encode_numbers(series)
    labels, classes = encode_labels(series)
    return Target(name or "class", Task.CLASSES, classes, declared_values(series)), labels


def as_task(name: Task | str) -> Task:
    if name not in list(Task):
        raise InputError(f"The task cannot be {name!r}. {suggestion(str(name), map(str, Task))}")
    return Task(name)


def encode_numbers(series: pd.Series) -> Floats:
    """A numeric target, or an error saying why it is none."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        series = series.astype(object)
    numbers = encode_cells(Column(str(series.name or "y"), Kind.NUMBER, 0), series)
    _require_labels(series, np.flatnonzero(np.isnan(numbers)))
    return numbers


def _named(target: pd.Series) -> str:
    return "" if target.name in (None, "") else f" {str(target.name)!r}"


def _require_labels(target: pd.Series, unlabelled: Ints) -> None:
    if len(unlabelled):
        raise InputError(
            f"The target{_named(target) or ' y'} has no label (NaN) in {counted(len(unlabelled), 'row')}: "
            f"{listing(unlabelled.tolist())} (counted from 0). Label those rows or leave them out."
        )


def encode_labels(target: pd.Series) -> tuple[Ints, Values]:
    """Label codes and classes, or an error saying why these are not class labels."""
    named = _named(target)
    codes, values = pd.factorize(target.infer_objects())
    blank = [
        code for code, value in enumerate(values.tolist()) if isinstance(value, str) and not value.strip()
    ]
    _require_labels(target, np.flatnonzero(np.isin(codes, [-1, *blank])))
    if values.dtype == object:  # A spreadsheet's column may hold both 1 and "1".
        merged = pd.factorize(values.map(category_text))[0]
        codes, values = merged[codes], values[np.unique(merged, return_index=True)[1]]
    classes = np.asarray(values.tolist() if isinstance(values.dtype, pd.CategoricalDtype) else values)
    if classes.dtype.kind == "U":
        classes = np.asarray(values, dtype=object)
    declared = isinstance(target.dtype, pd.CategoricalDtype)
    if classes.dtype.kind == "f" and not np.isfinite(classes).all():
        raise InputError(f"The target{named or ' y'} contains infinity, which is not a class.")
    fractional = classes.dtype.kind in "fc" and not declared and bool((classes.real % 1 != 0).any())
    if fractional or (len(classes) > 30 and len(classes) > len(target) / 2):
        raise InputError(
            f"Unknown label type: the target{named} has {len(classes):,} distinct values in "
            f"{len(target):,} rows, so it holds continuous measurements or names, not classes. "
            "Choose another column, or group it into classes first. "
            "If its numbers do name classes, make it categorical (--categorical on the command line)."
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"The target{named} has {len(classes):,} distinct values, and the limit is "
            f"{MAX_CLASSES:,} classes. If it holds measurements, group them into classes first."
        )
    if len(classes) == 1:
        raise InputError(
            f"The target{named} has only one class, {classes.tolist()[0]!r}. At least two are needed."
        )
    return codes.astype(np.intp), classes
