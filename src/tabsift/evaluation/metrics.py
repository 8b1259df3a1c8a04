"""The metrics by name, ours and scikit-learn's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from tabsift.estimators.constraints import NONE, Constraint
from tabsift.evaluation import formulas
from tabsift.evaluation.measurement import Measurement, Truth
from tabsift.learners import Predictions, describe_learner, has_probabilities
from tabsift.runtime.errors import InputError, suggestion
from tabsift.table import Table, Task

#: What a ``scoring`` parameter may be.
SCORING = (
    Constraint("a metric's name or a scorer", lambda v: isinstance(v, str | Metric) or callable(v)) | NONE
)


@dataclass(frozen=True)
class Metric:
    """A way to score predictions.

    Attributes
    ----------
    name, words
        What JSON and a sentence call it.
    perfect
        The best value that it can take.
    """

    name: str
    words: str
    task: Task
    measure: Callable[[Truth, Predictions], Measurement]
    perfect: float = 1.0
    higher_is_better: bool = True
    is_share: bool = False

    def gain(self, new: Measurement, old: Measurement) -> Measurement:
        """How much better `new` is, paired unit by unit."""
        return new - old if self.higher_is_better else old - new

    @property
    def loss_words(self) -> str:
        """What `loss` gives."""
        if self.name == "accuracy":
            return "error"
        return self.words.removeprefix("neg ") if self.perfect == 0 else f"1 − {self.words}"

    def loss(self, value: float) -> float:
        """How far a value is from perfect; lower is better whatever the metric."""
        return self.perfect - value if self.higher_is_better else value - self.perfect


METRICS = {
    metric.name: metric
    for metric in (
        Metric("log_loss", "log loss", Task.CLASSES, formulas.log_loss, 0.0, higher_is_better=False),
        Metric("auc", "AUC", Task.CLASSES, formulas.auc),
        Metric("average_precision", "average precision", Task.CLASSES, formulas.average_precision),
        Metric("accuracy", "accuracy", Task.CLASSES, formulas.accuracy, is_share=True),
        Metric(
            "balanced_accuracy", "balanced accuracy", Task.CLASSES, formulas.balanced_accuracy, is_share=True
        ),
        Metric("f1", "F1", Task.CLASSES, formulas.f1),
        Metric("rmse", "RMSE", Task.NUMBERS, formulas.rmse, 0.0, higher_is_better=False),
        Metric("mae", "MAE", Task.NUMBERS, formulas.mae, 0.0, higher_is_better=False),
        Metric("r2", "R²", Task.NUMBERS, formulas.r2),
    )
}
_SCIKIT_LEARN_NAMES = {
    "neg_log_loss": "log_loss",
    "roc_auc": "auc",
    "roc_auc_ovr": "auc",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
}


def find_metric(scoring: Any, table: Table, learner: Any) -> Metric:
    """The metric of this name or scorer, checked against the target and the learner.

    The default is RMSE for numbers, log loss for a classifier with probabilities, and otherwise accuracy.
    """
    SCORING.check("scoring", scoring)
    task = table.schema.target.task
    if scoring is None:
        return METRICS[
            "rmse" if table.is_numeric else "log_loss" if has_probabilities(learner) else "accuracy"
        ]
    name = scoring.strip().lower().replace("-", "_") if isinstance(scoring, str) else ""
    metric = scoring if isinstance(scoring, Metric) else METRICS.get(_SCIKIT_LEARN_NAMES.get(name, name))
    if metric is None:
        return _from_scorer(name or scoring, task)
    if metric.task is not task:
        fitting = ", ".join(other.name.replace("_", "-") for other in METRICS.values() if other.task is task)
        raise InputError(
            f"The target holds {task}, and {metric.words} is for {metric.task}. Choose from {fitting}."
        )
    if metric not in applicable_metrics(table, learner):
        raise InputError(f"Log loss needs probabilities, and {describe_learner(learner)} gives none.")
    return metric


def applicable_metrics(table: Table, learner: Any) -> list[Metric]:
    fitting = [metric for metric in METRICS.values() if metric.task is table.schema.target.task]
    return [metric for metric in fitting if metric.name != "log_loss" or has_probabilities(learner)]


def _from_scorer(scoring: Any, task: Task) -> Metric:
    from sklearn.metrics import get_scorer, get_scorer_names

    from tabsift.evaluation.scorers import by_scorer

    if isinstance(scoring, str) and scoring not in get_scorer_names():
        raise InputError(
            f"There is no metric {scoring!r}. {suggestion(scoring, [*METRICS, *get_scorer_names()])}"
        )
    name, scorer = scoring if isinstance(scoring, str) else "score", get_scorer(scoring)
    perfect = float(getattr(scorer, "_sign", 1) > 0)  # A negated loss is 0 at best.
    return Metric(name, name.replace("_", " "), task, partial(by_scorer, scorer), perfect)
