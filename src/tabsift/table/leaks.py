"""Columns that give the label away."""

from typing import NamedTuple

import numpy as np

from tabsift.runtime.arrays import Floats, Ints
from tabsift.table.cells import category_text
from tabsift.table.schema import Column
from tabsift.table.table import Table

#: The confusion that a leak may leave: any column, and one with no more values than there are classes.
_MOST_CONFUSION = 0.01
_MOST_CONFUSION_OF_A_RECODING = 0.1
#: How often a column that holds the classes' own names must agree with the label.
_LEAST_AGREEMENT = 0.8
_COMMON_WORDS = frozenset({"yes", "no", "true", "false", "low", "medium", "high", "good", "bad"})
#: With fewer label changes to explain, an honest column may explain them all by luck.
_LEAST_CHANGES = 10
_MOST_CELLS = 10_000_000
#: Every fit looks for leaks, so a column this confused in so many rows is cleared without reading more.
_GLANCE, _PLAINLY_HONEST = 1_000, 0.5


class Leak(NamedTuple):
    """A feature's position and name."""

    column: int
    name: str


def find_leaks(table: Table) -> list[Leak]:
    """The features that determine the label almost alone. Where most do, the table is merely easy."""
    if table.is_numeric:
        return []
    rng = np.random.default_rng(0)
    size = int(np.clip(_MOST_CELLS // table.n_columns, 2_000, 20_000))
    sample = table.take(rng.choice(table.n_rows, min(size, table.n_rows), replace=False))
    names = [category_text(label).casefold() for label in table.schema.classes]
    leaks = [
        Leak(index, column.name)
        for index, (column, cells) in enumerate(zip(table.schema.columns, sample.cells.T, strict=True))
        if _determines(column, cells, sample.labels, table.n_classes)
        or _repeats(column, cells, sample.labels, names)
    ]
    return leaks if len(leaks) <= table.n_columns / 2 else []


def _determines(column: Column, cells: Floats, labels: Ints, n_classes: int) -> bool:
    if len(cells) > _GLANCE:
        glanced = _confusions(column, cells[:_GLANCE], labels[:_GLANCE])
        if all(confusion > _PLAINLY_HONEST for confusion in glanced):
            return False
    recoding = len(np.unique(cells[~np.isnan(cells)])) <= n_classes
    most = _MOST_CONFUSION_OF_A_RECODING if recoding else _MOST_CONFUSION
    return any(confusion <= most for confusion in _confusions(column, cells, labels))


def _confusions(column: Column, cells: Floats, labels: Ints) -> list[float]:
    """A gap may be part of the leak, as in a date of leaving, or just a gap, so both readings are tried."""
    known = ~np.isnan(cells)
    readings = [(np.where(known, cells, np.inf), labels)]
    if len(cells) / 2 <= known.sum() < len(cells):
        readings.append((cells[known], labels[known]))
    return [_confusion(*reading, column.is_category) for reading in readings]


def _confusion(cells: Floats, labels: Ints, is_category: bool) -> float:
    """How often the label changes between rows that this column sorts side by side, as a share of chance.

    It is NaN where there are too few rows to tell.
    """
    order = np.argsort(cells, kind="stable")
    tied, changes = cells[order[1:]] == cells[order[:-1]], np.diff(labels[order]) != 0
    shares = np.bincount(labels) / len(labels)
    if is_category:
        n_pairs, n_changes = tied.sum(), (changes & tied).sum()
    else:  # A number needs one change between each class and the next.
        n_pairs = len(changes)
        n_changes = changes.sum() - min((changes & ~tied).sum(), np.count_nonzero(shares) - 1)
    by_chance = n_pairs * (1 - shares @ shares)
    measurable = by_chance >= _LEAST_CHANGES and n_pairs >= len(labels) / 2
    return float(n_changes / by_chance) if measurable else np.nan


def _repeats(column: Column, cells: Floats, labels: Ints, names: list[str]) -> bool:
    """Whether the column mostly spells out the label, as an earlier version of it would."""
    if all(name in _COMMON_WORDS or len(name) < 3 or name.isdigit() for name in names):
        return False
    code_of = {name: code for code, name in enumerate(names)}
    spelled = np.array([code_of.get(category_text(value).casefold(), -1) for value in column.categories])
    known = cells >= 0
    if len(set(spelled) - {-1}) < 2 or not known.any():
        return False
    return bool(np.mean(spelled[cells[known].astype(np.intp)] == labels[known]) >= _LEAST_AGREEMENT)
