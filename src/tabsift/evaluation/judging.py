"""Train the user's learner with and without a change to the table, and reach a verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from tabsift.evaluation.baselines import guess, random_like
from tabsift.evaluation.folds import Fold, Folds, make_folds
from tabsift.evaluation.metrics import Metric, applicable_metrics, find_metric
from tabsift.evaluation.verdict import Verdict
from tabsift.learners import (
    Predictions,
    describe_learner,
    most_training_rows,
    resolve_learner,
    takes_weights,
    train,
)
from tabsift.learners.boosters import fits_on_threads
from tabsift.runtime.context import Context
from tabsift.table import Selection, Size, Table
from tabsift.table.sampling import stratified_sample

#: Makes the change anew on a fold's training rows, at the size that matches the written result.
Repeat: TypeAlias = Callable[[Table, Context, Size], Selection]

#: Folds whose results are this many times larger or smaller than the written one are worth a note.
_UNLIKE = 2.0


@dataclass(frozen=True, eq=False)
class Yardstick:
    """The user's model, metric and split. Groups, times and weights come with the table.

    Attributes
    ----------
    learner
        A name or an estimator.
    scoring
        A metric's name, a scikit-learn scorer, or ``None`` for the default.
    cv
        A scikit-learn splitter, a number of folds, or ``None`` for tabsift's own split.
    test
        The user's own held-out table, which only a verdict may see.
    """

    learner: Any
    scoring: Any = None
    cv: Any = None
    test: Table | None = None

    def metric(self, table: Table) -> Metric:
        return find_metric(self.scoring, table, self.learner)

    def folds(self, table: Table, seed: int) -> Folds:
        """Where a verdict is reached."""
        if self.test is not None:
            return Folds.against(table, self.test)
        return make_folds(table, np.random.default_rng(seed), cv=self.cv)

    def verdict(
        self, folds: Folds, untouched: Predictions, result: Predictions, random: Predictions
    ) -> Verdict:
        """From predictions for the folds' test rows."""
        table, deciding = folds.table, self.metric(folds.table)
        metrics = [deciding, *(m for m in applicable_metrics(table, self.learner) if m is not deciding)]
        guesses = {metric.name: guess(folds, metric) for metric in metrics}
        learner = describe_learner(self.learner, table.is_numeric)
        return Verdict.of(
            folds.truth, metrics, guesses, untouched, result, random, learner, folds.description
        )


class Judge:
    """Reaches verdicts on one set of folds. The learner is trained on the untouched table only once."""

    def __init__(self, folds: Folds, yardstick: Yardstick, context: Context, seed: int = 0) -> None:
        yardstick.metric(folds.table)  # A metric that does not fit is refused before the work.
        self._folds, self._yardstick, self._context, self._seed = folds, yardstick, context, seed
        self._most_rows = most_training_rows(yardstick.learner)
        self._untouched: dict[int, Predictions] = {}

    def on_written(self, written: Selection, repeat: Repeat) -> Verdict:
        """On a selection from the whole table, which each fold makes anew from its training rows.

        Held-out rows keep their given labels, wrong ones too, which lowers all scores alike.
        """
        table, ratios = self._folds.table, []

        def choose(fold: Fold) -> Selection:
            if fold.train is table:
                return written
            if written.size == table.everything.size:
                return fold.train.everything
            n_rows = max(2, round(len(written.rows) * fold.train.n_rows / table.n_rows))
            chosen = repeat(fold.train, self._context.aside(), Size(n_rows, len(written.columns)))
            ratios.append(len(chosen.rows) * len(chosen.columns) / (n_rows * len(written.columns)))
            return chosen

        verdict = self.on_chosen(choose)
        if ratios and not 1 / _UNLIKE <= (ratio := float(np.median(ratios))) <= _UNLIKE:
            self._context.note(
                f"The method is unstable on this table: the verdict's folds kept {ratio:.2g} times the share "
                "of cells that the result does, so the verdict is only a rough guide to this result."
            )
        return verdict

    def on_chosen(self, choose: Callable[[Fold], Selection]) -> Verdict:
        """On what `choose` selects from each fold's training rows."""
        folds, context, learner = self._folds, self._context, self._yardstick.learner
        by_fold = folds.map(
            lambda fold: self._sides(fold, choose(fold)), context, "Checking on held-out rows"
        )
        table, name = folds.table, describe_learner(learner, folds.table.is_numeric)
        is_sampled = max(len(split.train) for split in folds.splits) > self._most_rows
        if is_sampled:
            context.note(
                f"For the verdict, {name} learned from at most {self._most_rows:,} rows of each candidate."
            )
        if table.rows.weights is not None and not takes_weights(resolve_learner(learner, table.is_numeric)):
            context.note(f"The weights count in every score, but {name} learns without them.")
        sides = (Predictions.joined(side) for side in zip(*by_fold, strict=True))
        return replace(self._yardstick.verdict(folds, *sides), sample=self._most_rows if is_sampled else None)

    def _sides(self, fold: Fold, result: Selection) -> Sequence[Predictions]:
        """From the untouched table, the result, and a random selection like it."""
        known, aside = fold.train, self._context.aside()

        def predict(kept: Selection) -> Predictions:
            is_untouched = kept.size == known.everything.size
            if is_untouched and fold.number in self._untouched:
                return self._untouched[fold.number]
            sample = stratified_sample(
                known.strata[kept.rows], self._most_rows, np.random.default_rng(self._seed)
            )
            trained = train(self._yardstick.learner, known, Selection(kept.rows[sample], kept.columns), aside)
            predicted = trained.predict(fold.test, aside)
            return self._untouched.setdefault(fold.number, predicted) if is_untouched else predicted

        if result.size == known.everything.size:
            return [predict(result)] * 3
        chance = random_like(known, result, np.random.default_rng([self._seed, fold.number]))
        if fits_on_threads(resolve_learner(self._yardstick.learner, known.is_numeric), known):
            # The largest fit goes alone, so that it has every thread.
            return [predict(known.everything), *self._context.map(predict, [result, chance])]
        return self._context.map(predict, [known.everything, result, chance])


def judge(
    table: Table, written: Selection, repeat: Repeat, yardstick: Yardstick, context: Context, seed: int = 0
) -> Verdict:
    """`Judge.on_written`, on the yardstick's own folds."""
    return Judge(yardstick.folds(table, seed), yardstick, context, seed).on_written(written, repeat)
