"""Join learners' probabilities by a weighted geometric mean, in which a hesitant learner still counts."""

import numpy as np
from scipy.optimize import minimize

from tabsift.labels.members.softmax import corrected_loss, softmax
from tabsift.labels.members.weights import row_weights
from tabsift.runtime.arrays import Floats
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Table
from tabsift.table.sampling import stratified_sample

#: Spread over the classes, so that no learner has a veto.
_DOUBT = 0.03
#: On few rows, weights near an even share of this total are safer than their optimum.
_EXPECTED_TOTAL = 1.3
_PENALTY = 2.0
_MOST_ROWS = 10_000


@single_native_thread()
def fit_weights(out_of_fold: dict[str, Floats], table: Table) -> dict[str, float]:
    """Weights that sum to 1, by the penalised likelihood of the given labels."""
    rows = stratified_sample(table.labels, _MOST_ROWS, np.random.default_rng(0))
    logits = np.array([_logits(shares[rows]) for shares in out_of_fold.values()], dtype=float)
    given, counts = table.labels[rows] == np.arange(logits.shape[1])[:, None], row_weights(table)[rows]
    expected = np.full(len(logits), _EXPECTED_TOTAL / len(logits))

    def objective(weights: Floats) -> tuple[float, Floats]:
        losses, errors = corrected_loss(softmax(np.tensordot(weights, logits, 1)), given)
        gaps = weights - expected
        gradient = np.tensordot(logits, errors * counts, 2) + 2 * _PENALTY * gaps
        return losses[0] @ counts + _PENALTY * gaps @ gaps, gradient

    weights = minimize(
        objective, expected, jac=True, method="L-BFGS-B", bounds=[(1e-3, None)] * len(logits)
    ).x
    return dict(zip(out_of_fold, (weights / weights.sum()).tolist(), strict=True))


def pool(weights: dict[str, float], probabilities: dict[str, Floats]) -> Floats:
    """Rows by classes."""
    scores = np.sum([weight * _logits(probabilities[name]) for name, weight in weights.items()], axis=0)
    return np.ascontiguousarray(softmax(scores.astype(float)).T)


def _logits(probabilities: Floats) -> Floats:
    return np.log(probabilities.T + _DOUBT / probabilities.shape[1], order="C")
