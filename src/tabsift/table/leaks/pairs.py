"""Two columns that give the target away together, though neither does alone.

Each pair is combined in a few ways, and screened on a few rows. The best of each way are judged on all.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import blocks
from tabsift.table.leaks.confusion import LEAST_CHANGES, Outcomes, confusion, confusion_among_entities
from tabsift.table.leaks.leak import Leak
from tabsift.table.table import Table

_FINALISTS = 3
#: The most confusion that the pair may leave: on the screening rows, with classes, and with numbers.
_PROMISING, _MOST_CONFUSION, _MOST_CONFUSION_OF_NUMBERS = 0.45, 0.1, 0.01
#: Each column alone must leave this much. In an easy table, one column goes most of the way.
_LEAST_ALONE = 0.4
#: Many pairs are tried, so luck takes more rows to rule out.
_LEAST_CHANGES = 4 * LEAST_CHANGES
_MOST_LEVELS, _PAIRS_PER_COLUMN = 12, 8


class _Way(NamedTuple):
    """How two columns, or two stacks of columns, become one. The last axis runs over rows."""

    words: str
    combine: Callable[[Floats, Floats, Floats], Floats]
    of_numbers: bool = True


def _blend(a: Floats, b: Floats, y: Floats) -> Floats:
    """The least-squares mix of the two, which finds a difference between columns in unlike units."""
    a, b = (np.nan_to_num(v - np.nan_to_num(v).mean(axis=-1, keepdims=True)) for v in (a, b))
    aa, ab, bb, ay, by = (np.sum(v, axis=-1, keepdims=True) for v in (a * a, a * b, b * b, a * y, b * y))
    return (bb * ay - ab * by) * a + (aa * by - ab * ay) * b


def _within(a: Floats, b: Floats, y: Floats) -> Floats:
    """Sorts by a, and among equals by b. Both are ranks."""
    return a * (b.max() + 1) + b


def _tidy(values: Floats) -> Floats:
    """Without the last bits, which would order rows whose results are equal."""
    return values.astype(np.float32).astype(float)


_WAYS = (
    _Way("their difference", lambda a, b, y: _tidy(a - b)),
    _Way("whether they are equal", lambda a, b, y: (a == b) * 1.0),
    _Way("their sum", lambda a, b, y: _tidy(a + b)),
    _Way("their ratio", lambda a, b, y: _tidy(a / b)),
    _Way("their product", lambda a, b, y: _tidy(a * b)),
    _Way("a weighted sum of them", _blend),
    _Way("the combination of their values", _within, of_numbers=False),
)


def pair_leaks(sample: Table, screen: Table, columns: Ints, most_pairs: int) -> list[Leak]:
    """The pairs among `columns` that leak. No column is in two of them."""
    if len(columns) < 2 or Outcomes.of(sample).changes_by_chance < _LEAST_CHANGES:
        return []
    screen = screen.take(columns=columns[: most_pairs // _PAIRS_PER_COLUMN])
    ranks = _ranks(screen.cells)
    left, right = _likeliest_pairs(ranks, most_pairs)
    is_number = ~screen.schema.is_category
    has_levels = ~is_number | (np.array([len(np.unique(column)) for column in ranks]) <= _MOST_LEVELS)
    # The column of fewer values comes first, as `_within` needs.
    swap = has_levels[right] & (~has_levels[left] | is_number[left])
    left, right = np.where(swap, right, left), np.where(swap, left, right)

    found: list[Leak] = []
    for way in _WAYS:
        fits = is_number[left] & is_number[right] if way.of_numbers else has_levels[left]
        cells = np.ascontiguousarray(screen.cells.T) if way.of_numbers else ranks
        for pair in columns[_finalists(way, cells, left[fits], right[fits], screen)].tolist():
            if not any(leak.column in pair for leak in found) and _leaks(way, sample, pair):
                a, b = names = tuple(sample.schema.names[index] for index in sorted(pair))
                description = f"Columns {a!r} and {b!r} give the label away together, by {way.words}."
                found += [Leak(j, sample.schema.names[j], names, description) for j in sorted(pair)]
    return found


def _ranks(cells: Floats) -> Floats:
    """Columns by rows, with gaps last."""
    return np.ascontiguousarray(pd.DataFrame(cells).rank(method="dense", na_option="bottom").to_numpy().T)


def _likeliest_pairs(ranks: Floats, most: int) -> tuple[Ints, Ints]:
    """All pairs, or the most correlated: a column that hides the target in another follows that other."""
    left, right = np.triu_indices(len(ranks), 1)
    if len(left) <= most:
        return left, right
    with np.errstate(all="ignore"):
        chosen = np.sort(np.argpartition(-np.abs(np.asarray(np.corrcoef(ranks))[left, right]), most)[:most])
    return left[chosen], right[chosen]


def _combined(way: _Way, a: Floats, b: Floats, table: Table) -> Floats:
    with np.errstate(all="ignore"):
        return way.combine(a, b, table.y - table.y.mean())


def _finalists(way: _Way, cells: Floats, left: Ints, right: Ints, screen: Table) -> Ints:
    outcomes, confusions = Outcomes.of(screen), np.empty(len(left))
    for block in blocks(len(left), 2_000):
        order = np.argsort(_combined(way, cells[left[block]], cells[right[block]], screen))
        confusions[block] = outcomes.differences(order).mean(axis=1)
    best = np.argsort(confusions, kind="stable")[:_FINALISTS]
    return np.column_stack([left, right])[best[confusions[best] <= _PROMISING * outcomes.chance]]


def _leaks(way: _Way, sample: Table, pair: list[int]) -> bool:
    outcomes, cells, is_category = Outcomes.of(sample), sample.cells[:, pair], sample.schema.is_category[pair]
    if any(confusion(cells[:, side], outcomes, is_category[side]) < _LEAST_ALONE for side in (0, 1)):
        return False
    a, b = cells.T if way.of_numbers else _ranks(cells)
    left = confusion_among_entities(
        _combined(way, a, b, sample), sample, pair, is_category[1], _LEAST_CHANGES
    )
    return left <= (_MOST_CONFUSION_OF_NUMBERS if sample.is_numeric else _MOST_CONFUSION)
