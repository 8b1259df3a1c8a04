"""A neural network with one hidden layer of rectifiers, trained by AdamW (Loshchilov and Hutter, 2019)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tabsift.evaluation.splits import partition
from tabsift.labels.members.matrix import Matrix
from tabsift.labels.members.network_kernel import adamw_step
from tabsift.labels.members.points import DensePoints, Points, SparsePoints
from tabsift.labels.members.softmax import corrected_loss, softmax, with_noise
from tabsift.labels.members.weights import drawn, row_weights
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Table

_FOLDS = 4
_HIDDEN = 96
_BATCH = 512
_RATE = 0.04
_FOCUS = 0.5
_ASKED_AT_ONCE = 1_024
#: A table of more rows is scaled by a sample. It also repays compiling the sparse products, which are the
#: quicker ones up to this share of nonzero inputs.
_MANY_ROWS, _SPARSE_SHARE = 20_000, 0.25


class _Layers(NamedTuple):
    """Inputs by hidden units, and classes by hidden units. A constant input and unit carry the biases."""

    inner: Floats
    outer: Floats

    def forward(self, points: Points) -> tuple[Floats, Floats]:
        """Rows by hidden units, and classes by rows."""
        hidden = points.times(self.inner)
        np.maximum(hidden, 0, out=hidden)
        hidden[:, 0] = 1
        return hidden, softmax(self.outer @ hidden.T)

    def probabilities(self, points: Points, rows: Ints) -> Floats:
        parts = [self.forward(points.take(rows[part]))[1] for part in blocks(len(rows), _ASKED_AT_ONCE)]
        return with_noise(np.hstack(parts)).T


@dataclass(frozen=True, eq=False)
class Network:
    """The networks of all folds, which new rows average."""

    matrix: Matrix
    scales: Floats
    folds: list[_Layers]

    def probabilities(self, table: Table) -> Floats:
        points, rows = DensePoints.of(table, self.matrix, self.scales), np.arange(table.n_rows)
        return np.mean([layers.probabilities(points, rows) for layers in self.folds], axis=0)


def fit_network(
    table: Table, matrix: Matrix, context: Context, rng: np.random.Generator
) -> tuple[Network, Floats]:
    """The network, and each row's probabilities from the fold that left it out."""
    sample = matrix.of(table.take(slice(None, None, 1 + table.n_rows // _MANY_ROWS)))
    scales = 2 * matrix.scales(sample, _FOCUS)
    is_sparse = table.n_rows >= _MANY_ROWS and np.mean(sample != 0) <= _SPARSE_SHARE
    points = (SparsePoints if is_sparse else DensePoints).of(table, matrix, scales)
    folds = partition(table, _FOLDS, rng)
    weights = row_weights(table)
    jobs = [(drawn(known, weights, len(known), rng), int(rng.integers(2**48))) for known, _ in folds]
    trained = context.spread(_train, (points, table.labels, table.n_classes), jobs, "Training networks")
    out_of_fold = np.empty((table.n_rows, table.n_classes), np.float32)
    for layers, (_, held_out) in zip(trained, folds, strict=True):
        out_of_fold[held_out] = layers.probabilities(points, held_out)
    return Network(matrix, scales, trained), out_of_fold


@single_native_thread()
def _train(data: tuple[Points, Ints, int], job: tuple[Ints, int]) -> _Layers:
    (points, labels, n_classes), (rows, seed) = data, job
    rng = np.random.default_rng(seed)
    n_steps = round(6 * len(rows) ** 0.5)
    decay = min(0.5, 1_000 / len(rows))  # The fewer the rows, the sooner their mistakes are learned.
    inner = rng.normal(0, 0.5, (_HIDDEN, points.width)).T.astype(np.float32, order="C")
    layers = _Layers(inner, np.zeros((n_classes, _HIDDEN), np.float32))
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    batches = np.resize(rng.permutation(rows), (n_steps, min(_BATCH, 1 + len(rows) // 4)))
    for step, batch in enumerate(batches):
        inputs = points.take(batch)
        hidden, shares = layers.forward(inputs)
        _, errors = corrected_loss(shares, labels[batch] == np.arange(n_classes)[:, None])
        back = errors.T @ layers.outer
        back *= hidden > 0
        rate, renewal = _RATE * min((step + 1) / 20, 1 - step / n_steps), max(0.01, 1 / (step + 1))
        gradients = (inputs.transposed_times(back), errors @ hidden)
        for layer, gradient, running in zip(layers, gradients, moments, strict=True):
            adamw_step(layer, gradient, running, renewal, rate, decay)
    return layers
