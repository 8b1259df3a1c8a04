"""How true classes turn into given labels, and whether any mistakes are needed to explain them.

A row's true class is drawn from Q, which is its out-of-fold prediction sharpened by a power and shifted
class by class. Its given label is then drawn from that class's line of a flip matrix T. Each hypothesis
about them is a prior, under which they are fitted by penalised likelihood.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from tabsift.labels.members.softmax import softmax
from tabsift.labels.members.weights import row_weights
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.table import Table


class Prior(NamedTuple):
    """The power that a hypothesis expects, its penalties, and the least odds of a mistake that it allows."""

    power: float
    on_power: float
    on_shifts: float
    on_even: float = 0.0
    on_directions: float = 0.0
    least_odds: float = 0.0

    def weakened(self, share: float) -> "Prior":
        """With this share of each penalty."""
        return Prior._make([self.power, *(share * penalty for penalty in self[1:-1]), self.least_odds])


#: No mistakes: the labels are as uncertain as the predictions, which pooling leaves a little flat.
_CHANCE = Prior(power=1.7, on_power=8, on_shifts=4)
#: Mistakes at any rate. This is the hypothesis that is weighed against chance.
_MISTAKES = Prior(power=2.7, on_power=2, on_shifts=1, on_even=10, on_directions=4, least_odds=1e-4)
#: For saying which labels are wrong, a firmer prior does better. It is weaker in proportion on a small table.
_FIRM = Prior(power=2.7, on_power=32, on_shifts=4, on_even=250, on_directions=40, least_odds=0.03)
_FULL_ROWS = 1_000
#: The prior log-odds of mistakes with no rows, and from `_FULL_ROWS` on. A small table can show little
#: either way, and its few suspects are quickly checked. A large one has to show them,
#: unless its classes lie apart.
_PRIOR_LOG_ODDS = (6.0, -3.5)
#: Predictions must explain the labels better than a guess does, by this much in log-likelihood.
_LEAST_LEAD = 3.0
#: Spread over the classes before taking logarithms, since no learner is ever certain.
_DOUBT = 0.014
_MOST_DIRECTIONS = 200
#: On a large table, directions also fit the honest confusions of similar classes, so their weight is capped.
_MOST_DIRECTED = 0.7
#: A class prevails if it holds this share of a region of at least a quarter its size.
_PURITY = 0.58
#: The optimiser sees odds in this unit, which makes all its parameters about equally sensitive.
_ODDS_UNIT = 0.1


@dataclass(frozen=True, eq=False)
class Fit:
    """One hypothesis, fitted.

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

    def joint(self, logits: Floats, labels: Ints) -> tuple[Floats, Floats]:
        """Classes by rows: the probability of each true class, and of it together with the given label."""
        prior = softmax(self.power * logits + self.shifts[:, None])
        return prior, prior * self.flips[:, labels]


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """How a table's labels go wrong, if they do.

    Attributes
    ----------
    fits
        Weighted fits: with mistakes that fall evenly on all classes, and with some in particular directions.
    belief
        The probability that it takes mistakes, and not only chance, to explain the labels.
    conclusive
        Whether the predictions are good enough to tell. If not, `belief` is 0.
    """

    fits: list[tuple[float, Fit]]
    belief: float
    conclusive: bool

    @classmethod
    def undecided(cls, n_classes: int) -> "NoiseModel":
        """A few even mistakes, which still ranks the rows."""
        odds = _even_odds(_FIRM.least_odds, n_classes)
        return cls([(1.0, Fit(1.0, np.zeros(n_classes), odds / odds.sum(axis=1)[:, None], 0.0))], 0.0, False)

    @property
    def flips(self) -> Floats:
        """True classes by given labels."""
        return np.sum([weight * fit.flips for weight, fit in self.fits], axis=0)

    def infer(self, predicted: Floats, labels: Ints) -> tuple[Floats, Floats]:
        """True-class probabilities, rows by classes, before and after seeing the given labels."""
        logits, (before, after) = _logits(predicted), np.zeros((2, *predicted.shape))
        for weight, fit in self.fits:
            prior, joint = fit.joint(logits, labels)
            before += weight * prior.T
            after += (joint * (weight / joint.sum(axis=0))).T
        return before, after


def fit_noise(predicted: Floats, table: Table) -> NoiseModel:
    """Weigh the hypotheses, from out-of-fold probabilities of the table's labels."""
    prevailing = prevailing_classes(predicted, table.labels)
    # It takes two pairs of classes to check each other.
    if prevailing.sum() * (table.n_classes - 1) < 2:
        return NoiseModel.undecided(table.n_classes)
    directions = _disputed(predicted, table.labels, prevailing)
    order = np.argsort(table.labels, kind="stable")
    table, logits = table.take(order), _logits(predicted[order])
    labels, weights = table.labels, row_weights(table)
    n_rows = float(weights.sum())
    fullness = min(1.0, n_rows / _FULL_ROWS)

    firm = _FIRM.weakened(fullness)._replace(least_odds=_FIRM.least_odds * min(1.0, _FULL_ROWS / n_rows))
    fit, nowhere = partial(_fit, logits, labels, weights), directions[:0]
    even, directed = fit(firm, nowhere), fit(firm, directions)
    mistakes, chance = fit(_MISTAKES, directions), fit(_CHANCE, nowhere)
    shares = np.bincount(labels, weights) / n_rows
    if max(mistakes.support, chance.support) - weights @ np.log(shares[labels]) < _LEAST_LEAD:
        return NoiseModel.undecided(table.n_classes)
    evidence = mistakes.support - chance.support
    if table.rows.units is not None:
        ratios = [np.log(side.joint(logits, labels)[1].sum(axis=0)) for side in (mistakes, chance)]
        evidence /= _design_effect(weights * (ratios[0] - ratios[1]), table.rows.units)
    share = float(expit(directed.support - even.support))
    if table.n_classes > 2 and n_rows > _FULL_ROWS:
        share = min(share, _MOST_DIRECTED)
    prior_odds = np.interp(0 if _lie_apart(directed, logits, labels) else fullness, (0, 1), _PRIOR_LOG_ODDS)
    return NoiseModel([(1 - share, even), (share, directed)], float(expit(evidence + prior_odds)), True)


def _lie_apart(fit: Fit, logits: Floats, labels: Ints) -> bool:
    """Whether more rows are flatly contradicted than are in doubt, which chance seldom brings about.

    The likelihood cannot see this, since it takes the predictions as given.
    """
    joint = fit.joint(logits, labels)[1]
    right = joint[labels, np.arange(len(labels))] / joint.sum(axis=0)
    contradicted, doubtful, _ = np.bincount(np.digitize(right, (0.1, 0.9)), minlength=3)
    return bool(contradicted > doubtful)


def prevailing_classes(predicted: Floats, labels: Ints) -> Mask:
    """Which classes hold most of the rows where they are likeliest.

    One that prevails nowhere, such as the few customers who leave, may be a matter of chance, not mistakes.
    """
    prevailing = np.zeros(predicted.shape[1], dtype=bool)
    for code in np.unique(labels):
        hits = np.cumsum(labels[np.argsort(-predicted[:, code], kind="stable")] == code)
        # An imagined miss keeps a lucky start from counting.
        prevailing[code] = (hits / np.arange(2, len(hits) + 2))[hits[-1] // 4 :].max() >= _PURITY
    return prevailing


def _disputed(predicted: Floats, labels: Ints, prevailing: Mask) -> Ints:
    """Flat positions in T that may have odds of their own: the commonest disputes of a prevailing label."""
    n_classes = len(prevailing)
    disputes = np.bincount(predicted.argmax(axis=1) * n_classes + labels, minlength=n_classes**2)
    disputes[:: n_classes + 1] = 0
    disputes *= np.tile(prevailing, n_classes)
    return np.argsort(-disputes, kind="stable")[: min(_MOST_DIRECTIONS, np.count_nonzero(disputes))]


def _design_effect(terms: Floats, units: Ints) -> float:
    """How many rows it takes to say what one independent row would (Kish, 1965)."""
    centred = terms - terms.mean()
    by_unit = np.bincount(np.unique(units, return_inverse=True)[1], centred)
    return max(1.0, float(by_unit @ by_unit / (centred @ centred + 1e-12)))


def _even_odds(total: float, n_classes: int) -> Floats:
    return np.where(np.eye(n_classes), 1.0, (total + 1e-12) / (n_classes - 1))


def _logits(predicted: Floats) -> Floats:
    return np.log(predicted.T + _DOUBT / predicted.shape[1], order="C")


def _fit(logits: Floats, labels: Ints, weights: Floats, prior: Prior, directions: Ints) -> Fit:
    """Fit to rows sorted by label. `directions` are flat positions in T that get odds of their own."""
    n_classes = len(logits)
    off_diagonal = 1 - np.eye(n_classes)
    present, starts = np.unique(labels, return_index=True)

    def unpack(x: Floats) -> tuple[float, Floats, float, Floats, Floats]:
        even, directed = _ODDS_UNIT * x[n_classes + 1], _ODDS_UNIT * x[n_classes + 2 :]
        odds = _even_odds(even, n_classes)
        odds.flat[directions] += directed
        return x[0], x[1 : n_classes + 1], even, directed, odds

    def objective(x: Floats) -> tuple[float, Floats]:
        power, shifts, even, directed, odds = unpack(x)
        totals = odds.sum(axis=1, keepdims=True)
        before = softmax(power * logits + shifts[:, None])
        after = before * (odds / totals).take(labels, axis=1)
        likelihood = after.sum(axis=0)
        after *= weights / likelihood
        moved = np.zeros_like(odds)
        moved[:, present] = np.add.reduceat(after, starts, axis=1)
        by_scores = before * weights - after
        by_odds = off_diagonal * (moved.sum(axis=1, keepdims=True) / totals - moved / odds)
        penalty = (
            prior.on_power * (power - prior.power) ** 2
            + prior.on_shifts * shifts @ shifts
            + prior.on_even * even**2
            + prior.on_directions * directed @ (1 + directed)
        )
        gradient = (
            [np.vdot(by_scores, logits) + 2 * prior.on_power * (power - prior.power)],
            by_scores.sum(axis=1) + 2 * prior.on_shifts * shifts,
            [_ODDS_UNIT * (by_odds.sum() / (n_classes - 1) + 2 * prior.on_even * even)],
            _ODDS_UNIT * (by_odds.flat[directions] + prior.on_directions * (1 + 2 * directed)),
        )
        return penalty - weights @ np.log(likelihood), np.concatenate(gradient)

    start = np.concatenate(
        [[prior.power], np.zeros(n_classes), [0.5], np.full(len(directions), 0.5 / n_classes)]
    )
    on_even = (prior.least_odds / _ODDS_UNIT, None if prior.least_odds else 0.0)
    bounds = [(0.0, None), *[(None, None)] * n_classes, on_even, *[(0.0, None)] * len(directions)]
    options = {"maxiter": 40, "ftol": 1e-6}
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    power, shifts, _, _, odds = unpack(best.x)
    return Fit(power, shifts, odds / odds.sum(axis=1, keepdims=True), -best.fun)
