"""Kernel ridge regression on class indicators, with its closed form for rows left out."""

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from tabsift.labels.members.matrix import Matrix
from tabsift.labels.members.weights import row_weights
from tabsift.runtime.arrays import Floats
from tabsift.table import Table

_PENALTY = 1.0
_FOCUS = 0.5


def ridge_out_of_fold(table: Table, matrix: Matrix) -> Floats:
    """Each row's class shares from the fit to all other units. Time is cubic in the rows."""
    points = matrix.of(table)
    points = _half_whitened(points * matrix.scales(points, _FOCUS))
    gram = _laplace_kernel(points) + 1  # The constant stands for an intercept.
    np.fill_diagonal(gram, 2 + _PENALTY / row_weights(table))
    # With A the inverse of the matrix, the left-out residuals of rows U solve A[U, U] r = (Ay)[U].
    root = lapack.strtri(lapack.spotrf(gram.T, lower=1, overwrite_a=1)[0], lower=1, overwrite_c=1)[0]
    targets = np.eye(table.n_classes, dtype=np.float32)[table.labels]
    dual = root.T @ (root @ targets)
    residuals = dual / np.einsum("ij,ij->j", root, root)[:, None]
    if (units := table.rows.units) is not None:
        for rows in pd.Series(units).groupby(units).indices.values():
            if len(rows) > 1:
                block = root[:, rows].astype(float)
                residuals[rows] = np.linalg.solve(block.T @ block, dual[rows])
    shares = np.maximum(targets - residuals, 1e-6)
    return shares / shares.sum(axis=1, keepdims=True)


def _half_whitened(points: Floats) -> Floats:
    """Shrink the directions that many columns share, so that the rest are heard too."""
    centred = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(points))
    return centred @ (axes / (np.abs(variances) + 0.02 * variances.mean() + 1e-9) ** 0.25)


def _laplace_kernel(points: Floats) -> Floats:
    """``exp(-distance)``, in units of the root mean square distance."""
    points = points / np.sqrt(2 * points.var(axis=0).sum() + 1e-9)
    norms = np.einsum("ij,ij->i", points, points)
    values = points @ (-2 * points.T)
    values += norms[:, None]
    values += norms
    np.sqrt(np.abs(values, out=values), out=values)
    return np.exp(np.negative(values, out=values), out=values)
