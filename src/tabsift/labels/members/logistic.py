"""Multinomial logistic regression, fitted on all folds at once."""

import numpy as np
from scipy.optimize import minimize

from tabsift.labels.members.matrix import Matrix, with_constant
from tabsift.labels.members.softmax import slipped, slipped_loss, softmax
from tabsift.runtime.arrays import Floats
from tabsift.table import Table
from tabsift.table.sampling import stratified_folds

_FOLDS = 10
_PENALTY = 4.0
_STEPS = 20


def logistic_unseen(table: Table, matrix: Matrix, rng: np.random.Generator) -> Floats:
    """Each row's probabilities from the fold that left it out."""
    points, n_rows, n_classes = with_constant(matrix.of(table)), table.n_rows, table.n_classes
    folds = stratified_folds(table.labels, _FOLDS, rng)
    seen = np.ones((len(folds), 1, n_rows), np.float32)
    for fold, (_, held_out) in enumerate(folds):
        seen[fold, 0, held_out] = 0
    given = table.labels == np.arange(n_classes)[:, None]
    penalties = np.append(np.full(points.shape[1] - 1, _PENALTY), 0.01)
    # A search in whitened coordinates takes far fewer steps.
    curvature = 0.1 / n_classes * (points.T @ points.astype(float)) + np.diag(penalties)
    whitening = np.linalg.inv(np.linalg.cholesky(curvature))

    def unpack(flat: Floats) -> tuple[Floats, Floats]:
        coefficients = flat.reshape(-1, points.shape[1]) @ whitening
        scores = coefficients.astype(np.float32) @ points.T
        return coefficients, softmax(scores.reshape(len(folds), n_classes, n_rows))

    def objective(flat: Floats) -> tuple[float, Floats]:
        coefficients, shares = unpack(flat)
        losses, errors = slipped_loss(shares, given)
        gradient = (errors * seen).reshape(-1, n_rows) @ points + penalties * coefficients
        value = (losses * seen).sum(dtype=float) + (penalties * coefficients**2).sum() / 2
        return value, (gradient @ whitening.T).ravel()

    start = np.zeros(len(folds) * n_classes * points.shape[1])
    best = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS, "maxcor": 5})
    return (slipped(unpack(best.x)[1]) * (1 - seen)).sum(axis=0).T
