"""Mix unlike learners into one out-of-sample prediction of the given labels."""

import numpy as np

from tabsift.labels.members.forest import fit_forest
from tabsift.labels.members.logistic import fit_logistic
from tabsift.labels.members.matrix import Matrix
from tabsift.labels.members.ridge import fit_ridge
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Table
from tabsift.table.sampling import stratified_sample

MOST_ROWS = 100_000


def predict_unseen(table: Table, context: Context, seed: int) -> tuple[Floats, Floats]:
    """Each row's class probabilities from learners that did not see its label, and each column's importance."""
    rng = np.random.default_rng(seed)
    sample = stratified_sample(table.labels, MOST_ROWS, rng)
    known = table.take(sample)
    forest, votes = fit_forest(known, context, rng)
    matrix = Matrix(known, forest.importance)
    fitted = [(forest, votes), fit_forest(known, context, rng, extra=True)]
    fitted += [fit_logistic(known, matrix, rng), fit_ridge(known, matrix, rng)]
    weights = _weights(np.array([unseen[np.arange(known.n_rows), known.labels] for _, unseen in fitted]))
    predicted = np.empty((table.n_rows, table.n_classes))
    predicted[sample] = sum(weight * unseen for weight, (_, unseen) in zip(weights, fitted, strict=True))
    if len(rest := np.setdiff1d(np.arange(table.n_rows), sample, assume_unique=True)):
        context.note(f"The audit learned from a sample of {len(sample):,} rows, and scored every row.")
        parts = [rest[part] for part in blocks(len(rest), 10_000)]
        shared = (table, weights, [member for member, _ in fitted])
        predicted[rest] = np.concatenate(context.spread(_predict_block, shared, parts, "Scoring rows"))
    return predicted, forest.importance


def _weights(own: Floats) -> Floats:
    weights = np.full(len(own), 1 / len(own))
    for _ in range(20):
        weights *= own @ (1 / (weights @ own + 1e-3))
        weights /= weights.sum()
    return weights


def _predict_block(shared, rows: Ints) -> Floats:
    table, weights, members = shared
    block = table.take(rows)
    with single_native_thread():
        return sum(weight * member.probabilities(block) for weight, member in zip(weights, members, strict=True))
