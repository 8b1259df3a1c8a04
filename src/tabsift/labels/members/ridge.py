"""Kernel ridge regression on class indicators, with its closed-form leave-one-out."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from tabsift.labels.members.matrix import Matrix
from tabsift.runtime.arrays import Floats
from tabsift.runtime.context import blocks
from tabsift.table import Table
from tabsift.table.sampling import stratified_sample

_MOST_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Ridge:
    matrix: Matrix
    scales: Floats
    centres: Floats
    coefficients: Floats
    base: Floats

    def probabilities(self, table: Table) -> Floats:
        points = self.matrix.of(table) * self.scales
        parts = [_kernel(points[rows], self.centres) @ self.coefficients for rows in blocks(len(points), 64)]
        return _as_probabilities(self.base + np.concatenate(parts))


def fit_ridge(
    table: Table, matrix: Matrix, rng: np.random.Generator, penalty: float = 0.3, focus: float = 0.25, reach: float = 1.0
) -> tuple[Ridge, Floats]:
    rows = stratified_sample(table.labels, _MOST_ROWS, rng)
    points = matrix.of(table.take(rows))
    scales = (matrix.importance + 0.1 * matrix.importance.mean()) ** focus
    scales = (scales / (reach * np.sqrt(2 * points.var(axis=0) @ scales**2) + 1e-3)).astype(np.float32)
    centres = points * scales
    base = table.class_counts / table.n_rows
    targets = (np.eye(table.n_classes)[table.labels[rows]] - base).astype(np.float32)
    gram = _kernel(centres, centres)
    np.fill_diagonal(gram, 1 + penalty)
    root = lapack.strtri(lapack.spotrf(gram.T, lower=1, overwrite_a=1)[0], lower=1, overwrite_c=1)[0]
    ridge = Ridge(matrix, scales, centres, root.T @ (root @ targets), base)
    unseen = ridge.probabilities(table) if len(rows) < table.n_rows else np.empty(targets.shape)
    left_out = targets - ridge.coefficients / np.einsum("ij,ij->j", root, root)[:, None]
    unseen[rows] = _as_probabilities(base + left_out)
    return ridge, unseen


def _kernel(left: Floats, right: Floats) -> Floats:
    values = left @ (-2 * right.T)
    values += np.einsum("ij,ij->i", left, left)[:, None]
    values += np.einsum("ij,ij->i", right, right)
    np.sqrt(np.abs(values, out=values), out=values)
    return np.exp(np.negative(values, out=values), out=values)


def _as_probabilities(estimates: Floats) -> Floats:
    positive = np.maximum(estimates, 1e-6)
    return positive / positive.sum(axis=1, keepdims=True)
