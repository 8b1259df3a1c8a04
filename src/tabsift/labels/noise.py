"""How true classes turn into given labels.

A row's true class is drawn from Q, which is its out-of-sample prediction sharpened by a power and shifted
class by class. Its given label is then drawn from that class's line of a flip matrix T. Two accounts of T
are fitted by penalised likelihood: mistakes fall *evenly* on all classes, or some also run in particular
*directions*. Each is believed as far as it explains the labels.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from tabsift.labels.members.softmax import softmax
from tabsift.runtime.arrays import Floats, Ints

#: Spread over the classes before taking logarithms, since no learner is ever certain.
_DOUBT = 0.014
#: The power that priors expect. Predictions of noisy labels are flatter than the truth.
_POWER = 2.7
#: Penalties for each row, up to `_PRIOR_ROWS` rows; beyond that the labels outweigh them.
_POWER_PENALTY = 0.025
_SHIFT_PENALTY = 0.008
_EVEN_PENALTY = 0.6
_DIRECTION_PENALTY = 0.04
_DIRECTION_SQUARED_PENALTY = 0.1
_PRIOR_ROWS = 1_000
#: What allowing directions costs in log-likelihood, for each class.
_DIRECTIONS_COST = 0.3
_LEAST_EVEN_ODDS = 0.01
_MOST_DIRECTIONS = 200
#: The optimiser sees odds in this unit, which makes all its parameters about equally sensitive.
_ODDS_UNIT = 0.1


@dataclass(frozen=True, eq=False)
class Account:
    """One fitted account of the noise.

    Attributes
    ----------
    flips
        True classes by given labels.
    support
        The penalised log-likelihood of the labels.
    """

    power: float
    shifts: Floats
    flips: Floats
    support: float

    def infer(self, predicted: Floats, labels: Ints) -> tuple[Floats, Floats]:
        """True-class probabilities, rows by classes, before and after seeing the given labels."""
        prior = softmax(self.power * _logits(predicted) + self.shifts[:, None])
        joint = prior * self.flips[:, labels]
        return prior.T, (joint / joint.sum(axis=0)).T


def fit_accounts(predicted: Floats, labels: Ints, trust: float) -> list[tuple[float, Account]]:
    """The even and the directed account, each with its weight. Directions need predictions to `trust`."""
    n_classes = predicted.shape[1]
    disputes = np.bincount(predicted.argmax(axis=1) * n_classes + labels, minlength=n_classes**2)
    disputes[:: n_classes + 1] = 0
    directions = np.argsort(-disputes, kind="stable")[: min(_MOST_DIRECTIONS, np.count_nonzero(disputes))]
    order = np.argsort(labels, kind="stable")
    logits, labels = _logits(predicted[order]), labels[order]
    even, directed = _fit(logits, labels, directions[:0]), _fit(logits, labels, directions)
    belief = trust * float(expit(directed.support - even.support - _DIRECTIONS_COST * n_classes))
    return [(1 - belief, even), (belief, directed)]


def _logits(predicted: Floats) -> Floats:
    return np.log(predicted.T + _DOUBT / predicted.shape[1], order="C")


def _fit(logits: Floats, labels: Ints, directions: Ints) -> Account:
    """Fit to rows sorted by label. `directions` are flat positions in T that get odds of their own."""
    n_classes, n_rows = logits.shape
    strength, off_diagonal = min(n_rows, _PRIOR_ROWS), 1 - np.eye(n_classes)
    present, starts = np.unique(labels, return_index=True)

    def unpack(x: Floats) -> tuple[float, Floats, float, Floats, Floats]:
        even, directed = _ODDS_UNIT * x[n_classes + 1], _ODDS_UNIT * x[n_classes + 2 :]
        odds = np.where(off_diagonal, even / (n_classes - 1), 1.0)
        odds.flat[directions] += directed
        return x[0], x[1 : n_classes + 1], even, directed, odds

    def objective(x: Floats) -> tuple[float, Floats]:
        power, shifts, even, directed, odds = unpack(x)
        totals = odds.sum(axis=1, keepdims=True)
        prior = softmax(power * logits + shifts[:, None])
        posterior = prior * (odds / totals).take(labels, axis=1)
        likelihood = posterior.sum(axis=0)
        posterior /= likelihood
        moved = np.zeros_like(odds)
        moved[:, present] = np.add.reduceat(posterior, starts, axis=1)
        by_scores = prior - posterior
        by_odds = off_diagonal * (moved.sum(axis=1, keepdims=True) / totals - moved / odds)
        penalty = (
            _POWER_PENALTY * (power - _POWER) ** 2
            + _SHIFT_PENALTY * shifts @ shifts
            + _EVEN_PENALTY * even**2
            + directed @ (_DIRECTION_PENALTY + _DIRECTION_SQUARED_PENALTY * directed)
        )
        by_direction = _DIRECTION_PENALTY + 2 * _DIRECTION_SQUARED_PENALTY * directed
        gradient = (
            [np.vdot(by_scores, logits) + strength * 2 * _POWER_PENALTY * (power - _POWER)],
            by_scores.sum(axis=1) + strength * 2 * _SHIFT_PENALTY * shifts,
            [_ODDS_UNIT * (by_odds.sum() / (n_classes - 1) + strength * 2 * _EVEN_PENALTY * even)],
            _ODDS_UNIT * (by_odds.flat[directions] + strength * by_direction),
        )
        return strength * penalty - np.log(likelihood).sum(), np.concatenate(gradient)

    start = np.concatenate([[_POWER], np.zeros(n_classes), [0.5], np.full(len(directions), 0.5 / n_classes)])
    least = [0.0, *[None] * n_classes, _LEAST_EVEN_ODDS / _ODDS_UNIT, *[0.0] * len(directions)]
    bounds, options = [(low, None) for low in least], {"maxiter": 40, "ftol": 1e-6}
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    power, shifts, _, _, odds = unpack(best.x)
    return Account(power, shifts, odds / odds.sum(axis=1, keepdims=True), -best.fun)
