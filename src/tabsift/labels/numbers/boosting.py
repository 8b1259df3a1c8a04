"""Gradient boosting (Friedman, 2001) with a loss on which a wrong number pulls only so hard."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tabsift.labels.numbers.boosting_kernel import SHRINKAGE, UNSPLIT, Trees, add_trees, split_level
from tabsift.runtime.arrays import Floats, Ints

_ROWS_PER_TREE, _SHARE_OF_ROWS, _SHARE_OF_COLUMNS = 10_000, 0.6, 0.5
#: Growth stops when so many more trees have cut the watched error by less than this share.
_PATIENCE, _LEAST_GAIN = 20, 0.002


class Growth(NamedTuple):
    """How to grow the trees. With `robust` they follow the bulk of the values, and without it their mean."""

    n_trees: int
    rate: float
    depth: int
    least_leaf: float
    robust: bool = True


class Examples(NamedTuple):
    """Byte codes, as columns by rows, and each row's target and weight."""

    codes: Ints
    y: Floats
    weights: Floats

    def take(self, rows: Ints) -> "Examples":
        return Examples(self.codes.take(rows, axis=1), self.y[rows], self.weights[rows])


@dataclass(frozen=True, eq=False)
class Booster:
    """A sum of trees, and the loss that each column's cuts removed."""

    start: float
    trees: Trees
    gains: Floats

    def predict(self, codes: Ints) -> Floats:
        predictions = np.full(codes.shape[1], self.start)
        add_trees(codes, *self.trees, predictions)
        return predictions


def robust_weights(residuals: Floats) -> Floats:
    """The weights that turn least squares into the pseudo-Huber loss, at the scale of these residuals."""
    sizes = np.sort(np.abs(residuals[:: 1 + len(residuals) // 500]))
    scale = 1.5 * sizes[int(0.7 * len(sizes))] or sizes.mean() or 1.0
    return 1 / np.hypot(1, residuals / scale)


def fit_booster(
    known: Examples, growth: Growth, rng: np.random.Generator, watched: Examples | None
) -> Booster:
    """Grow all the trees, or as many as help the `watched` rows."""
    shape, (n_columns, n_rows) = (growth.n_trees, 2**growth.depth), known.codes.shape
    trees = Trees(np.zeros(shape, np.uint16), np.full(shape, UNSPLIT, np.uint8), np.zeros(shape))
    gains, histogram = np.zeros(shape), np.zeros((shape[1] // 2, UNSPLIT + 1, 2))
    n_codes = known.codes.max(axis=1).astype(np.intp) + 1
    size = min(_ROWS_PER_TREE, int(np.ceil(_SHARE_OF_ROWS * n_rows)))
    n_tried = max(2, round(_SHARE_OF_COLUMNS * n_columns))
    start = float(np.median(known.y) if growth.robust else known.y.mean())
    fitted, foreseen = np.full(n_rows, start), np.full(len(watched.y) if watched else 0, start)
    errors: list[float] = []

    for number in range(growth.n_trees):
        rows = np.sort(rng.choice(n_rows, size, replace=False, shuffle=False))
        codes, y, weights = known.take(rows)
        residuals = y - fitted[rows]
        weights = weights * robust_weights(residuals) if growth.robust else weights
        sums, nodes = np.column_stack([weights * residuals, weights]), np.ones(size, np.uint8)
        tree = (trees.columns[number], trees.cuts[number], gains[number])
        for level in range(growth.depth):
            tried = rng.permutation(n_columns)[:n_tried]
            split_level(codes, n_codes, tried, sums, nodes, 2**level, growth.least_leaf, histogram, *tree)
        pulls, masses = (np.bincount(nodes, part, 2 * shape[1])[shape[1] :] for part in sums.T)
        trees.values[number] = growth.rate * pulls / (masses + SHRINKAGE)

        latest = Trees._make(part[number : number + 1] for part in trees)
        add_trees(known.codes, *latest, fitted)
        if watched:
            add_trees(watched.codes, *latest, foreseen)
            errors.append(watched.weights @ np.abs(foreseen - watched.y) ** (1 if growth.robust else 2))
            if number >= _PATIENCE and errors[-1] >= (1 - _LEAST_GAIN) * errors[-1 - _PATIENCE]:
                break

    kept = slice(int(np.argmin(errors)) + 1 if errors else None)
    by_column = np.bincount(trees.columns[kept].ravel(), gains[kept].ravel(), n_columns).astype(float)
    return Booster(start, Trees._make(part[kept] for part in trees), by_column)
