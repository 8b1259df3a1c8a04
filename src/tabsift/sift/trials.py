"""Score selections on held-out rows, and the one rule that says whether a selection holds up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tabsift.evaluation import METRICS, Fold, Folds, Measurement, Yardstick, guess
from tabsift.learners import Predictions, Trained, most_training_rows
from tabsift.runtime.arrays import Floats
from tabsift.runtime.context import Context
from tabsift.sift.lag import divergence
from tabsift.sift.path import Step
from tabsift.sift.pool import Pool
from tabsift.sift.teacher import Teacher
from tabsift.table import Selection, Size, Table

#: The share by which the learner's loss may grow.
TOLERANCE = 0.02
#: A model that only knows the classes' shares can look good on these metrics, so a second one is watched.
#: It may fall by so much, at the default tolerance.
_WATCHED = {"log_loss": ("auc", 0.0075), "accuracy": ("balanced_accuracy", 0.025)}
#: The loss of a nearly perfect model counts as this share of a guess's, or no change could be tolerated.
_LEAST_LOSS = 0.1


@dataclass(frozen=True, eq=False)
class Trial:
    """A selection in each fold, the size that they stand for in the whole table, and how they scored.

    Attributes
    ----------
    lag
        How much more log loss a teacher expects of it than of the untouched table. This is biased, but far
        steadier than the labels of a small holdout, so it stops a selection from passing by luck.
    """

    size: Size
    selections: Sequence[Selection]
    score: Measurement
    watched: Measurement | None
    error: float
    predicted: Predictions
    lag: float = 0.0


class Trials:
    """The folds of one table, ready to score selections from their training rows.

    Attributes
    ----------
    untouched
        The trial of all rows and columns or, for a slow learner, of a sample of the rows.
    allowed_fall
        How far the second metric that is watched may fall.
    keeps_sizes
        Whether a fold keeps as many rows as the result will, and not the same share of its own.
    """

    def __init__(
        self, folds: Folds, yardstick: Yardstick, keeps_sizes: bool, seed: int, context: Context
    ) -> None:
        self.table, self.metric = folds.table, yardstick.metric(folds.table)
        self.keeps_sizes = keeps_sizes
        self._truth, self._context = folds.truth, context

        def prepare(fold: Fold) -> tuple[Pool, Table, Table]:
            pool = Pool(fold.train, yardstick.learner, seed + fold.number)
            return pool, pool.as_readable(fold.test), fold.test

        self.pools: Sequence[Pool]
        self.pools, self._tests, self._raw_tests = zip(*folds.map(prepare, context), strict=True)
        self._watched, self.allowed_fall = _WATCHED.get(self.metric.name, ("", 0.0))
        self._guess = self.metric.measure(self._truth, guess(folds, self.metric))
        self.most_rows = most_training_rows(yardstick.learner)
        self.is_sampled = any(pool.table.n_rows > self.most_rows for pool in self.pools)
        everything = [
            Selection(
                pool.sample(self.most_rows // 4 if pool.is_slow else self.most_rows),
                self.table.everything.columns,
            )
            for pool in self.pools
        ]
        self.untouched = self.run(self.table.everything.size, everything, "Training on the untouched table")

    def run(self, size: Size, selections: Sequence[Selection], label: str = "") -> Trial:
        """Train the learner on each fold's selection, and score it."""
        students = self._context.map(
            lambda fold: self.pools[fold].train(selections[fold], self._context),
            range(len(self.pools)),
            label,
        )
        return self.score(size, selections, students)

    def score(self, size: Size, selections: Sequence[Selection], students: Sequence[Trained]) -> Trial:
        context, truth = self._context, self._truth
        predicted = Predictions.joined(
            context.map(lambda fold: students[fold].predict(self._tests[fold], context), range(len(students)))
        )
        watched = METRICS[self._watched].measure(truth, predicted) if self._watched else None
        plain = METRICS["rmse" if self.table.is_numeric else "accuracy"]
        error = plain.loss(plain.measure(truth, predicted).value)
        return Trial(size, selections, self.metric.measure(truth, predicted), watched, error, predicted)

    def taught(self, teachers: Sequence[Teacher]) -> Floats:
        """What each fold's teacher says about its held-out rows."""
        pairs = zip(teachers, self._raw_tests, strict=True)
        return np.concatenate([teacher.predict(test, self._context) for teacher, test in pairs])

    def with_lag(self, trial: Trial, taught: Floats) -> Trial:
        ours, theirs = (divergence(taught, each.predicted) for each in (trial, self.untouched))
        return replace(trial, lag=float(self._truth.weights @ (ours - theirs)))

    def default_tolerance(self, only_columns: bool) -> float:
        """Less for columns alone, which save less, and for an error rate, much of which is noise."""
        return TOLERANCE / 2 if only_columns or self.metric.is_share else TOLERANCE

    def seconds(self, trial: Trial) -> float:
        """How long the learner took to train in the first fold."""
        return self.pools[0].seconds[trial.selections[0].size]

    def gain(self, trial: Trial, over: Trial) -> Measurement:
        return self.metric.gain(trial.score, over.score)

    def holds_up(self, trial: Trial, against: Trial, tolerance: float) -> bool:
        """Whether the trial loses no more than is allowed, nor twice that with a standard error added."""
        checks = self._checks(trial, against, tolerance)
        return trial.lag - against.lag <= checks[0][1] and all(
            gain.value >= -allowed and gain.value - gain.standard_error >= -2 * allowed
            for gain, allowed in checks
        )

    def may_hold_up(self, trial: Trial, against: Trial, tolerance: float) -> bool:
        """A milder test, where other evidence speaks for the trial: chance may excuse twice the tolerance."""
        (gain, allowed), *watched = self._checks(trial, against, tolerance)
        excused = min(gain.standard_error, 2 * allowed)
        return gain.value + excused >= -allowed and all(fall.value >= -most for fall, most in watched)

    def falls_short(self, trial: Trial, against: Trial, tolerance: float) -> bool:
        """Whether the trial loses more than is allowed, by more than chance explains."""
        checks = self._checks(trial, against, tolerance)
        return any(gain.value + gain.margin < -allowed for gain, allowed in checks)

    def _checks(self, trial: Trial, against: Trial, tolerance: float) -> list[tuple[Measurement, float]]:
        """The gain on each metric, and how far it may fall below zero."""
        loss = max(self.metric.loss(against.score.value), _LEAST_LOSS * self.metric.loss(self._guess.value))
        checks = [(self.gain(trial, against), tolerance * loss)]
        if trial.watched and against.watched:
            checks.append(
                (trial.watched - against.watched, self.allowed_fall * max(1, tolerance / TOLERANCE))
            )
        return checks

    def step(self, trial: Trial, random: Trial | None, chosen: bool) -> Step:
        margin = self.gain(trial, self.untouched).margin
        by_chance = random.score.value if random else np.nan
        return Step(*trial.size, trial.error, chosen, trial.score.value, margin, by_chance)
