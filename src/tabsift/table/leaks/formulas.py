"""A numeric target that is a weighted sum of columns, or one column in other units."""

import numpy as np

from tabsift.runtime.arrays import Floats, Ints
from tabsift.table.leaks.leak import Leak
from tabsift.table.table import Table

_MOST_ROWS, _ROWS_PER_TERM, _MOST_TERMS = 2_000, 10, 100
#: The share of rows that must obey, which leaves room for wrong targets.
_OBEYING = 0.85
#: How far rounding may move them, as a share of the target's spread.
_ROUNDING = 0.005
_REFITS = 8


def formula_leaks(table: Table, sample: Table, columns: Ints) -> list[Leak]:
    """The leaks among `columns`, if some of them add up to the target."""
    sample = sample.take(slice(_MOST_ROWS))
    columns = columns[~table.schema.is_category[columns]]
    # A sum skips its missing terms.
    cells, y = np.nan_to_num(sample.cells[:, columns]), sample.y
    centres, scales = cells.mean(axis=0), cells.std(axis=0)
    scales[scales == 0] = 1
    cells = (cells - centres) / scales
    away = np.abs(y - np.median(y))
    # A target that is nearly always the same obeys any formula.
    tolerance = _ROUNDING * np.quantile(away, _OBEYING - 0.05)
    terms = np.sort(np.argsort(-np.abs(cells.T @ y))[: min(_MOST_TERMS, len(y) // _ROWS_PER_TERM)])
    if not len(terms) or tolerance == 0 or (weights := _exact_fit(cells[:, terms], y, tolerance)) is None:
        return []
    for term in terms[np.argsort(np.abs(weights[:-1]))]:
        fewer = terms[terms != term]
        if (refitted := _exact_fit(cells[:, fewer], y, tolerance)) is not None:
            terms, weights = fewer, refitted

    slopes, used = weights[:-1] / scales[terms], columns[terms]
    intercept = weights[-1] - slopes @ centres[terms]
    errors = np.abs(np.nan_to_num(table.cells[:, used]) @ slopes + intercept - table.y)
    exceptions = np.flatnonzero(errors > 4 * tolerance)
    names = tuple(table.schema.names[index] for index in used)
    formula = _written(slopes, names, intercept if abs(intercept) > tolerance else 0)
    broken = f"in all but {len(exceptions):,} of the rows" if len(exceptions) else "in every row"
    description = f"The target is a formula of other columns: it equals {formula}, {broken}."
    defines = len(used) > 1 or len(exceptions) > 0
    return [
        Leak(int(j), name, names, description, defines, exceptions)
        for j, name in zip(used, names, strict=True)
    ]


def _exact_fit(cells: Floats, y: Floats, tolerance: float) -> Floats | None:
    """The weights and the intercept, by least trimmed squares, if they fit within the tolerance."""
    design, best = np.column_stack([cells, np.ones(len(y))]), np.inf
    kept = np.arange(len(y))
    for _ in range(_REFITS):
        part = design[kept]
        weights = np.linalg.lstsq(part.T @ part, part.T @ y[kept], rcond=1e-12)[0]
        errors = np.abs(design @ weights - y)
        kept = np.argsort(errors)[: int(_OBEYING * len(y))]
        if (worst := errors[kept[-1]]) <= tolerance and len(kept) > len(part) - 1:
            return weights
        if worst > max(tolerance, 0.9 * best):
            break
        best = worst
    return None


def _written(slopes: Floats, names: tuple[str, ...], intercept: float) -> str:
    terms = [f"{slope:+.4g} × {name!r}" for slope, name in zip(slopes, names, strict=True)]
    terms = [term[:1] + term[5:] if term[1:5] == "1 × " else term for term in terms]
    terms += [f"{intercept:+.4g}"] if intercept else []
    return " ".join(f"{term[0]} {term[1:]}" for term in terms).removeprefix("+ ")
