"""Mix unlike learners into one out-of-sample prediction of the given labels."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from tabsift.labels.members.bayes import bayes_unseen
from tabsift.labels.members.bins import Bins
from tabsift.labels.members.forest import Forest, fit_forest
from tabsift.labels.members.logistic import logistic_unseen
from tabsift.labels.members.matrix import Matrix
from tabsift.labels.members.network import Network, fit_network
from tabsift.labels.members.ridge import ridge_unseen
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Table
from tabsift.table.sampling import stratified_sample

#: The learners train on at most so many rows, and cells.
MOST_ROWS = 200_000
_MOST_CELLS = 20_000_000
#: Smooth learners serve up to the first number of rows, and flexible ones beyond the second.
_SMOOTH_UP_TO = 3_000
_FLEXIBLE_BEYOND = 1_000
#: Stopping early keeps the weights near even, which is safer on few rows than their optimum.
_MIXING_STEPS = 20
_SCORED_AT_ONCE = 16_384

_Weighted: TypeAlias = list[tuple[float, Forest | Network]]


@dataclass(frozen=True, eq=False)
class Panel:
    """Each learner's probabilities for rows whose labels it did not see, and the models that scale."""

    unseen: dict[str, Floats]
    models: dict[str, Forest | Network]
    importance: Floats


def predict_unseen(table: Table, context: Context, seed: int, most_rows: int = MOST_ROWS) -> tuple[Floats, Floats]:
    """Each row's class probabilities from learners that never saw its label, and each column's importance."""
    rng = np.random.default_rng(seed)
    size = min(most_rows, max(_SMOOTH_UP_TO + 1, _MOST_CELLS // table.n_columns))
    sample = stratified_sample(table.labels, size, rng)
    panel = fit_panel(table.take(sample), context, rng)
    weights, mixed = mix(panel.unseen, table.labels[sample])
    if len(sample) == table.n_rows:
        return mixed, panel.importance

    context.note(f"The audit learned from a sample of {len(sample):,} rows, and scored every row.")
    predicted = np.empty((table.n_rows, table.n_classes))
    predicted[sample] = mixed
    rest = np.delete(np.arange(table.n_rows), sample)
    parts = [rest[part] for part in blocks(len(rest), _SCORED_AT_ONCE)]
    models = [(weights[name], model) for name, model in panel.models.items()]
    for rows, answer in zip(parts, context.spread(_score, (table, models), parts, "Scoring rows"), strict=True):
        predicted[rows] = answer
    return predicted, panel.importance


@single_native_thread()
def fit_panel(table: Table, context: Context, rng: np.random.Generator) -> Panel:
    """Fit the learners that suit the table's size. The forest's importances focus the others."""
    if table.n_rows <= _FLEXIBLE_BEYOND:
        context = Context()  # Handing out such small pieces of work costs more than it saves.
    bins = Bins(table)
    forest, votes = fit_forest(table, bins, context, rng)
    matrix = Matrix(table, forest.importance)
    panel = Panel({"forest": votes}, {"forest": forest}, forest.importance)
    if table.n_rows <= _SMOOTH_UP_TO:
        panel.unseen["ridge"] = ridge_unseen(table, matrix)
        panel.unseen["bayes"] = bayes_unseen(table, bins.codes(table))
        panel.unseen["logistic"] = logistic_unseen(table, matrix, rng)
    if table.n_rows > _FLEXIBLE_BEYOND:
        panel.models["extra"], panel.unseen["extra"] = fit_forest(table, bins, context, rng, extra=True)
        panel.models["network"], panel.unseen["network"] = fit_network(table, matrix, context, rng)
    return panel


def mix(unseen: dict[str, Floats], labels: Ints) -> tuple[dict[str, float], Floats]:
    """Weights that raise the likelihood of the given labels, by EM, and the weighted mean."""
    own = np.array([shares[np.arange(len(labels)), labels] for shares in unseen.values()], dtype=float) + 1e-3
    weights = np.full(len(own), 1 / len(own))
    for _ in range(_MIXING_STEPS):
        weights *= (own / (weights[:, None] * own).sum(axis=0)).mean(axis=1)
    mixed = np.zeros(next(iter(unseen.values())).shape)
    for weight, shares in zip(weights, unseen.values(), strict=True):
        mixed += weight * shares
    return dict(zip(unseen, weights.tolist(), strict=True)), mixed


@single_native_thread()
def _score(shared: tuple[Table, _Weighted], rows: Ints) -> Floats:
    table, models = shared
    block = table.take(rows)
    return np.sum([weight * model.probabilities(block) for weight, model in models], axis=0)
