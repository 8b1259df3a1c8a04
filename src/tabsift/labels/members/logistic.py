"""Multinomial logistic regression, fitted on all folds at once."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from tabsift.labels.members.matrix import Matrix
from tabsift.runtime.arrays import Floats
from tabsift.table import Table
from tabsift.table.sampling import stratified_folds


@dataclass(frozen=True, eq=False)
class Logistic:
    matrix: Matrix
    coefficients: Floats
    slip: float

    def probabilities(self, table: Table) -> Floats:
        scores = self.coefficients @ _with_intercept(self.matrix.of(table)).T
        return _softmax(scores).T * (1 - self.slip) + self.slip / table.n_classes


def fit_logistic(
    table: Table, matrix: Matrix, rng: np.random.Generator, penalty: float = 1.0, slip: float = 0.1, steps: int = 25
) -> tuple[Logistic, Floats]:
    points = _with_intercept(matrix.of(table))
    n_rows, n_classes, rows = table.n_rows, table.n_classes, np.arange(table.n_rows)
    folds = stratified_folds(table.labels, 10 if n_rows < 5_000 else 3, rng)
    seen = np.ones((len(folds), n_rows), np.float32)
    for fold, (_, held_out) in enumerate(folds):
        seen[fold, held_out] = 0
    # Searching in whitened coordinates takes far fewer steps.
    penalties = np.append(np.full(points.shape[1] - 1, penalty), 0.01)
    curvature = 0.1 / n_classes * (points.T @ points).astype(float) + np.diag(penalties)
    whitening = np.linalg.inv(np.linalg.cholesky(curvature))
    by_column = np.ascontiguousarray(points.T)
    given = np.ascontiguousarray(np.eye(n_classes, dtype=np.float32)[table.labels].T)

    def unpack(flat: Floats) -> tuple[Floats, Floats]:
        coefficients = flat.reshape(-1, points.shape[1]) @ whitening
        scores = (coefficients.astype(np.float32) @ by_column).reshape(len(folds), n_classes, n_rows)
        return coefficients, _softmax(scores)

    def loss(flat: Floats) -> tuple[float, Floats]:
        coefficients, shares = unpack(flat)
        own = np.einsum("fkn,kn->fn", shares, given) * (1 - slip)
        likelihood = own + slip / n_classes
        shares -= given
        shares *= (seen * own / likelihood)[:, None]
        gradient = shares.reshape(-1, n_rows) @ points + penalties * coefficients
        value = (penalties * coefficients**2).sum() / 2 - (seen * np.log(likelihood)).sum(dtype=float)
        return value, (gradient @ whitening.T).ravel()

    start = np.zeros(len(folds) * n_classes * points.shape[1])
    coefficients, shares = unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": steps}).x)
    mean = coefficients.reshape(len(folds), n_classes, -1).mean(axis=0).astype(np.float32)
    return Logistic(matrix, mean, slip), shares[seen.argmin(axis=0), :, rows] * (1 - slip) + slip / n_classes


def _with_intercept(points: Floats) -> Floats:
    return np.hstack([points, np.ones((len(points), 1), np.float32)])


def _softmax(scores: Floats) -> Floats:
    """In place, over the last axis but one."""
    scores -= scores.max(axis=-2, keepdims=True)
    np.exp(np.maximum(scores, -30, out=scores), out=scores)
    scores /= scores.sum(axis=-2, keepdims=True)
    return scores
