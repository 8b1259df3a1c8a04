"""Does a change to a table help? The answer, from predictions for rows that the change never saw."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from tabsift.evaluation.formulas import auc_by_rows, recalls
from tabsift.evaluation.measurement import Estimate, Measurement, Truth
from tabsift.evaluation.metrics import METRICS, Metric
from tabsift.learners import Predictions
from tabsift.table import Task

#: A change of less than this share of the untouched table's loss is a tie, however many rows confirm it.
NEGLIGIBLE = 0.02
#: A loss of recall or balanced accuracy counts against a result from this size on.
NOTABLE_RECALL = 0.05


class Scores(dict[str, Estimate]):
    """An estimate for each metric that applies, by name or as an attribute."""

    def __getattr__(self, name: str) -> Estimate:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def to_dict(self) -> dict[str, dict[str, float]]:
        return {name: estimate.to_dict() for name, estimate in self.items()}


class RecallLoss(NamedTuple):
    """A clear loss on one rare class or, with no `label`, on the classes' mean."""

    label: Any
    before: float
    after: float


@dataclass(frozen=True, repr=False)
class Verdict:
    """Held-out scores of a guess, the untouched table, the result, and a random subset of the result's size.

    Attributes
    ----------
    outcome
        ``"helps"``, ``"ties"`` or ``"hurts"``.
    metric
        The name of the metric that decided it.
    guess, untouched, result, random
        For each metric that applies, a ``value`` and the ``margin`` of its 95% interval. The guess knows
        the training labels and no column.
    gain
        The result less the untouched table, paired row by row, so its margins are the narrower ones.
    beats_guess
        Whether the result is clearly better than the guess.
    predicts
        Whether the columns were seen to say anything about the target, with or without the change.
    recall_loss
        The clear loss on rare classes that makes the outcome "hurts", if there is one.
    classifier, protocol
        What was trained, and how rows were held out, in words.
    sample
        The number of random rows that stood for the untouched table, if it was too large to learn from.
    """

    outcome: Literal["helps", "ties", "hurts"]
    metric: str
    guess: Scores
    untouched: Scores
    result: Scores
    random: Scores
    gain: Scores
    beats_guess: bool
    predicts: bool
    recall_loss: RecallLoss | None
    classifier: str
    protocol: str
    sample: int | None = None

    @classmethod
    def of(
        cls,
        truth: Truth,
        metrics: list[Metric],
        guesses: Mapping[str, Predictions],
        untouched: Predictions,
        result: Predictions,
        random: Predictions,
        classifier: str,
        protocol: str,
    ) -> Verdict:
        """From predictions for the rows of `truth`. The first metric decides; each has a guess of its own."""
        metric = metrics[0]
        guessed = {m.name: m.measure(truth, guesses[m.name]) for m in metrics}
        before, after, chance = (
            {m.name: m.measure(truth, predicted) for m in metrics}
            for predicted in (untouched, result, random)
        )

        def informs(predicted: Predictions, measured: dict[str, Measurement]) -> bool:
            if metric.task is Task.NUMBERS:
                return _is_clear(guessed["rmse"] - measured["rmse"])
            if len(truth.target.classes) == 2:
                return _is_clear(measured["auc"] - guessed["auc"])
            return _is_clear(auc_by_rows(truth, predicted) - auc_by_rows(truth, guesses["auc"]))

        # Where labels drift, a result can beat the guess by its class shares alone. Ranking rows cannot.
        is_informed = informs(result, after)
        beats_guess = _is_clear(metric.gain(after[metric.name], guessed[metric.name])) and (
            metric.task is Task.NUMBERS or is_informed
        )
        predicts = beats_guess or is_informed or informs(untouched, before)
        recall_loss = (
            _recall_loss(truth, untouched, result) if predicts and metric.task is Task.CLASSES else None
        )

        gain = metric.gain(after[metric.name], before[metric.name])
        clear = _clear_change(metric, gain, before[metric.name])
        outcome: Literal["helps", "ties", "hurts"] = "ties"
        if gain.value < -clear or recall_loss:
            outcome = "hurts"
        elif gain.value > clear and beats_guess:
            outcome = "helps"

        def scores(measured: dict[str, Measurement]) -> Scores:
            return Scores({m.name: measured[m.name].estimate(m.is_share) for m in metrics})

        change = {name: after[name] - before[name] for name in after}
        sides = scores(guessed), scores(before), scores(after), scores(chance), scores(change)
        return cls(outcome, metric.name, *sides, beats_guess, predicts, recall_loss, classifier, protocol)

    @property
    def shown_metrics(self) -> dict[str, str]:
        """The names and words of the metrics to show: the deciding one first."""
        names = [self.metric, "auc", "balanced_accuracy", "rmse", "r2"]
        return {
            n: METRICS[n].words if n in METRICS else n.replace("_", " ") for n in names if n in self.result
        }

    @property
    def baseline(self) -> str:
        """What the result is compared with, in words that can follow "the" or start a line."""
        return f"sample of {self.sample:,} rows" if self.sample else "untouched table"

    @property
    def sentence(self) -> str:
        """The conclusion in plain words."""
        before, after, guess = (side[self.metric] for side in (self.untouched, self.result, self.guess))
        words, opening = self.shown_metrics[self.metric], f"For {self.classifier}, the"
        change = f"held-out {words} goes from {before.show(before.value)} to {after.show(after.value)}"
        guessing = f"a guess gets {guess.show(guess.value)}"
        if is_same := self.result == self.untouched:
            change = f"held-out {words} is {after.show(after.value)} either way"
        if loss := self.recall_loss:
            what = "balanced accuracy" if loss.label is None else f"recall of class {loss.label!r}"
            change = f"held-out {what} falls from {loss.before:.1%} to {loss.after:.1%}"
        if self.outcome == "hurts":
            own, chance = after.show(after.value), after.show(self.random[self.metric].value)
            return (
                f"{opening} result hurts: {change}, so leave the table alone if you can. "
                f"If you need this size, its {words} is {own}, and a random subset's is {chance}."
            )
        if self.outcome == "helps":
            helps = f"beats the {self.baseline}" if self.sample else "helps"
            return f"{opening} result {helps}: {change}, and {guessing}."
        if not self.predicts and self._leaves_open:
            return f"{opening} held-out rows or groups are too few to tell: {change}, and {guessing}."
        if not self.predicts:
            return f"{opening} columns predict nothing that holds on new rows: {change}, and {guessing}."
        if not self.beats_guess:
            return f"{opening} result is not clearly better than a guess: {change}, and {guessing}."
        if is_same:
            return f"{opening} result ties with the {self.baseline}: {change}, and {guessing}."
        gain = self.gain[self.metric]
        size = "too little to matter"
        if abs(gain.value) <= gain.margin:
            size = f"within chance (± {before.show(gain.margin).replace('%', ' points')})"
        return f"{opening} result ties with the {self.baseline}: {change}, which is {size}."

    @property
    def _leaves_open(self) -> bool:
        """Whether the interval reaches from a guess to a perfect model."""
        scores = self.untouched["auc" if "auc" in self.untouched else "r2"]
        return scores.value + scores.margin >= 1

    def __repr__(self) -> str:
        return self.sentence

    def to_dict(self) -> dict[str, Any]:
        """The verdict as plain data."""
        plain = {
            name: value.to_dict() if isinstance(value, Scores) else value
            for name, value in vars(self).items()
        }
        return plain | {
            "sentence": self.sentence,
            "recall_loss": self.recall_loss and self.recall_loss._asdict(),
        }


def hurts(truth: Truth, metric: Metric, untouched: Predictions, result: Predictions) -> bool:
    """Whether the result is clearly worse on the metric or on rare classes: a verdict's two tests of harm."""
    before = metric.measure(truth, untouched)
    gain = metric.gain(metric.measure(truth, result), before)
    if gain.value < -_clear_change(metric, gain, before):
        return True
    return metric.task is Task.CLASSES and _recall_loss(truth, untouched, result) is not None


def _is_clear(lead: Measurement) -> bool:
    return lead.value > lead.margin


def _clear_change(metric: Metric, gain: Measurement, before: Measurement) -> float:
    return max(gain.margin, NEGLIGIBLE * metric.loss(before.value))


def _recall_loss(truth: Truth, untouched: Predictions, result: Predictions) -> RecallLoss | None:
    """A rare class has under half of an even share. The more there are, the clearer the loss must be."""
    present = np.flatnonzero(truth.class_shares)
    rare = present[truth.class_shares[present] < 0.5 / len(present)]
    labels = truth.target.classes.tolist()
    trials = [(labels[code], np.array([code]), 1 - 0.05 / len(rare)) for code in rare] + [
        (None, present, 0.95)
    ]
    for label, classes, confidence in trials:
        before, after = recalls(truth, untouched, classes), recalls(truth, result, classes)
        if (loss := before - after).value > max(loss.margin_at(confidence), NOTABLE_RECALL):
            return RecallLoss(label, before.value, after.value)
    return None
