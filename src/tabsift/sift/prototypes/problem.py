"""The points on which prototypes are scored: the rows, and synthetic rows near them."""

from dataclasses import replace

import numpy as np

from tabsift.neighbors import Metric, Neighbors
from tabsift.neighbors.tiles import FAR, coordinates, in_lanes
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.runtime.lanes import LANES
from tabsift.sift.prototypes.guide import Guide
from tabsift.sift.prototypes.search_kernel import Problem
from tabsift.table.spacing import spaced

#: Synthetic points number at most this, so a table with more rows gets none.
POINTS = 3000
MOST_CROSSES = 20
#: A synthetic number strays from its parents by this share of the gap between them.
JITTER = 0.5
_MATES = 8
_CREDIT_PER_POINT = 256


def pose_problem(guide: Guide, rng: np.random.Generator) -> tuple[Problem, float]:
    """The search among the candidates, and the credit that one row is worth with its synthetic points."""
    candidates, guide = guide.candidates, replace(guide, table=spaced(guide.table))
    table, metric = guide.table, Metric.of(guide.table.schema)
    credits = guide.credits
    crosses = min(POINTS // table.n_rows, MOST_CROSSES)
    cells, credits = _with_crosses(guide, credits, crosses, rng) if crosses else (table.cells, credits)
    units = np.full(len(cells), -1, dtype=np.float32)
    given = np.arange(table.n_rows) if table.rows.units is None else table.rows.units
    units[: table.n_rows] = np.unique(given, return_inverse=True)[1]
    problem = Problem(
        coordinates(metric, table.cells[candidates], -FAR),
        table.labels[candidates],
        units[candidates],
        in_lanes(coordinates(metric, cells, FAR)),
        in_lanes(np.round(_CREDIT_PER_POINT * credits).astype(np.float32)),
        in_lanes(units),
    )
    problem.credits[-1, :, (len(cells) - 1) % LANES + 1 :] = 0
    return problem, _CREDIT_PER_POINT * (1.0 + crosses)


def _with_crosses(
    guide: Guide, credits: Floats, crosses: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Cells and credits of the rows, then of points that mix a row's cells with a near classmate's."""
    table = guide.table
    first = np.repeat(np.arange(table.n_rows), crosses)
    second = _near_classmates(guide)[first, rng.integers(_MATES, size=len(first))]
    a, b = table.cells[first], table.cells[second]
    spread = np.nan_to_num(np.abs(a - b)) * (JITTER * ~table.schema.is_category)
    cells = np.where(rng.random(a.shape) < 0.5, a, b) + spread * rng.standard_normal(a.shape)
    return np.vstack([table.cells, cells]), np.vstack([credits, (credits[first] + credits[second]) / 2])


def _near_classmates(guide: Guide) -> Ints:
    likely = guide.soft_labels.argmax(axis=1)
    mates = np.empty((len(likely), _MATES), dtype=np.intp)
    for label in np.unique(likely):
        rows = np.flatnonzero(likely == label)
        found = Neighbors(guide.table.take(rows)).among_themselves(_MATES, Context()).rows
        # A small class repeats the mates that it has, and a lone row is its own.
        mates[rows] = rows[found[:, np.arange(_MATES) % max(1, len(rows) - 1)]]
    return mates
