"""How likely each label is to be wrong."""

from dataclasses import dataclass

import numpy as np

from tabsift.labels.noise import can_tell, fit_accounts, prevailing_classes
from tabsift.labels.panel import predict_unseen
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.errors import InputError
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Table
from tabsift.table.sampling import stratified_sample

#: The labels of a smaller class are taken as given: with one row left out, too little remains of it.
LEAST_CLASS = 3
#: Rows times classes. Three such arrays are kept.
MAX_PROBABILITIES = 200_000_000
#: F1 peaks where the cut is half the F1 that can be reached, so the cut is under one half.
_FLAGGED_BEYOND = 0.37
_FITTED_PROBABILITIES = 200_000
_INFERRED_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class Assessment:
    """The labels of a table, weighed against its features. Classes are label codes.

    Attributes
    ----------
    predicted
        Rows by classes: the probability of each given label, from learners that never saw the row's own.
    prior, posterior
        Rows by classes: the probability of each true class, from the features alone and with the label.
    flips
        True classes by given labels: the probability of each.
    scores
        The probability that each label is wrong, which is the posterior of the other classes.
    suggested
        The likeliest other class of a flagged row, and the given label of any other.
    importance
        Each feature's share in the predictions.
    conclusive
        Whether the features predict well enough to tell mistakes from chance. If not, no row is flagged.
    """

    predicted: Floats
    prior: Floats
    posterior: Floats
    flips: Floats
    scores: Floats
    flagged: Mask
    suggested: Ints
    importance: Floats
    conclusive: bool

    @property
    def noise_rate(self) -> float:
        """The mean score, or the share flagged if that is more: under heavy noise the scores run low."""
        return float(max(self.scores.mean(), self.flagged.mean()))


def assess(table: Table, context: Context, seed: int = 0) -> Assessment:
    """Weigh each label against out-of-sample predictions, from a panel of learners."""
    check_size(table)
    if np.count_nonzero(table.class_counts) < 2 or table.class_counts.max() < LEAST_CLASS:
        given, scores = np.eye(table.n_classes)[table.labels], np.zeros(table.n_rows)
        even, flips = np.full(table.n_columns, 1 / table.n_columns), np.eye(table.n_classes)
        return Assessment(given, given, given, flips, scores, scores > 0, table.labels, even, False)
    return weigh(table, *predict_unseen(table, context, seed), seed)


def check_size(table: Table) -> None:
    if table.n_rows * table.n_classes > MAX_PROBABILITIES:
        raise InputError(
            f"The table has {table.n_rows:,} rows of {table.n_classes:,} classes, and the limit for judging "
            f"labels is {MAX_PROBABILITIES:,} rows times classes. Split the table, or merge classes."
        )


@single_native_thread()
def weigh(table: Table, predicted: Floats, importance: Floats, seed: int) -> Assessment:
    """Weigh each label against these out-of-sample probabilities."""
    labels, rows = table.labels, np.arange(table.n_rows)
    size = max(10_000, _FITTED_PROBABILITIES // table.n_classes)
    sample = stratified_sample(labels, size, np.random.default_rng(seed))
    prevailing = prevailing_classes(predicted[sample], labels[sample])
    accounts = fit_accounts(predicted[sample], labels[sample], prevailing)
    prior, posterior = np.zeros((2, *predicted.shape))
    for part in blocks(table.n_rows, _INFERRED_AT_ONCE // table.n_classes):
        for weight, account in accounts:
            before, after = account.infer(predicted[part], labels[part])
            prior[part] += weight * before
            posterior[part] += weight * after
    unjudged = table.class_counts[labels] < LEAST_CLASS
    posterior[unjudged] = np.eye(table.n_classes)[labels[unjudged]]

    scores = (1 - posterior[rows, labels]).clip(0, 1)
    conclusive = can_tell(prevailing)
    flagged = _flag(scores, labels) & conclusive
    suggested = labels.copy()
    suggested[flagged] = likeliest_other(posterior[flagged], labels[flagged])
    flips = np.sum([weight * account.flips for weight, account in accounts], axis=0)
    return Assessment(predicted, prior, posterior, flips, scores, flagged, suggested, importance, conclusive)


def likeliest_other(probabilities: Floats, labels: Ints) -> Ints:
    """Each row's most probable class but for its own label."""
    return np.where(labels[:, None] == np.arange(probabilities.shape[1]), -1, probabilities).argmax(axis=1)


def _flag(scores: Floats, labels: Ints) -> Mask:
    """The rows above the cut, less the most credible row of a class that would lose them all."""
    flagged = scores > _FLAGGED_BEYOND
    for emptied in np.setdiff1d(labels[flagged], labels[~flagged]):
        flagged[np.where(labels == emptied, scores, np.inf).argmin()] = False
    return flagged
