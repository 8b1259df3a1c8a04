"""How likely each class label is to be wrong."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tabsift.labels.assessment import CEILING, Assessment, Outlook, flag, likeliest_other
from tabsift.labels.distinct import distinct_rows, merged
from tabsift.labels.noise import NoiseModel, fit_noise
from tabsift.labels.panel import Panel, column_importance, fit_panel
from tabsift.labels.user_predictions import cross_validated
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.errors import InputError
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Table
from tabsift.table.sampling import stratified_sample

#: The labels of a class with fewer units are taken as given: with one left out, too little remains of it.
LEAST_CLASS = 3
#: Rows times classes. Three such arrays are kept.
MAX_PROBABILITIES = 200_000_000
#: Mistakes that follow the columns leave no trace in them, so no table is ever cleared.
_LEAST_BELIEF = 0.2
#: A review compares rows by what is predicted for so many of the largest classes.
_EVIDENCE_CLASSES = 16
_FITTED_PROBABILITIES = 200_000
_INFERRED_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class ClassModel:
    """All that an audit has learned, with which it can score further rows.

    Attributes
    ----------
    panel
        The learners, unless the probabilities came from the user.
    judged
        Which classes were large enough to judge.
    """

    panel: Panel | None
    noise: NoiseModel
    judged: Mask
    importance: Floats

    def assess(self, table: Table, context: Context) -> "ClassAssessment":
        """Rows with the audited columns, of which the audit saw neither them nor their units."""
        if self.panel is None:
            raise InputError("This audit has no learners of its own, so it cannot score further rows.")
        return self.weigh(self.panel.probabilities(table, context), table.labels)

    @single_native_thread()
    def weigh(self, predicted: Floats, labels: Ints) -> "ClassAssessment":
        """Weigh each label against these out-of-fold probabilities. No row's score depends on another's."""
        n_rows, n_classes = predicted.shape
        (prior, posterior), rivals = np.empty((2, n_rows, n_classes)), np.empty(n_rows, np.intp)
        for part in blocks(n_rows, _INFERRED_AT_ONCE // n_classes):
            prior[part], posterior[part] = self.noise.infer(predicted[part], labels[part])
            rivals[part] = likeliest_other(posterior[part], labels[part])
        unjudged = np.flatnonzero(~self.judged[labels])
        posterior[unjudged] = labels[unjudged, None] == np.arange(n_classes)

        belief = max(_LEAST_BELIEF, CEILING * self.noise.belief)
        scores = belief * (1 - posterior[np.arange(n_rows), labels]).clip(0, 1)
        flagged = flag(scores, labels)
        largest = np.argsort(-np.bincount(labels, minlength=n_classes), kind="stable")[:_EVIDENCE_CLASSES]
        return ClassAssessment(
            scores=scores,
            flagged=flagged,
            ambiguous=(predicted.argmax(axis=1) != labels) & ~flagged,
            rivals=rivals,
            evidence=np.log(predicted[:, largest] + 0.01, dtype=np.float32),
            importance=self.importance,
            conclusive=self.noise.conclusive,
            labels=labels,
            predicted=predicted,
            prior=prior,
            posterior=posterior,
            model=self,
        )


@dataclass(frozen=True, eq=False)
class ClassAssessment(Assessment):
    """The assessment of class labels, by label code.

    Attributes
    ----------
    predicted
        Rows by classes: the probability of each given label, from learners that never saw the row's own.
    prior, posterior
        Rows by classes: the probability of each true class, from the features alone and with the label.
        Both suppose that the table has mistakes. The scores allow that it may have none.
    """

    labels: Ints
    predicted: Floats
    prior: Floats
    posterior: Floats
    model: ClassModel

    @property
    def flips(self) -> Floats:
        """True classes by given labels: the probability of each."""
        return self.model.noise.flips

    @property
    def suggested(self) -> Ints:
        """The rival of a flagged row, and the given label of any other."""
        return np.where(self.flagged, self.rivals, self.labels)

    def outlook(self) -> Outlook:
        # The posterior trusts the given label more than real mistakes deserve, and the prediction not at all.
        chances = (self.posterior + self.predicted) / 2
        return Outlook(chances, self.labels, 1 - self.predicted[np.arange(len(chances)), self.labels])


def assess_classes(
    table: Table, context: Context, seed: int, classifier: Any = None, predicted: Floats | None = None
) -> ClassAssessment:
    """Weigh each label against the panel's predictions, the classifier's, or those given."""
    judged, even = judged_classes(table), np.full(table.n_columns, 1 / table.n_columns)
    if np.count_nonzero(table.class_counts) < 2 or not judged.any():
        model = ClassModel(None, NoiseModel.undecided(table.n_classes), np.zeros_like(judged), even)
        return model.weigh(np.eye(table.n_classes)[table.labels], table.labels)

    kept, originals = distinct_rows(table)
    distinct = merged(table, kept, originals)
    if predicted is None and classifier is None:
        panel, shares = fit_panel(distinct, context, seed)
        importance = panel.importance
    else:
        shares = (
            cross_validated(distinct, classifier, context, seed) if predicted is None else predicted[kept]
        )
        panel, importance = None, column_importance(distinct, context, seed)
    size = max(10_000, _FITTED_PROBABILITIES // table.n_classes)
    sample = stratified_sample(distinct.labels, size, np.random.default_rng(seed))
    with single_native_thread():
        noise = fit_noise(shares[sample], distinct.take(sample))
    model = ClassModel(panel, noise, judged, importance)
    return model.weigh(shares[originals] if predicted is None else predicted, table.labels)


def check_size(table: Table) -> None:
    if table.n_rows * table.n_classes > MAX_PROBABILITIES:
        raise InputError(
            f"The table has {table.n_rows:,} rows of {table.n_classes:,} classes, and the limit for judging "
            f"labels is {MAX_PROBABILITIES:,} rows times classes. Split the table, or merge classes."
        )


def judged_classes(table: Table) -> Mask:
    """Which classes have enough rows, or else groups or distinct rows, for their labels to be judged."""
    if table.rows.units is None:
        return table.class_counts >= LEAST_CLASS
    pairs = np.unique(table.rows.units * table.n_classes + table.labels)
    return np.bincount(pairs % table.n_classes, minlength=table.n_classes) >= LEAST_CLASS
