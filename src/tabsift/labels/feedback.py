"""Learn from a reviewer's answers which of the other rows are wrong.

Kernel ridge regression carries what each answer taught, its difference from what the audit expected, to
similar rows. A Bayesian logistic regression then weighs that shift and the audit's score by how well they
foretold the answers. Both condition on all that was known when a row was picked, so any rows may be answered.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from scipy.special import expit

from tabsift.labels.assessment import Assessment, Outlook
from tabsift.labels.similarity import Similarity
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.native_threads import single_native_thread

#: Before the answers, no row is taken to be safer than this.
LEAST_CHANCE = 0.01
_RIDGE_PENALTY = 0.2
#: Rows times centres, so that learning stays quick on a large table; and the range of the centres' number.
_MOST_PAIRS = 40_000_000
_CENTRES = (100, 1_500)
#: The share of a row's surprise in its first odds, which allows for mistakes that the audit took for chance.
_SURPRISE = 0.15
#: The priors of the four coefficients. The second and third are logarithms: no answers make a higher score,
#: or a mistake nearby, speak for a row.
_PRIOR_MEANS = np.array([0.0, 0.0, np.log(2.0), 0.0])
_PRIOR_SPREADS = np.array([1.5, 0.9, 0.8, 0.5])
_IS_POSITIVE = np.array([False, True, True, False])
#: The error in log-odds of extrapolating to ordinary rows, before any of them is answered.
_EXTRAPOLATION = 0.8
_DRAWS = 400
_AVERAGED_ROWS = 1_000


class Answers(NamedTuple):
    """Sorted rows, whether each was wrong, and its true class as a column of the outlook, or -1 if none."""

    rows: Ints
    wrong: Mask
    codes: Ints


class Ridge:
    """Kernel ridge regression from the answered rows, with the most surprising of them as its centres.

    The kernel doubles between rows of the same given label, since mistakes have a direction.

    Attributes
    ----------
    left_out
        For each answered row, the shift of its given label that the other answers foretell.
    """

    def __init__(self, similarity: Similarity, given: Ints, rows: Ints, residuals: Floats) -> None:
        size = int(np.clip(_MOST_PAIRS // len(given), *_CENTRES))
        self._similarity, self._given = similarity, given
        self._centres = rows[np.argsort(-np.abs(residuals).sum(axis=1), kind="stable")[:size]]
        identity = np.eye(len(self._centres))
        root = cholesky(self._kernel(self._centres) + 1e-2 * identity, lower=True)
        features = solve_triangular(root, self._kernel(rows).T, lower=True)
        inner = cholesky(features @ features.T + _RIDGE_PENALTY * identity, lower=True)
        whitened = solve_triangular(inner, features, lower=True)
        projected = whitened @ residuals
        self._dual = solve_triangular(root.T, solve_triangular(inner.T, projected))
        own = residuals[np.arange(len(rows)), given[rows]]
        fitted = np.einsum("ij,ij->j", whitened, projected[:, given[rows]])
        self.left_out = own - (own - fitted) / (1 - np.einsum("ij,ij->j", whitened, whitened))

    def shifts(self, rows: Ints) -> Floats:
        """Rows by answers: the change in each answer's probability."""
        return self._kernel(rows) @ self._dual

    def own_shifts(self) -> Floats:
        """The same for every row's given label alone."""
        same = self._given[self._centres, None] == np.arange(self._dual.shape[1])
        return self._similarity.sums(self._centres, self._dual * (1 + same), self._given)

    def _kernel(self, rows: Ints) -> Floats:
        same = self._given[rows, None] == self._given[self._centres]
        return self._similarity.between(rows, self._centres) * (1.0 + same)


@dataclass(frozen=True, eq=False)
class Feedback:
    """What some answers say about the other rows.

    Attributes
    ----------
    chances
        The probability that each row is wrong, which is 0 or 1 for an answered one.
    rates
        Draws from the posterior of the share of wrong rows among the unanswered.
    """

    chances: Floats
    rates: Floats
    ridge: Ridge


class FeedbackModel:
    """What all reviews of one audit start from."""

    def __init__(self, assessment: Assessment, similarity: Similarity) -> None:
        self.outlook: Outlook = assessment.outlook()
        self._similarity = similarity
        odds = _log_odds((1 - _SURPRISE) * assessment.scores + _SURPRISE * self.outlook.surprise)
        beyond = _log_odds(self.outlook.surprise) - odds
        # The intercept is the odds of an ordinary row. Mistakes at the top then steepen the slope, and do not
        # lift the many rows that nobody has seen.
        some = slice(None, None, 1 + len(odds) // (10 * _AVERAGED_ROWS))
        self._ordinary = float(np.median(odds[some]))
        self._odds, self._beyond = odds - self._ordinary, beyond - np.median(beyond[some])

    @single_native_thread()
    def learn(self, answers: Answers) -> Feedback:
        rows = answers.rows
        ridge = Ridge(self._similarity, self.outlook.given, rows, self._residuals(answers))
        shifts = ridge.own_shifts()
        shifts[rows] = ridge.left_out
        features = np.array([np.ones(len(shifts)), self._odds, -shifts, self._beyond])
        means = _PRIOR_MEANS + np.array([self._ordinary, 0, 0, 0])
        mode, covariance = _logistic_posterior(features[:, rows].T, answers.wrong, means)
        chances = expit(_coefficients(mode) @ features)
        chances[rows] = answers.wrong

        rest = np.delete(np.arange(len(shifts)), rows)
        rng = np.random.default_rng(0)
        draws = _coefficients(rng.multivariate_normal(mode, covariance, _DRAWS, method="cholesky"))
        n_ordinary = np.count_nonzero(self._odds[rows] <= 0)
        draws[:, 0] += rng.normal(0, _EXTRAPOLATION / np.sqrt(1 + n_ordinary / 4), _DRAWS)
        # Evenly spaced ranks stand for all the rest.
        rest = rest[:: 1 + len(rest) // (20 * _AVERAGED_ROWS)]
        step = 1 + len(rest) // _AVERAGED_ROWS
        typical = rest[np.argsort(chances[rest], kind="stable")[step // 2 :: step]]
        rates = expit(draws @ features[:, typical]).sum(axis=1) / max(1, len(typical))
        return Feedback(chances, rates, ridge)

    def _residuals(self, answers: Answers) -> Floats:
        """Each answer less its expectation. Of an unknown class, one only knows that it is another."""
        expected, index = self.outlook.chances[answers.rows], np.arange(len(answers.rows))
        others = expected + 1e-9
        others[index, self.outlook.given[answers.rows]] = 0
        known = answers.codes[:, None] == np.arange(expected.shape[1])
        others /= np.maximum(others.sum(axis=1, keepdims=True), 1e-12)
        return np.where(answers.codes[:, None] >= 0, known, others) - expected


def _log_odds(chances: Floats) -> Floats:
    bounded = LEAST_CHANCE + (1 - 2 * LEAST_CHANCE) * chances
    return np.log(bounded / (1 - bounded))


def _coefficients(parameters: Floats) -> Floats:
    return np.where(_IS_POSITIVE, np.exp(parameters), parameters)


def _logistic_posterior(features: Floats, wrong: Mask, means: Floats) -> tuple[Floats, Floats]:
    """The mode and covariance of the parameters, by Fisher scoring and Laplace's approximation."""
    mode, precision = means.copy(), np.diag(_PRIOR_SPREADS**-2)
    for _ in range(100):
        coefficients = _coefficients(mode)
        chances, slopes = expit(features @ coefficients), features * np.where(_IS_POSITIVE, coefficients, 1)
        information = cho_factor(slopes.T * (chances * (1 - chances)) @ slopes + precision)
        step = cho_solve(information, slopes.T @ (wrong - chances) - precision @ (mode - means))
        mode += step / max(2, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-4:
            break
    return mode, cho_solve(information, np.eye(len(mode)))
