"""Rows of mixed columns as points in a plane."""

import numpy as np

from tabsift.report.figures import largest
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Table

_MOST_VALUES = 12
_FEATURE_WEIGHT = 0.7
_JITTER = 0.05


@single_native_thread()
def project(table: Table, rng: np.random.Generator) -> Floats:
    """Two coordinates for each row, linear in the ranks of its numbers and in its categories.

    They are the principal components of a ridge regression's class scores, beside the features at a lower
    weight. So they spread the classes first, and where one axis does that, the other shows what varies
    most. A little jitter parts equal rows.
    """
    features = np.hstack(
        [
            _indicators(np.nan_to_num(cells, nan=-1).astype(np.intp) + 1) if is_category else _ranks(cells)
            for cells, is_category in zip(table.cells.T, table.schema.is_category, strict=True)
        ]
    )
    features = _unit(features - features.mean(axis=0))
    gram = features.T @ features
    ridge = np.eye(len(gram)) / table.n_rows
    scores = features @ np.linalg.solve(gram + ridge, features.T @ _indicators(table.labels))
    axes, lengths, _ = np.linalg.svd(
        np.hstack([_unit(scores), _FEATURE_WEIGHT * features]), full_matrices=False
    )
    places = np.zeros((table.n_rows, 2))
    found = axes[:, :2] * (lengths[:2] > 1e-9)
    places[:, : found.shape[1]] = found * np.sqrt(table.n_rows)
    return places + rng.normal(0, _JITTER, places.shape)


def _indicators(codes: Ints) -> Floats:
    """A column for each of the commonest codes."""
    return (codes[:, None] == largest(np.bincount(codes), _MOST_VALUES)).astype(float)


def _ranks(cells: Floats) -> Floats:
    """Ranks from 0 to 2, which no outlier can squash. A missing cell lies in the middle."""
    known = np.sort(cells[~np.isnan(cells)])
    ranks = (known.searchsorted(cells, "left") + known.searchsorted(cells, "right")) / max(1, len(known))
    return np.where(np.isnan(cells), 1.0, ranks)[:, None]


def _unit(block: Floats) -> Floats:
    return block / max(float(np.linalg.norm(block)), 1e-9)
