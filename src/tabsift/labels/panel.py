"""Ask unlike learners for one out-of-fold prediction of the given labels."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from tabsift.labels.members.bayes import bayes_out_of_fold
from tabsift.labels.members.forest import fit_forest
from tabsift.labels.members.matrix import Matrix
from tabsift.labels.members.network import fit_network
from tabsift.labels.members.ridge import ridge_out_of_fold
from tabsift.labels.members.text import fit_text
from tabsift.labels.pooling import fit_weights, pool
from tabsift.learners.bins import ByteCodes
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Table
from tabsift.table.sampling import shuffled_by_class, stratified_sample

#: The learners train on about so many rows at most, and cells.
MOST_ROWS = 200_000
_MOST_CELLS = 20_000_000
#: A sample takes whole groups, and at least so many.
_LEAST_UNITS = 30
#: Smooth learners serve up to the first number of rows, and the network beyond the second.
_SMOOTH_UP_TO = 3_000
_NETWORK_BEYOND = 400
_NETWORK_ROWS_PER_CLASS = 10
#: About how often the forest reads each cell.
_TERMS_PER_CELL = 500
_SCORED_AT_ONCE = 16_384


class Model(Protocol):
    def probabilities(self, table: Table) -> Floats: ...


class _OnColumns(NamedTuple):
    """A model of some of a table's columns."""

    model: Model
    columns: Ints

    def probabilities(self, table: Table) -> Floats:
        return self.model.probabilities(table.take(columns=self.columns))


class Members(NamedTuple):
    """By learner: out-of-fold probabilities, the model if it can score more rows, and column importances."""

    out_of_fold: dict[str, Floats]
    models: dict[str, Model]
    importances: dict[str, Floats]

    def importance(self, weights: dict[str, float]) -> Floats:
        """Each column's share. A learner counts by how far it moves the pool."""
        moves = {name: np.log(self.out_of_fold[name] + 0.01).std(axis=0).sum() + 1e-9 for name in weights}
        total = np.sum([weights[name] * moves[name] * self.importances[name] for name in weights], axis=0)
        return total / total.sum()


@dataclass(frozen=True, eq=False)
class Panel:
    """Fitted learners and their weights, for rows that they were not trained on."""

    models: dict[str, Model]
    weights: dict[str, float]
    importance: Floats

    def probabilities(self, table: Table, context: Context) -> Floats:
        parts = blocks(table.n_rows, _SCORED_AT_ONCE)
        return np.concatenate(context.spread(_score, (self, table), parts, "Scoring rows"))


def fit_panel(table: Table, context: Context, seed: int) -> tuple[Panel, Floats]:
    """The panel, and each row's class probabilities from learners that saw no label of its unit."""
    rng = np.random.default_rng(seed)
    sample = _whole_units(table, min(MOST_ROWS, max(_SMOOTH_UP_TO + 1, _MOST_CELLS // table.n_columns)), rng)
    known = table if len(sample) == table.n_rows else table.take(sample)
    members = fit_members(known, context, rng)
    weights = fit_weights(members.out_of_fold, known)
    total = sum(weights[name] for name in members.models)
    scaled = {name: weights[name] / total for name in members.models}
    panel = Panel(members.models, scaled, members.importance(weights))
    if known is table:
        return panel, pool(weights, members.out_of_fold)

    context.note(f"The audit learned from a sample of {len(sample):,} rows, and scored every row.")
    predicted, rest = np.empty((table.n_rows, table.n_classes)), np.delete(np.arange(table.n_rows), sample)
    predicted[sample] = pool(weights, members.out_of_fold)
    for part in blocks(len(rest), 16 * _SCORED_AT_ONCE):
        predicted[rest[part]] = panel.probabilities(table.take(rest[part]), context)
    return panel, predicted


def column_importance(table: Table, context: Context, seed: int) -> Floats:
    """Each column's share in the panel's predictions, on a sample of the rows."""
    rows = stratified_sample(table.labels, _SMOOTH_UP_TO + 1, np.random.default_rng(seed))
    return fit_panel(table.take(rows), context.aside(), seed)[0].importance


@single_native_thread()
def fit_members(table: Table, context: Context, rng: np.random.Generator) -> Members:
    """Fit the learners that suit the table's size and kinds."""
    members, plain = Members({}, {}, {}), np.flatnonzero(~table.schema.is_text)
    if len(plain):
        out_of_fold, models, shares = _fit_on_cells(table.take(columns=plain), context, rng)
        members.out_of_fold.update(out_of_fold)
        members.models.update({name: _OnColumns(model, plain) for name, model in models.items()})
        importance = np.zeros(table.n_columns)
        importance[plain] = shares
        members.importances.update(dict.fromkeys(out_of_fold, importance))
    if table.schema.is_text.any():
        reader, members.out_of_fold["text"] = fit_text(table, context, rng)
        members.models["text"], members.importances["text"] = reader, reader.importance
    return members


def _fit_on_cells(
    table: Table, context: Context, rng: np.random.Generator
) -> tuple[dict[str, Floats], dict[str, Model], Floats]:
    """The learners that read no text. The forest's importances focus the others."""
    context, coding = context.for_work(table.cells.size * _TERMS_PER_CELL), ByteCodes(table)
    forest, votes = fit_forest(table, coding, context, rng)
    out_of_fold, models = {"forest": votes}, dict[str, Model](forest=forest)
    # Among more columns than rows, some fit the labels by luck, and a focus on them would hide mistakes.
    matrix = Matrix(table, forest.importance if table.n_columns <= table.n_rows else np.ones(table.n_columns))
    if table.n_rows <= _SMOOTH_UP_TO:
        out_of_fold["ridge"] = ridge_out_of_fold(table, matrix)
        out_of_fold["bayes"] = bayes_out_of_fold(table, coding.codes(table), rng)
    if table.n_rows > max(_NETWORK_BEYOND, _NETWORK_ROWS_PER_CLASS * table.n_classes):
        models["network"], out_of_fold["network"] = fit_network(table, matrix, context, rng)
    return out_of_fold, models, forest.importance


def _whole_units(table: Table, size: int, rng: np.random.Generator) -> Ints:
    """A stratified sample that splits no unit, so that no row outside it has a relative inside."""
    if table.rows.units is None or size >= table.n_rows:
        return stratified_sample(table.labels, size, rng)
    order = shuffled_by_class(table.labels, rng)
    units, first, sizes = np.unique(table.rows.units[order], return_index=True, return_counts=True)
    by_turn = np.argsort(first)
    n_units = max(_LEAST_UNITS, int(np.searchsorted(np.cumsum(sizes[by_turn]), size)) + 1)
    return np.flatnonzero(np.isin(table.rows.units, units[by_turn[:n_units]]))


@single_native_thread()
def _score(shared: tuple[Panel, Table], rows: slice) -> Floats:
    panel, block = shared[0], shared[1].take(rows)
    return pool(panel.weights, {name: model.probabilities(block) for name, model in panel.models.items()})
