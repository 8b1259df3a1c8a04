"""What the features say about each row's number: its centre, its spread, and the chance of a common value."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from tabsift.labels.numbers.boosting import Booster, Examples, Growth, fit_booster
from tabsift.labels.numbers.inputs import Inputs
from tabsift.labels.numbers.linear import Linear
from tabsift.learners import Trained, train
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import Context
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import Table

_CENTRE = Growth(n_trees=400, rate=0.1, depth=6, least_leaf=4.0)
_SPREAD = Growth(n_trees=150, rate=0.1, depth=3, least_leaf=30.0)
_CHANCE = Growth(n_trees=150, rate=0.1, depth=4, least_leaf=20.0, robust=False)
#: So many rows can bear steps that are twice as long.
_MANY_ROWS = 75_000
#: The user's learner may have no defence against a wild value, so it sees none beyond these quantiles.
_TAMED = (0.005, 0.995)


class Forecast(NamedTuple):
    """For each row, on the warped scale. The spread is right up to a factor."""

    centre: Floats
    spread: Floats
    chance: Floats

    def take(self, rows: Ints | Mask | slice) -> "Forecast":
        return Forecast._make(part[rows] for part in self)


@dataclass(frozen=True, eq=False)
class Centre:
    """A blend of boosted trees and a line, or else the user's learner."""

    trees: Booster
    line: Linear
    learner: Trained | None
    line_share: float = 0.0

    def members(self, table: Table, inputs: Table, codes: Ints) -> Floats:
        if self.learner is not None:
            return np.tile(self.learner.predict(table, Context()).values, (2, 1))
        return np.array([self.trees.predict(codes), self.line.predict(inputs.cells)])


@dataclass(frozen=True, eq=False)
class Forecaster:
    """The models of one fold, which answer for any rows that they did not learn from."""

    inputs: Inputs
    centre: Centre
    levels: Floats
    spread: Booster
    chance: Booster | None

    @single_native_thread()
    def forecast(self, table: Table) -> Forecast:
        inputs = self.inputs.of(table)
        codes = self.inputs.codes(inputs)
        centre = _blend(self.centre.members(table, inputs, codes), self.centre.line_share)
        spread = np.exp(self.spread.predict(_with_level(codes, self.levels, centre)))
        return Forecast(centre, spread, self.chance.predict(codes) if self.chance else np.zeros(table.n_rows))

    def gains(self, n_columns: int) -> Floats:
        return np.bincount(self.inputs.sources, self.centre.trees.gains, n_columns).astype(float)


@single_native_thread()
def fit_forecasters(
    table: Table, ordinary: Mask, common: Mask, folds: Ints, context: Context, seed: int, learner: Any
) -> tuple[list[Forecaster], Forecast]:
    """A forecaster for each fold, and every row's forecast from the one that held it out.

    The table's target is warped. Its `ordinary` rows teach the centre and the spread.
    """
    numbers = range(folds.max() + 1)
    weights = np.ones(table.n_rows) if table.rows.weights is None else table.rows.weights
    weights = weights / (weights.mean() or 1.0)
    rngs = np.random.default_rng(seed).spawn(len(numbers))

    def boost(codes: list[Ints], y: Floats, rows: Mask, growth: Growth, label: str) -> list[Booster]:
        """The first fold finds how many trees help, and the others grow as many."""

        def fit(fold: int, growth: Growth) -> Booster:
            examples, held = Examples(codes[fold], y, weights), folds == fold
            watched = None if fold else examples.take(np.flatnonzero(rows & held))
            return fit_booster(examples.take(np.flatnonzero(rows & ~held)), growth, rngs[fold], watched)

        if table.n_rows >= _MANY_ROWS:
            growth = growth._replace(n_trees=growth.n_trees // 2, rate=2 * growth.rate)
        first = fit(0, growth)
        alike = growth._replace(n_trees=len(first.trees.values))
        return [first, *context.map(lambda fold: fit(fold, alike), numbers[1:], label)]

    def out_of_fold(boosters: list[Booster], codes: list[Ints]) -> Floats:
        predictions = np.empty(table.n_rows)
        for fold, booster in enumerate(boosters):
            predictions[folds == fold] = booster.predict(codes[fold].compress(folds == fold, axis=1))
        return predictions

    def encode(fold: int) -> tuple[Inputs, Table, Ints]:
        taught = ordinary & (folds != fold)
        inputs = Inputs(table.take(taught), rngs[fold])
        cells = np.empty((table.n_rows, len(inputs.sources)))
        cells[taught], cells[~taught] = inputs.known.cells, inputs.of(table.take(~taught)).cells
        encoded = replace(table, schema=inputs.known.schema, cells=cells)
        inputs.known = encoded.take(slice(0))  # A forecaster need not keep its training rows.
        return inputs, encoded, inputs.codes(encoded)

    inputs, encoded, codes = map(list, zip(*context.map(encode, numbers, "Encoding columns"), strict=True))
    trees = boost(codes, table.y, ordinary, _CENTRE, "Predicting values")

    def join(fold: int) -> Centre:
        taught = np.flatnonzero(ordinary & (folds != fold))
        line = Linear(encoded[fold].cells[taught], table.y[taught], weights[taught], trees[fold].gains)
        return Centre(trees[fold], line, None if learner is None else _train(learner, table.take(taught)))

    centres, members = context.map(join, numbers), np.empty((2, table.n_rows))
    for fold, fitted in enumerate(centres):
        held = folds == fold
        members[:, held] = fitted.members(
            table.take(held), encoded[fold].take(held), codes[fold].compress(held, axis=1)
        )
    share = min(
        np.linspace(0, 1, 11), key=lambda s: (weights * ordinary) @ np.abs(_blend(members, s) - table.y)
    )
    centre = _blend(members, share)

    sizes, levels = np.abs(table.y - centre), np.quantile(centre, np.linspace(0, 1, 65)[1:-1])
    log_sizes = np.log(sizes + 0.2 * np.median(sizes[ordinary]) + 1e-9)
    levelled = [_with_level(part, levels, centre) for part in codes]
    spreads = boost(levelled, log_sizes, ordinary, _SPREAD, "Predicting spreads")
    chances = boost(codes, common * 1.0, ordinary | common, _CHANCE, "") if common.any() else []

    forecasters = [
        Forecaster(
            inputs[n],
            replace(centres[n], line_share=share),
            levels,
            spreads[n],
            chances[n] if chances else None,
        )
        for n in numbers
    ]
    chance = out_of_fold(chances, codes) if chances else np.zeros(table.n_rows)
    return forecasters, Forecast(centre, np.exp(out_of_fold(spreads, levelled)), chance)


def _train(learner: Any, table: Table) -> Trained:
    tamed = table.relabelled(table.y.clip(*np.quantile(table.y, _TAMED)))
    return train(learner, tamed, tamed.everything, Context())


def _blend(members: Floats, line_share: float) -> Floats:
    return members[0] + line_share * (members[1] - members[0])


def _with_level(codes: Ints, levels: Floats, centre: Floats) -> Ints:
    """With the expected value as one more column, since the spread often grows with it."""
    return np.vstack([codes, np.searchsorted(levels, centre).astype(np.uint8)])
