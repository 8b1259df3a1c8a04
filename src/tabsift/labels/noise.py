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
from tabsift.runtime.arrays import Floats, Ints, Mask

#: Spread over the classes before taking logarithms, since no learner is ever certain.
_DOUBT = 0.014
#: The power that priors expect. Predictions of noisy labels are flatter than the truth.
_POWER = 2.7
#: Penalties for each row, up to `_PRIOR_ROWS` rows; beyond that the labels outweigh them.
_POWER_PENALTY = 0.032
_SHIFT_PENALTY = 0.004
_EVEN_PENALTY = 0.25
_DIRECTION_PENALTY = 0.04
_DIRECTION_SQUARED_PENALTY = 0.04
_PRIOR_ROWS = 1_000
#: The odds of a mistake that a small table is always allowed.
_LEAST_EVEN_ODDS = 0.03
_MOST_DIRECTIONS = 200
#: A class prevails if it holds this share of a region a quarter its size, or the second share of any region.
_BROAD_PURITY = 0.58
_NARROW_PURITY = 0.85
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


def fit_accounts(predicted: Floats, labels: Ints, prevailing: Mask) -> list[tuple[float, Account]]:
    """The accounts with their weights. Directions may lead only into the classes that are `prevailing`."""
    n_classes = predicted.shape[1]
    if not can_tell(prevailing):
        odds = _even_odds(_LEAST_EVEN_ODDS, n_classes)
        return [(1.0, Account(1.0, np.zeros(n_classes), odds / odds.sum(axis=1, keepdims=True), 0.0))]
    disputes = np.bincount(predicted.argmax(axis=1) * n_classes + labels, minlength=n_classes**2)
    disputes[:: n_classes + 1] = 0
    disputes *= np.tile(prevailing, n_classes)
    directions = np.argsort(-disputes, kind="stable")[: min(_MOST_DIRECTIONS, np.count_nonzero(disputes))]
    order = np.argsort(labels, kind="stable")
    logits, labels = _logits(predicted[order]), labels[order]
    even, directed = _fit(logits, labels, directions[:0]), _fit(logits, labels, directions)
    belief = float(expit(directed.support - even.support))
    return [(1 - belief, even), (belief, directed)]


def prevailing_classes(predicted: Floats, labels: Ints) -> Mask:
    """Which classes hold most of the rows where they are likeliest.

    One that prevails nowhere, such as the few customers who leave, may be a matter of chance, not mistakes.
    """
    prevailing = np.zeros(predicted.shape[1], dtype=bool)
    for code in np.unique(labels):
        hits = np.cumsum(labels[np.argsort(-predicted[:, code], kind="stable")] == code)
        asked = np.arange(1, len(hits) + 1)
        # Imagined misses keep a lucky start from counting.
        broadly = (hits / (asked + 1))[hits[-1] // 4 :].max() >= _BROAD_PURITY
        prevailing[code] = broadly or (hits / (asked + 3)).max() >= _NARROW_PURITY
    return prevailing


def can_tell(prevailing: Mask) -> bool:
    """Whether mistakes can be told from chance, which takes two pairs of classes to check each other."""
    return int(prevailing.sum()) * (len(prevailing) - 1) >= 2


def _even_odds(total: float, n_classes: int) -> Floats:
    return np.where(np.eye(n_classes), 1.0, total / (n_classes - 1))


def _logits(predicted: Floats) -> Floats:
    return np.log(predicted.T + _DOUBT / predicted.shape[1], order="C")


def _fit(logits: Floats, labels: Ints, directions: Ints) -> Account:
    """Fit to rows sorted by label. `directions` are flat positions in T that get odds of their own."""
    n_classes, n_rows = logits.shape
    strength, off_diagonal = min(n_rows, _PRIOR_ROWS), 1 - np.eye(n_classes)
    present, starts = np.unique(labels, return_index=True)

    def unpack(x: Floats) -> tuple[float, Floats, float, Floats, Floats]:
        even, directed = _ODDS_UNIT * x[n_classes + 1], _ODDS_UNIT * x[n_classes + 2 :]
        odds = _even_odds(even, n_classes)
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
    least_even = _LEAST_EVEN_ODDS * strength / n_rows / _ODDS_UNIT
    least = [0.0, *[None] * n_classes, least_even, *[0.0] * len(directions)]
    bounds, options = [(low, None) for low in least], {"maxiter": 40, "ftol": 1e-6}
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    power, shifts, _, _, odds = unpack(best.x)
    return Account(power, shifts, odds / odds.sum(axis=1, keepdims=True), -best.fun)
