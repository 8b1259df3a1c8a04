"""Ask unlike learners for one out-of-sample prediction of the given labels."""

from dataclasses import dataclass

import numpy as np

from tabsift.labels.members.bayes import bayes_unseen
from tabsift.labels.members.bins import Bins
from tabsift.labels.members.forest import Forest, fit_forest
from tabsift.labels.members.logistic import logistic_unseen
from tabsift.labels.members.matrix import Matrix
from tabsift.labels.members.network import Network, fit_network
from tabsift.labels.members.ridge import ridge_unseen
from tabsift.labels.pooling import fit_weights, pool
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Table
from tabsift.table.sampling import stratified_sample

#: The learners train on at most so many rows, and cells.
MOST_ROWS = 200_000
_MOST_CELLS = 20_000_000
#: Smooth learners serve up to the first number of rows, and the network beyond the second.
_SMOOTH_UP_TO = 3_000
_NETWORK_BEYOND = 1_000
_SCORED_AT_ONCE = 16_384


@dataclass(frozen=True, eq=False)
class Panel:
    """Each learner's probabilities for rows whose labels it did not see, and the models that scale."""

    unseen: dict[str, Floats]
    models: dict[str, Forest | Network]
    importance: Floats


def predict_unseen(
    table: Table, context: Context, seed: int, most_rows: int | None = None
) -> tuple[Floats, Floats]:
    """Each row's class probabilities from learners that never saw its label, and each column's importance."""
    rng = np.random.default_rng(seed)
    size = most_rows or min(MOST_ROWS, max(_SMOOTH_UP_TO + 1, _MOST_CELLS // table.n_columns))
    sample = stratified_sample(table.labels, size, rng)
    panel = fit_panel(table.take(sample), context, rng)
    weights = fit_weights(panel.unseen, table.labels[sample])
    mixed = pool(weights, panel.unseen)
    if len(sample) == table.n_rows:
        return mixed, panel.importance

    context.note(f"The audit learned from a sample of {len(sample):,} rows, and scored every row.")
    predicted = np.empty((table.n_rows, table.n_classes))
    predicted[sample] = mixed
    rest = np.delete(np.arange(table.n_rows), sample)
    parts = [rest[part] for part in blocks(len(rest), _SCORED_AT_ONCE)]
    shared = (table, weights, panel.models)
    for rows, answer in zip(parts, context.spread(_score, shared, parts, "Scoring rows"), strict=True):
        predicted[rows] = answer
    return predicted, panel.importance


def column_importance(table: Table, context: Context, seed: int) -> Floats:
    """Each column's share of the impurity that a forest removes, on a sample of the rows."""
    rng = np.random.default_rng(seed)
    known = table.take(stratified_sample(table.labels, _SMOOTH_UP_TO, rng))
    return fit_forest(known, Bins(known), context, rng)[0].importance


@single_native_thread()
def fit_panel(table: Table, context: Context, rng: np.random.Generator) -> Panel:
    """Fit the learners that suit the table's size. The forest's importances focus the others."""
    if table.n_rows <= _NETWORK_BEYOND:
        context = Context()  # Handing out such small pieces of work costs more than it saves.
    bins = Bins(table)
    forest, votes = fit_forest(table, bins, context, rng)
    # Among more columns than rows, some fit the labels by luck, and a focus on them would hide mistakes.
    matrix = Matrix(table, forest.importance if table.n_columns <= table.n_rows else np.ones(table.n_columns))
    panel = Panel({"forest": votes}, {"forest": forest}, forest.importance)
    if table.n_rows <= _SMOOTH_UP_TO:
        panel.unseen["ridge"] = ridge_unseen(table, matrix)
        panel.unseen["bayes"] = bayes_unseen(table, bins.codes(table))
        panel.unseen["logistic"] = logistic_unseen(table, matrix, rng)
    if table.n_rows > _NETWORK_BEYOND:
        panel.models["network"], panel.unseen["network"] = fit_network(table, matrix, context, rng)
    return panel


@single_native_thread()
def _score(shared: tuple[Table, dict[str, float], dict[str, Forest | Network]], rows: Ints) -> Floats:
    table, weights, models = shared
    block = table.take(rows)
    return pool(weights, {name: model.probabilities(block) for name, model in models.items()})
