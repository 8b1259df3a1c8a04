"""A quick model that measures what a defect does to a held-out score."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn import ensemble

from tabsift.evaluation import METRICS, Fold, Folds, Measurement, Metric, Split, find_metric, partition
from tabsift.learners import Predictions, train
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.table import Table

N_FOLDS = 3
_MOST_ROWS, _MOST_CELLS, _FEWEST_ROWS, _MOST_COLUMNS = 9_000, 400_000, 30, 2_000
#: Boosting grows a tree for each class, and a forest does not.
_MOST_BOOSTED_CLASSES = 3


@dataclass(frozen=True)
class Probe:
    """Small trees on a sample. They are weaker than a tuned model, but feel the same defects.

    Attributes
    ----------
    metric
        What effects are reported in. Detection never depends on it.
    effects
        Whether to measure them.
    """

    metric: Metric
    context: Context
    seed: int = 0
    effects: bool = True

    @classmethod
    def of(cls, table: Table, scoring: Any, context: Context, seed: int, effects: bool) -> "Probe":
        metric = usual_metric(table) if scoring is None else find_metric(scoring, table, "boosting")
        return cls(metric, context, seed, effects)

    @property
    def rng(self) -> np.random.Generator:
        """A fresh one, so that no check's result depends on which others ran."""
        return np.random.default_rng(self.seed)

    def sample(self, table: Table) -> Table:
        """Rows in their order, few enough to be quick. Units stay whole, unless they are large."""
        most = int(np.clip(_MOST_CELLS // max(1, table.n_columns), 600, _MOST_ROWS))
        if table.n_rows <= most:
            return table
        units = np.arange(table.n_rows) if table.rows.units is None else table.rows.units
        _, unit_of, sizes = np.unique(units, return_inverse=True, return_counts=True)
        rng = self.rng
        thinned = rng.random(table.n_rows) < most / min(len(sizes), 100) / sizes[unit_of]
        rows = np.flatnonzero(thinned)
        return table.take(
            np.sort(rows[np.argsort(rng.permutation(len(sizes))[unit_of[rows]], kind="stable")[:most]])
        )

    def folds(self, table: Table) -> Folds | None:
        """Folds of a sample that keep its units whole, or ``None`` if it is too small or wide to score."""
        sample = self.sample(table)
        n_units = sample.n_rows if sample.rows.units is None else len(np.unique(sample.rows.units))
        if (
            sample.n_rows < _FEWEST_ROWS
            or n_units < N_FOLDS
            or np.ptp(sample.y) == 0
            or table.n_columns > _MOST_COLUMNS
        ):
            return None
        return Folds(sample, partition(sample, N_FOLDS, self.rng))

    def effect_folds(self, table: Table) -> Folds | None:
        return self.folds(table) if self.effects else None

    def at_random(self, folds: Folds) -> Folds:
        """The same rows, split without regard to their units."""
        return replace(folds, splits=partition(with_units(folds.table, None), N_FOLDS, self.rng))

    def predict(self, folds: Folds) -> Predictions:
        def fit_and_predict(fold: Fold) -> Predictions:
            # Encoding text is slow, so it is read only where there is nothing else.
            is_text = fold.train.schema.is_text
            selection = replace(fold.train.everything, columns=np.flatnonzero(~is_text | is_text.all()))
            model = train(self._learner(fold.train), fold.train, selection, self.context)
            return model.predict(fold.test, self.context)

        return folds.predict(fit_and_predict, self.context)

    def measure(self, folds: Folds) -> Measurement:
        return self.metric.measure(folds.truth, self.predict(folds))

    def contrast(self, first: Measurement, how: str, second: Measurement, how_else: str) -> str:
        """Two scores in a sentence."""
        one, other = (score.estimate(self.metric.is_share) for score in (first, second))
        if not np.isfinite([one.value, other.value]).all():
            return ""
        return f"Held-out {self.metric.words} is {one} {how}, and {other} {how_else}."

    def split_effect(self, table: Table, how: str) -> str:
        """What a random split scores, beside one that keeps the table's units whole."""
        if (folds := self.effect_folds(table)) is None:
            return ""
        return self.contrast(
            self.measure(self.at_random(folds)), "on a random split", self.measure(folds), how
        )

    def _learner(self, table: Table) -> Any:
        if not table.is_numeric and table.n_classes > _MOST_BOOSTED_CLASSES:
            return ensemble.RandomForestClassifier(20, min_samples_leaf=2, random_state=self.seed)
        booster = (
            ensemble.HistGradientBoostingRegressor
            if table.is_numeric
            else ensemble.HistGradientBoostingClassifier
        )
        return booster(
            max_iter=30,
            learning_rate=0.2,
            max_leaf_nodes=31 if table.n_classes <= 2 else 15,
            min_samples_leaf=5 if table.n_rows < 1_000 else 10,
            l2_regularization=1.0,
            early_stopping=False,
            random_state=self.seed,
        )


def usual_metric(table: Table) -> Metric:
    """One that reads the same on any table, and however rare a class is."""
    return METRICS["r2" if table.is_numeric else "auc"]


def with_units(table: Table, units: Ints | None) -> Table:
    """The table with these units alone, and with no times, since the checks choose their own splits."""
    return replace(table, rows=replace(table.rows, units=units, times=None))


def in_stretches(table: Table, order: Ints) -> Folds:
    """Folds that each hold out one stretch of this order."""
    parts = np.array_split(order, N_FOLDS)
    return Folds(table, [Split(np.setdiff1d(order, part), np.sort(part)) for part in parts])
