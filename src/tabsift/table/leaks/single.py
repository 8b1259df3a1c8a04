"""One column that gives the target away: by its values, its gaps or its spelling."""

from itertools import pairwise

import numpy as np

from tabsift.runtime.arrays import Floats
from tabsift.runtime.errors import counted
from tabsift.table.cells import category_text
from tabsift.table.leaks.confusion import LEAST_CHANGES, Outcomes, confusion, confusion_among_entities
from tabsift.table.leaks.formulas import formula_leaks
from tabsift.table.leaks.leak import Leak
from tabsift.table.schema import Column
from tabsift.table.table import Table

#: The confusion that a leak may leave: any column, and one with no more values than there are classes.
_MOST_CONFUSION, _MOST_CONFUSION_OF_A_RECODING = 0.01, 0.1
#: A column this confused in the screening rows, or then in so many rows, is cleared without reading more.
_PLAINLY_HONEST, _FIRST_ROWS = 0.6, 1_000
#: How much more often a cell must be missing in one class than in the rest, or the reverse.
_LEAST_CONTRAST = 0.8
#: Gaps that follow several classes must split the rows at least one to four.
_LEAST_GAP_VARIANCE = 0.2 * 0.8
#: How often a column that holds the classes' own names must agree with the label.
_LEAST_AGREEMENT = 0.8
_COMMON_WORDS = frozenset({"yes", "no", "true", "false", "low", "medium", "high", "good", "bad"})
_MOST_BANDS = 20


def screened(screen: Table) -> list[int]:
    """The columns that deserve a closer look. The rest are cleared all at once, on the rows of `screen`."""
    outcomes, cells = Outcomes.of(screen), np.ascontiguousarray(screen.cells.T)
    order = np.argsort(cells)
    needed = 0 if screen.is_numeric else len(np.unique(screen.y)) - 1
    doubtful = (
        outcomes.differences(order).sum(axis=1) - needed <= _PLAINLY_HONEST * outcomes.chance * screen.n_rows
    )
    if screen.is_numeric:
        doubtful |= np.count_nonzero(np.diff(np.take_along_axis(cells, order, 1)), axis=1) < _MOST_BANDS
    # Gaps and spellings have tests of their own.
    return np.flatnonzero(doubtful | np.isnan(cells).any(axis=1) | screen.schema.is_category).tolist()


def single_leak(table: Table, sample: Table, index: int) -> Leak | None:
    """The leak in this column, if `sample` shows one. Its exceptions are rows of the whole `table`."""
    column, cells = table.schema.columns[index], sample.cells[:, index].copy()

    def leak(evidence: str) -> Leak:
        description = f"Column {column.name!r} gives the label away: {evidence}."
        return Leak(index, column.name, (column.name,), description)

    if evidence := _gaps(cells, sample):
        return leak(evidence)
    if _determines(column, cells, sample, index):
        if table.is_numeric and (formula := formula_leaks(table, sample, np.array([index]))):
            return formula[0]
        return _cut(table, index) or leak("rows that are alike in it have the same target, almost always")
    if evidence := _bands(cells, sample) if table.is_numeric else _spelling(column, cells, sample):
        return leak(evidence)
    return None


def _determines(column: Column, cells: Floats, sample: Table, index: int) -> bool:
    """A gap may be part of the leak, as in a date of leaving, or just a gap, so both readings are tried."""
    known, targets = ~np.isnan(cells), sample.take(columns=[])
    readings = [np.arange(len(cells))]
    if len(cells) / 2 <= known.sum() < len(cells):
        readings.append(np.flatnonzero(known))
    for rows in readings:
        first = rows[:_FIRST_ROWS]
        if confusion(cells[first], Outcomes.of(targets.take(first)), column.is_category) > _PLAINLY_HONEST:
            continue
        recoding = len(np.unique(cells[known])) <= sample.n_classes
        most = _MOST_CONFUSION_OF_A_RECODING if recoding else _MOST_CONFUSION
        if confusion(cells[rows], Outcomes.of(targets.take(rows)), column.is_category) <= most:
            return (
                confusion_among_entities(cells[rows], sample.take(rows), [index], column.is_category) <= most
            )
    return False


def _cut(table: Table, index: int) -> Leak | None:
    """The leak, if the classes are ranges of the column, cut where its values run on without a break.

    A column computed from the label leaves a valley between the classes, or puts a class on a single value.
    """
    column, cells = table.schema.columns[index], table.cells[:, index]
    if table.is_numeric or column.is_category:
        return None
    rows = np.flatnonzero(~np.isnan(cells))
    cells, labels = cells[rows], table.y[rows]
    classes = sorted(np.unique(labels), key=lambda label: np.median(cells[labels == label]))
    sides = [cells[labels == label] for label in classes]
    if len(sides) < 2 or any(np.ptp(np.quantile(side, [0.02, 0.98])) == 0 for side in sides):
        return None
    cuts = [_best_cut(low, high) for low, high in pairwise(sides)]
    if cuts != sorted(cuts) or any(_is_valley(cells, cut) for cut in cuts):
        return None
    exceptions = rows[np.array(classes)[np.searchsorted(cuts, cells, side="right")] != labels]
    if len(exceptions) > _MOST_CONFUSION * len(rows):
        return None
    top = table.schema.classes.tolist()[classes[-1]]
    broken = f"in all but {counted(len(exceptions), 'row')}" if len(exceptions) else "in every row"
    description = (
        f"Column {column.name!r} gives the label away: the label is {top!r} from "
        f"{column.show(cuts[-1])} up, {broken}. The label seems to be computed from it."
    )
    return Leak(index, column.name, (column.name,), description, True, exceptions)


def _best_cut(low: Floats, high: Floats) -> float:
    """The least value of the upper class, as the fewest rows contradict."""
    candidates = np.unique(high)
    wrong = np.searchsorted(np.sort(high), candidates) - np.searchsorted(np.sort(low), candidates)
    return float(candidates[wrong.argmin()])


def _is_valley(cells: Floats, cut: float) -> bool:
    """Whether the distinct values around the cut lie much further apart than those on either side."""
    values = np.unique(cells)
    place = int(np.searchsorted(values, cut))
    reach = min(place, len(values) - place, 80) // 4
    if not reach:
        return min(place, len(values) - place) < 2 or np.diff(values[place - 2 : place + 2]).argmax() == 1
    below, across, above = np.diff(values[place + reach * np.array([-3, -1, 1, 3]) - 1])
    return bool(across > 2 * max(below, above))


def _gaps(cells: Floats, sample: Table) -> str:
    """Evidence that a cell's absence marks one class, or the numbers on one side of a threshold."""
    missing = np.isnan(cells)
    if min(missing.sum(), (~missing).sum()) < LEAST_CHANGES:
        return ""
    if sample.is_numeric:
        high = sample.y[missing].mean() > sample.y[~missing].mean()
        low_side, high_side = (~missing, missing) if high else (missing, ~missing)
        cut = _best_cut(sample.y[low_side], sample.y[high_side])
        sides, names = (sample.y >= cut).astype(np.intp), [f"is below {cut:.6g}", f"is {cut:.6g} or more"]
    else:
        sides, names = sample.y, [f"is {label!r}" for label in sample.schema.classes.tolist()]
    sizes, gaps = np.bincount(sides), np.bincount(sides, missing)
    others = len(sides) - sizes
    inside, outside = gaps / np.maximum(sizes, 1), (missing.sum() - gaps) / np.maximum(others, 1)
    contrast = np.where(np.minimum(sizes, others) >= LEAST_CHANGES, np.abs(inside - outside), 0)
    if len(sizes) > 2:  # One class of many must be sizeable, and account for the rows that its gaps mark.
        marked = np.where(inside > outside, gaps / missing.sum(), (sizes - gaps) / (~missing).sum())
        contrast[(marked < 0.5) | (sizes < len(sides) / (2 * len(sizes)))] = 0
    if contrast[side := contrast.argmax()] < _LEAST_CONTRAST:
        unexplained = sizes @ (inside * (1 - inside)) / (len(sides) * missing.var())
        by_class = unexplained <= 1 - _LEAST_CONTRAST**2 and missing.var() >= _LEAST_GAP_VARIANCE
        by_class &= len(sizes) > 2 and np.median(sizes) >= LEAST_CHANGES
        return "it is missing in nearly all rows of some classes, and few of the rest" if by_class else ""
    return (
        f"it is missing in {inside[side]:.0%} of the rows whose target {names[side]}, "
        f"and in {outside[side]:.0%} of the others"
    )


def _bands(cells: Floats, sample: Table) -> str:
    """Evidence that a few values stand for ranges of a numeric target, as price bands do."""
    values, bands = np.unique(cells, return_inverse=True)
    if len(values) > _MOST_BANDS:
        return ""
    banded = confusion(sample.y, Outcomes(bands), False, 3 * LEAST_CHANGES) <= _MOST_CONFUSION
    return "each of its values stands for a range of the target" if banded else ""


def _spelling(column: Column, cells: Floats, sample: Table) -> str:
    """Evidence that the column mostly spells out the label, as an earlier version of it would."""
    if not column.is_category:
        return ""
    names = [category_text(label).casefold() for label in sample.schema.classes]
    if all(name in _COMMON_WORDS or len(name) < 3 or name.isdigit() for name in names):
        return ""
    code_of = {name: code for code, name in enumerate(names)}
    spelled = np.array([code_of.get(category_text(value).casefold(), -1) for value in column.categories])
    known = cells >= 0
    if len(set(spelled) - {-1}) < 2 or not known.any():
        return ""
    agreement = np.mean(spelled[cells[known].astype(np.intp)] == sample.y[known])
    return f"it spells out the label in {agreement:.0%} of its cells" if agreement >= _LEAST_AGREEMENT else ""
