"""Local search for prototypes and columns at one pair of prices."""

from dataclasses import dataclass

import numpy as np

from tabsift.joint.sift import search_kernel as kernel
from tabsift.joint.sift.budget import Budget
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.lanes import LANES
from tabsift.table import Selection

_MOST_ROUNDS = 12
_TRIALS = 12
#: Distance terms that one round of column changes may spend.
_ROUND_TERMS = 2e9


class _State:
    """Prototypes on a set of columns, with the ledger of what they earn."""

    def __init__(self, problem: kernel.Problem, rows: Ints, columns: Ints, capacity: int) -> None:
        self.columns, self.count = np.sort(columns), len(rows)
        self.slots = np.resize(rows, capacity)
        self.ledger = np.empty((len(problem.points), kernel.FIELDS, LANES), dtype=np.float32)
        kernel.clear(self.ledger)
        kernel.enter(problem, self.columns, self.ledger, rows)

    @property
    def selection(self) -> Selection:
        return Selection(np.sort(self.slots[: self.count]), self.columns)


@dataclass(frozen=True)
class Search:
    """Maximises the credit earned, less `row_cost` for each prototype and `column_cost` for each column."""

    problem: kernel.Problem
    row_cost: float
    column_cost: float
    budget: Budget
    rng: np.random.Generator
    context: Context

    def from_scratch(self, seeds: Ints, column_order: Ints) -> Selection:
        """Start from one prototype per class, on the best number of leading columns."""
        most = min(len(column_order), self.budget.columns)
        widths = sorted({min(most, round(2 * 1.5**step)) for step in range(14)})
        tried = self._some_candidates(200 + 8 * len(seeds))
        starts = (self._improved(self._state(seeds, column_order[:width]), tried) for width in widths)
        return self.from_neighbour(max(starts, key=self._value).selection, _MOST_ROUNDS)

    def from_neighbour(self, start: Selection, rounds: int = 2) -> Selection:
        """Alternate between the prototypes and the columns."""
        state = self._state(start.rows, start.columns)
        state = self._improved(state, self._some_candidates(1000 + 8 * state.count))
        for _ in range(rounds):
            if (changed := self._with_a_column_changed(state)) is None:
                break
            state = changed
        if state.columns.tolist() != start.columns.tolist():
            state = self._improved(state, self._some_candidates(1000 + 8 * state.count))
        return state.selection

    def _with_a_column_changed(self, state: _State) -> _State | None:
        """Rank adds and drops with the prototypes fixed, refit the best, and take the first gain."""
        used = np.zeros(self.problem.points.shape[1], dtype=bool)
        used[state.columns] = True
        terms = len(self.problem.points) * LANES * len(state.columns)
        if terms * state.count * len(used) > _ROUND_TERMS:
            return None
        promise, rows = np.where(used, self.column_cost, -self.column_cost), state.selection.rows
        kernel.credit_with_each_column_toggled(self.problem, used, rows, promise)
        allowed = np.where(used, len(state.columns) > 1, len(state.columns) < self.budget.columns)
        tried = self._some_candidates(100)
        # The incumbent sees the same candidates, or any change would seem to gain.
        to_beat = self._value(self._improved(state, tried))
        for column in [column for column in np.argsort(-promise, kind="stable") if allowed[column]][:_TRIALS]:
            columns = np.flatnonzero(used ^ (np.arange(len(used)) == column))
            trial = self._improved(self._state(state.selection.rows, columns), tried)
            if self._value(trial) > to_beat:
                return trial
        return None

    def _state(self, rows: Ints, columns: Ints) -> _State:
        return _State(self.problem, rows, columns, min(len(self.problem.labels), self.budget.rows))

    def _some_candidates(self, count: int) -> Ints:
        return self.rng.permutation(len(self.problem.labels))[:count]

    def _improved(self, state: _State, tried: Ints) -> _State:
        working = (self.problem, state.columns, state.ledger, state.slots)

        def try_block(block: slice) -> None:
            state.count = kernel.try_candidates(*working, state.count, tried[block], self.row_cost)

        self.context.map(try_block, blocks(len(tried), 2048))
        state.count = kernel.drop_unprofitable(*working, state.count, self.row_cost)
        return state

    def _value(self, state: _State) -> float:
        return (
            kernel.earned(state.ledger) - self.row_cost * state.count - self.column_cost * len(state.columns)
        )
