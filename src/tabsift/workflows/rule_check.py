"""How rules do on rows they never saw, beside a guess and beside boosting."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tabsift.evaluation import Estimate, Fold, Folds, Scores, Verdict, Yardstick
from tabsift.learners import Predictions, resolve_learner, train
from tabsift.rules import RuleModel
from tabsift.rules.rated import RatedRules
from tabsift.rules.reliability import rest_on_few_rows
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.context import Context
from tabsift.table import Selection, Table
from tabsift.table.sampling import stratified_sample

#: Boosting grows a tree for each class, so it learns from at most so many rows times classes.
_BOOSTED_CELLS = 200_000
_MOST_BOOSTED_CLASSES = 50
#: Each node scans every bin of every column, however few its rows. Past so many columns times trees in a
#: round, boosting takes fewer and larger steps on coarser bins.
_MOST_SCANNED = 1000
_QUICK_BOOSTING = {"max_iter": 40, "learning_rate": 0.15, "max_bins": 32}


class FoldRules(NamedTuple):
    """The rules of one fold, their answers for its test rows, and which came from a rule on few rows."""

    model: RuleModel
    predictions: Predictions
    is_fragile: Mask

    @classmethod
    def of(cls, model: RuleModel, fold: Fold, context: Context) -> "FoldRules":
        labels, estimates, rules, _ = model.rules_.decide(fold.test, context)
        predictions = Predictions(estimates[:, 0]) if fold.test.is_numeric else Predictions(labels, estimates)
        is_fragile = np.append(rest_on_few_rows(model.rules_, fold.train), False)[rules]
        return cls(model, predictions, is_fragile)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Scores on held-out rows, against their given targets.

    Attributes
    ----------
    protocol
        How rows were held out, in words.
    score, guess, boosting
        Of the rules, of the best answer that reads no column, and of gradient boosting if it was trained.
    metrics
        The names and words of the metrics to show, the deciding one first.
    beats_guess
        Whether the rules are clearly better than the guess.
    confusion
        For classes, rows by given label code and predicted label code.
    fragile_accuracy
        How often the rules that rest on few rows were right, if they decided any row.
    """

    protocol: str
    score: Scores
    guess: Scores
    boosting: Scores | None = None
    metrics: dict[str, str] = field(default_factory=lambda: {"accuracy": "accuracy"})
    beats_guess: bool = True
    confusion: Ints | None = None
    fragile_accuracy: float | None = None

    @property
    def sides(self) -> dict[str, Scores]:
        """Each contestant's scores, under its name."""
        boosting = {"Gradient boosting": self.boosting} if self.boosting else {}
        return {"A guess": self.guess, "These rules": self.score} | boosting

    @property
    def guessed(self) -> str:
        """The guess's score on the deciding metric, to as many places as the rules' has."""
        name = next(iter(self.metrics))
        shown = self.score[name].show(self.guess[name].value)
        return shown if shown.strip("-0.") else shown.lstrip("-")

    @property
    def sentences(self) -> list[str]:
        """The conclusion in plain words."""
        name, words = next(iter(self.metrics.items()))
        others = f"a guess gets {self.guessed}"
        if self.boosting:
            others += f", and gradient boosting, which nobody can read, {_value(self.boosting[name])}"
        said = [f"Held-out {words}: {self.score[name]} ({self.protocol}); {others}."]
        if "accuracy" in self.score and name != "accuracy":
            said.append(
                f"Held-out accuracy: {self.score.accuracy}. Averaged by class: "
                f"{_value(self.score.balanced_accuracy)}. "
                f"Guessing the commonest class: {_value(self.guess.accuracy)}."
            )
        if not self.beats_guess:
            said.append(f"By {words}, the rules are not clearly better than a guess, so do not rely on them.")
        return said

    def to_dict(self, cleaning_gain: Estimate | None) -> dict[str, Any]:
        return {
            "protocol": self.protocol,
            "metric": next(iter(self.metrics)),
            **self.score.to_dict(),
            "baseline": self.guess.accuracy.value if "accuracy" in self.guess else None,
            "guess": self.guess.to_dict(),
            "boosting": self.boosting and self.boosting.to_dict(),
            "beats_guess": self.beats_guess,
            "cleaning_gain": cleaning_gain and cleaning_gain.to_dict(),
            "confusion": self.confusion,
        }


def score_rules(
    folds: Folds, found: list[FoldRules], yardstick: Yardstick, context: Context, seed: int
) -> HeldOut:
    """From each fold's rules."""
    table, truth = folds.table, folds.truth
    answers = Predictions.joined([fold.predictions for fold in found])
    boosted = _boosted(folds, context, seed) if table.n_classes <= _MOST_BOOSTED_CLASSES else None
    scoring = yardstick.scoring or _usual_metric(table, found[0].model)
    verdict = Yardstick(yardstick.learner, scoring).verdict(folds, boosted or answers, answers, answers)

    confusion = fragile_accuracy = None
    if not table.is_numeric:
        confusion = np.zeros((table.n_classes, table.n_classes), dtype=np.intp)
        np.add.at(confusion, (truth.y, answers.values), 1)
        fragile = truth.weights * np.concatenate([fold.is_fragile for fold in found])
        if fragile.any():
            fragile_accuracy = float(np.average(answers.values == truth.y, weights=fragile))
    return HeldOut(
        folds.description,
        verdict.result,
        verdict.guess,
        verdict.untouched if boosted else None,
        _shown_metrics(verdict),
        verdict.beats_guess,
        confusion,
        fragile_accuracy,
    )


def _usual_metric(table: Table, model: RuleModel) -> str:
    """Rates are judged by how they rank rows, and rules that only name a class by how often it is right."""
    return "r2" if table.is_numeric else "auc" if isinstance(model.rules_, RatedRules) else "accuracy"


def _shown_metrics(verdict: Verdict) -> dict[str, str]:
    return verdict.shown_metrics | ({"accuracy": "accuracy"} if "accuracy" in verdict.result else {})


def _boosted(folds: Folds, context: Context, seed: int) -> Predictions:
    def predict(fold: Fold) -> Predictions:
        known, aside = fold.train, context.aside()
        rows = stratified_sample(known.strata, most_rows, np.random.default_rng(seed))
        kept = Selection(rows, known.everything.columns)
        return train(learner, known, kept, aside).predict(fold.test, aside)

    table = folds.table
    learner = resolve_learner("boosting", table.is_numeric)
    if table.n_columns * (table.n_classes if table.n_classes > 2 else 1) > _MOST_SCANNED:
        learner.set_params(**_QUICK_BOOSTING)
        context.note(f"For the comparison, gradient boosting ran {learner.max_iter} rounds on coarse bins.")
    most_rows = _BOOSTED_CELLS // max(2, table.n_classes)
    if max(len(split.train) for split in folds.splits) > most_rows:
        context.note(f"For the comparison, gradient boosting learned from {most_rows:,} rows.")
    return folds.predict(predict, context, "Comparing with boosting")


def _value(estimate: Estimate) -> str:
    return estimate.show(estimate.value)
