"""A schema in a model file."""

import math
from collections.abc import Collection, Iterable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from tabsift.io.options import CHOICES
from tabsift.models.fields import index, measurement, require, scalars, typed
from tabsift.table import Column, Kind, Schema, SetAside, Target, Task
from tabsift.table.cells import category_text
from tabsift.table.learning import MAX_COLUMNS
from tabsift.table.schema import Conventions, Notation
from tabsift.table.task import MAX_CLASSES
from tabsift.table.values.dates import LAYOUTS

#: The kinds of NumPy type that labels keep: booleans, numbers, dates and durations.
_TYPED_LABELS = "biufMm"


def write_schema(schema: Schema, needed: Collection[int]) -> dict[str, Any]:
    """Of a column that is not `needed`, only the name and place."""
    return {
        **_write_target(schema.target),
        "n_given": schema.n_given,
        "columns": [
            _heading(column) | (_values(column) if at in needed else {})
            for at, column in enumerate(schema.columns)
        ],
        "set_aside": [_heading(column) for column in schema.set_aside if column.kind is not Kind.IGNORED],
    } | ({} if schema.conventions == Conventions() else {"reading": asdict(schema.conventions)})


def read_schema(stored: dict[str, Any]) -> Schema:
    n_given = index(stored["n_given"], MAX_COLUMNS + 1)
    columns = tuple(_read_column(entry, n_given) for entry in typed(stored["columns"], list))
    require(0 < len(columns) == len({column.name for column in columns}), "columns are absent or repeated")
    set_aside = tuple(SetAside(*_read_heading(entry, n_given)) for entry in typed(stored["set_aside"], list))
    conventions = _read_conventions(stored["reading"]) if "reading" in stored else Conventions()
    return Schema(columns, _read_target(stored), n_given, set_aside, conventions)


def _write_target(target: Target) -> dict[str, Any]:
    if target.task is Task.NUMBERS:
        return {"target": target.name, "task": target.task.value}
    classes = target.classes
    return {
        "target": target.name,
        "classes": _plain(classes.astype(np.int64) if classes.dtype.kind in "Mm" else classes),
        "class_type": classes.dtype.name if classes.dtype.kind in _TYPED_LABELS else "object",
    }


def _read_target(stored: dict[str, Any]) -> Target:
    name, task = typed(stored["target"], str), Task(stored.get("task", Task.CLASSES))
    if task is Task.NUMBERS:
        return Target(name, task)
    class_type = np.dtype(typed(stored["class_type"], str))
    require(class_type.kind in _TYPED_LABELS + "O", "the labels have an unknown type")
    classes = np.array(scalars(stored["classes"]), dtype=class_type)
    require(0 < len(classes) == len(set(classes)) <= MAX_CLASSES, "classes are absent or repeated")
    return Target(name, task, classes)


def _read_conventions(stored: dict[str, Any]) -> Conventions:
    for name in ("decimal", "date_order"):
        require(stored[name] in (None, *CHOICES[name]), "a reading option is unknown")
    markers = stored["missing"]
    missing = None if markers is None else tuple(typed(marker, str) for marker in typed(markers, list))
    return Conventions(missing, typed(stored["keep_case"], bool), stored["decimal"], stored["date_order"])


def _heading(column: Column | SetAside) -> dict[str, Any]:
    return {"name": column.name, "kind": column.kind.value, "position": column.position}


def _values(column: Column) -> dict[str, Any]:
    optional = {
        "levels": _plain(column.levels),
        "stretch": [list(knot) for knot in column.stretch],
        "unit": column.unit,
        "notation": "" if column.notation is Notation.PLAIN else column.notation.value,
        "spellings": dict(column.spellings),
        "gaps": list(column.gaps),
        "layout": column.layout,
    }
    held = (
        {"categories": _plain(column.categories)}
        if column.is_category
        else {"range": [column.low, column.high]}
    )
    return held | {name: value for name, value in optional.items() if value}


def _read_heading(stored: dict[str, Any], n_given: int) -> tuple[str, Kind, int]:
    return typed(stored["name"], str), Kind(stored["kind"]), index(stored["position"], n_given)


def _read_column(stored: dict[str, Any], n_given: int) -> Column:
    name, kind, position = _read_heading(stored, n_given)
    require(kind.is_feature, "a column is no feature")
    spellings = typed(stored.get("spellings", {}), dict)
    column = Column(
        name,
        kind,
        position,
        levels=scalars(stored.get("levels", [])),
        unit=typed(stored.get("unit", ""), str),
        notation=Notation(stored.get("notation", Notation.PLAIN)),
        spellings=tuple((spelling, typed(meant, str)) for spelling, meant in spellings.items()),
        gaps=tuple(typed(gap, str) for gap in typed(stored.get("gaps", []), list)),
        layout=typed(stored.get("layout", ""), str),
    )
    require(column.layout in ("", *LAYOUTS), "a date's layout is unknown")
    if kind is Kind.CATEGORY:
        return replace(column, categories=scalars(stored.get("categories", [])))
    low, high = (measurement(end, kind) for end in stored.get("range", (0, 0)))
    require(low <= high, "a range is reversed")
    return replace(column, low=low, high=high, stretch=_read_stretch(stored.get("stretch", []), low, high))


def _read_stretch(stored: Any, low: float, high: float) -> tuple[tuple[float, float], ...]:
    if not typed(stored, list):
        return ()
    knots = np.array([(measurement(cell, Kind.NUMBER), measurement(by, Kind.NUMBER)) for cell, by in stored])
    rises = (np.diff(knots, axis=0) >= 0).all() and knots[0, 1] >= 0 and knots[-1, 1] <= 1
    require(rises and low < high, "a stretch is out of order")
    return tuple(map(tuple, knots.tolist()))


def _plain(values: Iterable[Any]) -> list[Any]:
    """Values as JSON holds them. Any other becomes the text by which it matches."""
    items = (value.item() if isinstance(value, np.generic) else value for value in values)
    return [
        item
        if isinstance(item, int) or (isinstance(item, float) and math.isfinite(item))
        else category_text(item)
        for item in items
    ]
