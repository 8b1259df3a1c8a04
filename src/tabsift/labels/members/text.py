"""The panel's reader of text: naive Bayes and softmax regression on TF-IDF, for each text column.

Regression weighs words against each other. Naive Bayes spreads its trust over all the words of a topic,
so it is slow to learn the one keyword by which a rule or a hurried reader went wrong.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax

from tabsift.evaluation import partition
from tabsift.labels.members.text_kernel import descend
from tabsift.learners.terms import Sparse, TfIdf, count_terms, worth_spelling
from tabsift.runtime.arrays import Floats, Ints, Values
from tabsift.runtime.context import Context
from tabsift.table import Table

#: Terms times classes.
_MOST_WEIGHTS = 10_000_000
_EPOCHS, _FIRST_STEP, _LARGEST_FACTOR = 4, 0.5, 10.0
#: What naive Bayes counts for beside the regression, and how much of each term it lends to each class.
_BAYES_WEIGHT, _SMOOTHING = 0.6, 0.3
_CALIBRATED_PROBABILITIES = 100_000


@dataclass(frozen=True, eq=False)
class _Reader:
    """One column's terms, and what each says for each class."""

    spelling: bool
    terms: TfIdf
    weights: Floats

    def logits(self, texts: Values) -> Floats:
        return self.terms.transform(count_terms(texts, self.spelling)) @ self.weights


@dataclass(frozen=True, eq=False)
class TextModel:
    """The readers of one fold, by column.

    Attributes
    ----------
    factors
        What each reader's logits count for, and last those of the `prior`.
    importance
        Each of the table's columns' share in the predictions.
    """

    readers: dict[int, _Reader]
    prior: Floats
    factors: Floats
    importance: Floats

    def probabilities(self, table: Table) -> Floats:
        logits = [reader.logits(table.texts(index)) for index, reader in self.readers.items()]
        return _combined(np.array(logits), self.prior, self.factors)


def fit_text(table: Table, context: Context, rng: np.random.Generator) -> tuple[TextModel, Floats]:
    """A model of the text columns, and each row's probabilities from one that saw no row of its unit."""
    columns = np.flatnonzero(table.schema.is_text).tolist()
    splits = partition(table, 10 if table.n_rows <= 20_000 else 5 if table.n_rows <= 50_000 else 3, rng)
    weights = np.ones(table.n_rows) if table.rows.weights is None else table.rows.weights
    readers, logits = {}, np.empty((len(columns), table.n_rows, table.n_classes), np.float32)
    for place, index in enumerate(columns):
        texts = table.texts(index)
        spelling = worth_spelling(texts)
        shared = (count_terms(texts, spelling), table.labels, weights, table.n_classes, spelling)
        folds = list(zip(splits, rng.integers(2**48, size=len(splits)).tolist(), strict=True))
        fitted = context.spread(_fit_fold, shared, folds, "Reading texts")
        readers[index] = fitted[0][0]
        for split, (_, held_out) in zip(splits, fitted, strict=True):
            logits[place, split.test] = held_out

    prior = np.log((table.class_counts + 0.5) / table.n_rows)
    some = rng.permutation(table.n_rows)[: max(2_000, _CALIBRATED_PROBABILITIES // table.n_classes)]
    factors = _calibrate(logits[:, some], prior, table.labels[some])
    importance = np.zeros(table.n_columns)
    importance[columns] = factors[:-1] * logits[:, some].std(axis=2).mean(axis=1) + 1e-9
    model = TextModel(readers, prior, factors, importance / importance.sum())
    return model, _combined(logits, prior, factors)


def _fit_fold(
    shared: tuple[list[Sparse], Ints, Floats, int, bool], fold: tuple[tuple[Ints, Ints], int]
) -> tuple[_Reader, Floats]:
    """A reader of the training rows, and its logits for the test rows."""
    (views, labels, weights, n_classes, spelling), ((train, test), seed) = shared, fold
    known = [view[train] for view in views]
    terms = TfIdf(known, min(200_000, _MOST_WEIGHTS // n_classes))
    matrix, labels, weights = terms.transform(known), labels[train], weights[train] + 1e-12
    slopes = _regression(matrix, labels, weights, n_classes, np.random.default_rng(seed))
    slopes += _BAYES_WEIGHT * _bayes(matrix, labels, weights / weights.mean(), n_classes)
    return _Reader(spelling, terms, slopes), terms.transform([view[test] for view in views]) @ slopes


def _regression(
    matrix: Sparse, labels: Ints, weights: Floats, n_classes: int, rng: np.random.Generator
) -> Floats:
    """Terms by classes. Classes count alike, and the few small steps are what keeps it from overfitting."""
    factors = weights / np.bincount(labels, weights)[labels]
    factors = np.minimum(factors / factors.mean(), _LARGEST_FACTOR)
    rows = np.concatenate([rng.permutation(len(labels)) for _ in range(_EPOCHS)])
    steps = np.linspace(_FIRST_STEP, 0, len(rows)) * factors[rows]
    slopes, errors = np.zeros((matrix.shape[1], n_classes), np.float32), np.empty(n_classes, np.float32)
    descend(matrix.indptr, matrix.indices, matrix.data, labels, steps, rows, slopes, errors)
    return slopes


def _bayes(matrix: Sparse, labels: Ints, weights: Floats, n_classes: int) -> Floats:
    """Terms by classes: the log of each term's share of a class, smoothed by the class's size."""
    given = sparse.csr_matrix(
        (weights, (labels, np.arange(len(labels)))), (n_classes, len(labels)), np.float32
    )
    sums = (given @ matrix).T.toarray()
    sizes = sums.sum(axis=0) + 1e-6
    logs = np.log(sums * (sizes.sum() / sizes) + _SMOOTHING * n_classes)
    return logs - logs.mean(axis=1, keepdims=True)


def _calibrate(logits: Floats, prior: Floats, labels: Ints) -> Floats:
    """The likeliest factors for each column and for the prior."""
    parts = np.concatenate([logits, np.broadcast_to(prior, (1, *logits.shape[1:]))])
    given = labels[:, None] == np.arange(len(prior))

    def loss(factors: Floats) -> tuple[float, Floats]:
        shares, gaps = softmax(np.tensordot(factors, parts, 1), axis=1), factors - 0.5
        gradient = 2 * gaps + np.tensordot(parts, shares - given, 2)
        return gaps @ gaps - np.log(shares[given] + 1e-300).sum(), gradient

    start = np.full(len(parts), 0.5)
    return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(0, 2)] * len(parts)).x


def _combined(logits: Floats, prior: Floats, factors: Floats) -> Floats:
    return softmax(np.tensordot(factors[:-1].astype(np.float32), logits, 1) + factors[-1] * prior, axis=1)
