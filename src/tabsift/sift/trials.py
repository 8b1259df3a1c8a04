"""Score selections on held-out rows, and test whether one holds up against another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from tabsift.evaluation import METRICS, Fold, Folds, Measurement, Yardstick, guess
from tabsift.learners import Predictions, Trained, most_training_rows
from tabsift.runtime.context import Context
from tabsift.sift.lag import Goal
from tabsift.sift.path import Step
from tabsift.sift.pool import Pool
from tabsift.sift.teacher import Teacher
from tabsift.table import Selection, Size, Table

#: The share by which the learner's loss may grow.
_TOLERANCE = 0.02
#: A model that only knows the classes' shares can look good on these metrics, so a second one is watched.
#: It may fall by so much, at the default tolerance.
_WATCHED = {"log_loss": ("auc", 0.0075), "accuracy": ("balanced_accuracy", 0.025)}
#: The loss of a nearly perfect model counts as this share of a guess's, or no change could be tolerated.
_LEAST_LOSS = 0.1


@dataclass(frozen=True, eq=False)
class Trial:
    """A selection in each fold, the size that they stand for in the whole table, and how they scored."""

    size: Size
    selections: Sequence[Selection]
    score: Measurement
    watched: Measurement | None
    error: float
    predicted: Predictions


class Check(NamedTuple):
    """A gain on held-out rows, and how far it may fall below zero. Its tests go from strict to mild."""

    gain: Measurement
    allowed: float

    @property
    def is_safe(self) -> bool:
        """It loses no more than is allowed, nor twice that with a standard error added."""
        return self.is_allowed and self.gain.value - self.gain.standard_error >= -2 * self.allowed

    @property
    def is_allowed(self) -> bool:
        return self.gain.value >= -self.allowed

    @property
    def is_plausible(self) -> bool:
        """For where other evidence speaks for the trial: chance may excuse twice what is allowed."""
        return self.gain.value + min(self.gain.standard_error, 2 * self.allowed) >= -self.allowed

    @property
    def fails(self) -> bool:
        """It loses more than is allowed, by more than chance explains."""
        return self.gain.value + self.gain.margin < -self.allowed


class Trials:
    """The folds of one table, ready to score selections from their training rows.

    Attributes
    ----------
    untouched
        The trial of all rows and columns or, for a slow learner, of a sample of the rows.
    default_tolerance
        Less for columns alone, which save less, and for an error rate, much of which is noise.
    keeps_sizes
        Whether a fold keeps as many rows as the result will, and not the same share of its own.
    """

    def __init__(
        self,
        folds: Folds,
        yardstick: Yardstick,
        keeps_sizes: bool,
        only_columns: bool,
        seed: int,
        context: Context,
    ) -> None:
        self.table, self.metric = folds.table, yardstick.metric(folds.table)
        self.keeps_sizes = keeps_sizes
        self.default_tolerance = _TOLERANCE / 2 if only_columns or self.metric.is_share else _TOLERANCE
        self._truth, self._context = folds.truth, context

        def prepare(fold: Fold) -> tuple[Pool, Table, Table]:
            pool = Pool(fold.train, yardstick.learner, seed + fold.number)
            return pool, pool.as_readable(fold.test), fold.test

        self.pools: Sequence[Pool]
        self.pools, self._tests, self._raw_tests = zip(*folds.map(prepare, context), strict=True)
        self._watched, self._allowed_fall = _WATCHED.get(self.metric.name, ("", 0.0))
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

    def lag_behind(self, teachers: Sequence[Teacher], goal: Goal) -> Callable[[Trial], float] | None:
        """What gives a trial's lag, on the metrics that a teacher can foresee.

        The lag is the loss that the teachers expect of a trial beyond their own, as a share of the untouched
        table's loss. No held-out label enters it, so it is far steadier than the score.
        """
        if self.metric.name not in ("log_loss", "accuracy"):
            return None
        pairs = zip(teachers, self._raw_tests, strict=True)
        taught = np.concatenate([teacher.predict(test, self._context) for teacher, test in pairs])
        weights = self._truth.weights / (self._loss(self.untouched) or 1)
        return cache(lambda trial: float(weights @ goal.distances(taught, trial.predicted)))

    def seconds(self, trial: Trial) -> float:
        """How long the learner took to train in the first fold."""
        return self.pools[0].seconds[trial.selections[0].size]

    def gain(self, trial: Trial, over: Trial) -> Measurement:
        return self.metric.gain(trial.score, over.score)

    def holds_up(self, trial: Trial, against: Trial, tolerance: float) -> bool:
        """Whether the trial is safe on each metric."""
        return all(check.is_safe for check in self.checks(trial, against, tolerance))

    def falls_short(self, trial: Trial, against: Trial, tolerance: float) -> bool:
        """Whether the trial clearly fails on any metric."""
        return any(check.fails for check in self.checks(trial, against, tolerance))

    def checks(self, trial: Trial, against: Trial, tolerance: float) -> list[Check]:
        """On the metric, and on the one that is watched beside it."""
        checks = [Check(self.gain(trial, against), tolerance * self._loss(against))]
        if trial.watched and against.watched:
            allowed = self._allowed_fall * tolerance / self.default_tolerance
            checks.append(Check(trial.watched - against.watched, allowed))
        return checks

    def _loss(self, trial: Trial) -> float:
        return max(self.metric.loss(trial.score.value), _LEAST_LOSS * self.metric.loss(self._guess.value))

    def step(self, trial: Trial, random: Trial | None, chosen: bool) -> Step:
        margin = self.gain(trial, self.untouched).margin
        by_chance = random.score.value if random else np.nan
        return Step(*trial.size, trial.error, chosen, trial.score.value, margin, by_chance)
