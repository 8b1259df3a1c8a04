"""cleanlab as its users would run it, and the scores by which an audit is compared with it."""

import warnings

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold

from tabsift.learners import train
from tabsift.runtime.context import Context

PEERS = ("logistic", "forest", "boosting")


def cleanlab_on(labels, probabilities):
    """cleanlab's flags, and scores that rise with suspicion."""
    with warnings.catch_warnings(action="ignore"):
        present, codes = np.unique(labels, return_inverse=True)
        shares = probabilities[:, present]
        return find_label_issues(codes, shares, n_jobs=1), 1 - get_label_quality_scores(codes, shares)


def cleanlab_with(classifier, table):
    """The same, from a named classifier's 5-fold probabilities."""
    probabilities = np.empty((table.n_rows, table.n_classes))
    with warnings.catch_warnings(action="ignore"):
        for known, held_out in StratifiedKFold(5, shuffle=True, random_state=0).split(
            table.cells, table.labels
        ):
            part = table.take(known)
            trained = train(classifier, part, part.everything, Context())
            probabilities[held_out] = trained.probabilities(table.take(held_out), Context())
    return cleanlab_on(table.labels, probabilities)


def f1(wrong, flagged):
    return float(2 * (wrong & flagged).sum() / (wrong.sum() + flagged.sum()))


def average_precision(wrong, scores):
    return float(average_precision_score(wrong, scores))
