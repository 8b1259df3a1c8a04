"""Does reducing a table help? The answer on rows that the reduction never saw."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from operator import call
from typing import Any, Literal, TypeAlias

import numpy as np

from tabsift.learners import describe_classifier, most_training_rows, train
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.table import Selection, Table
from tabsift.table.sampling import describe_splits, stratified_sample, validation_splits
from tabsift.table.scoring import balancing_weights, mean_and_standard_error

Reduce: TypeAlias = Callable[[Table, Context], Selection]

_FOLDS = 5
_Z_95 = 1.96
#: A loss of balanced accuracy counts against a result from this size on.
_NOTABLE_IMBALANCE = 0.05


@dataclass(frozen=True)
class Estimate:
    """A share, and the half-width of its 95% interval."""

    value: float
    margin: float

    @classmethod
    def of(cls, outcomes: Floats, weights: Floats) -> "Estimate":
        """From an outcome for each held-out row, with weights that sum to 1."""
        mean, standard_error = mean_and_standard_error(outcomes, weights)
        # As if one more row had gone the other way, or a few unanimous rows would seem certain.
        return cls(mean, _Z_95 * float(np.hypot(standard_error, weights.mean())))

    def __str__(self) -> str:
        return f"{self.value:.1%} ± {100 * self.margin:.1f}"


@dataclass(frozen=True)
class Score:
    accuracy: Estimate
    balanced_accuracy: Estimate


@dataclass(frozen=True)
class Verdict:
    """Held-out scores of the untouched table, the result, and a random subset of the result's size.

    Attributes
    ----------
    gain
        The result less the untouched table, paired row by row, so its margin is the narrower one.
    protocol
        How rows were held out, in words.
    """

    classifier: str
    protocol: str
    untouched: Score
    result: Score
    random: Score
    gain: Score

    @property
    def outcome(self) -> Literal["helps", "ties", "hurts"]:
        accuracy = self.gain.accuracy
        if accuracy.value < -accuracy.margin or self._neglects_small_classes:
            return "hurts"
        return "helps" if accuracy.value > accuracy.margin else "ties"

    @property
    def sentence(self) -> str:
        """The conclusion in plain words."""
        measure = "balanced_accuracy" if self._neglects_small_classes else "accuracy"
        before, after, gain = (getattr(score, measure) for score in (self.untouched, self.result, self.gain))
        change = f"held-out {measure.replace('_', ' ')} goes from {before.value:.1%} to {after.value:.1%}"
        if self.outcome == "ties":
            chance = f"which is within chance (± {100 * gain.margin:.1f} points)"
            return f"For {self.classifier}, the result ties with the untouched table: {change}, {chance}."
        advice = ", so leave the table alone" if self.outcome == "hurts" else ""
        return f"For {self.classifier}, the result {self.outcome}: {change}{advice}."

    @property
    def _neglects_small_classes(self) -> bool:
        balanced = self.gain.balanced_accuracy
        return balanced.value < -max(balanced.margin, _NOTABLE_IMBALANCE)

    def to_dict(self) -> dict[str, Any]:
        return {"outcome": self.outcome, "sentence": self.sentence, **asdict(self)}


def judge(
    table: Table,
    reduce: Reduce,
    classifier: Any,
    context: Context,
    seed: int = 0,
    alongside: Callable[[], object] | None = None,
) -> Verdict:
    """Redo the reduction inside each fold, and score the classifier on every held-out row.

    Held-out rows keep their given labels, wrong ones too, which lowers all three scores alike.
    `alongside` is work of about one fold's size. It starts first, and shares the threads if folds fill them.
    """
    rng = np.random.default_rng(seed)
    sample = stratified_sample(table.labels, most_training_rows(classifier), rng)
    splits = [
        (sample[known], sample[held_out])
        for known, held_out in validation_splits(table.labels[sample], _FOLDS, rng)
    ]

    def predict_fold(fold: int) -> Ints:
        known, held_out = table.split(*splits[fold])
        aside = context.aside()
        result = reduce(known, aside)
        chance = random_selection(
            known, len(result.rows), len(result.columns), np.random.default_rng([seed, fold])
        )
        selections = (known.everything, result, chance)
        return np.array(
            [train(classifier, known, kept, aside).classify(held_out, aside) for kept in selections]
        )

    tasks: list[Callable[[], Any]] = [partial(predict_fold, fold) for fold in range(len(splits))]
    if alongside and 1 < context.threads <= len(splits):
        tasks.insert(0, alongside)
    elif alongside:
        alongside()
    predicted = np.hstack(context.map(call, tasks, "Checking on held-out rows")[-len(splits) :])
    truth = table.labels[np.concatenate([held_out for _, held_out in splits])]
    untouched, result, chance = (predicted == truth).astype(float)
    plain, balanced = np.full(len(truth), 1 / len(truth)), balancing_weights(truth)
    scores = [
        Score(Estimate.of(outcomes, plain), Estimate.of(outcomes, balanced))
        for outcomes in (untouched, result, chance, result - untouched)
    ]
    protocol = describe_splits(splits)
    if len(sample) < table.n_rows:
        protocol += f", within a sample of {len(sample):,}"
    return Verdict(describe_classifier(classifier), protocol, *scores)


def random_selection(table: Table, n_rows: int, n_columns: int, rng: np.random.Generator) -> Selection:
    """So many rows, stratified, on so many columns, all by chance."""
    columns = rng.choice(table.n_columns, n_columns, replace=False)
    return Selection.of(stratified_sample(table.labels, n_rows, rng), columns)
