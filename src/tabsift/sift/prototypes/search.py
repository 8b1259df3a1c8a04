"""Local search for prototypes and columns at one pair of prices."""

from dataclasses import dataclass

import numpy as np

from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.lanes import LANES
from tabsift.sift.budget import Budget
from tabsift.sift.prototypes import search_kernel as kernel
from tabsift.table import Selection

_MOST_ROUNDS = 12
_MOST_TRIALS = 12
#: Distance terms that one round of column changes may spend.
_ROUND_TERMS = 1e9
#: Widening stops after this many widths without a gain.
_PATIENCE = 3
#: Only so many unused columns, the next in the audit's ranking, may be added.
_ADDABLE = 6
#: With fewer candidates than this, a crowded start only fits chance.
_FEWEST_CROWDED = 1200
_CANDIDATES_PER_STARTER = 30


class _State:
    """Prototypes on a set of columns, with the ledger of what they earn."""

    def __init__(self, problem: kernel.Problem, rows: Ints, columns: Ints, capacity: int) -> None:
        self.columns, self.count = np.sort(columns), len(rows)
        self.slots = np.empty(capacity, dtype=np.intp)
        self.slots[: len(rows)] = rows
        self.ledger = np.empty((len(problem.points), kernel.FIELDS, LANES), dtype=np.float32)
        kernel.clear(self.ledger)
        kernel.enter(problem, self.columns, self.ledger, rows)

    @property
    def selection(self) -> Selection:
        return Selection(np.sort(self.slots[: self.count]), self.columns)


@dataclass(frozen=True)
class Search:
    """Maximises the credit earned, less `row_cost` for each prototype and `column_cost` for each column.

    `adds` and `drops` say which column changes to try: falling prices call for one, rising for the other.
    """

    problem: kernel.Problem
    column_order: Ints
    row_cost: float
    column_cost: float
    budget: Budget
    rng: np.random.Generator
    context: Context
    adds: bool = True
    drops: bool = True

    def from_scratch(self, seeds: Ints) -> Selection:
        """Start from a prototype of each class, on the best number of leading columns.

        A search that changes no column takes them all.
        """
        most = min(len(self.column_order), self.budget.columns)
        rows = self._crowded(seeds, len(self.problem.labels) // _CANDIDATES_PER_STARTER)
        starts: list[_State] = []
        widths = sorted({min(most, round(2 * 1.4**step)) for step in range(18)})
        for width in widths if self.adds or self.drops else [most]:
            starts.append(self._grown(self._state(rows, self.column_order[:width]), 200))
            if max(starts, key=self._value) not in starts[-_PATIENCE:]:
                break
        return self.from_neighbour(max(starts, key=self._value).selection, _MOST_ROUNDS)

    def from_neighbour(self, start: Selection, rounds: int = 1) -> Selection:
        """Alternate between the prototypes and the columns."""
        first = state = self._grown(self._state(start.rows, start.columns), 1000)
        for _ in range(rounds):
            if (changed := self._with_a_column_changed(state)) is None:
                break
            state = changed
        return (state if state is first else self._grown(state, 1000)).selection

    def _with_a_column_changed(self, state: _State) -> _State | None:
        """Rank adds and drops with the prototypes fixed, refit the best, and take the first gain."""
        tried = self._some_candidates(60 + 6 * state.count)
        affordable = int(_ROUND_TERMS / (self.problem.origins.size * len(state.columns) * len(tried)))
        if affordable < 2 or not (self.adds or self.drops):
            return None
        # The incumbent sees the same candidates, or any change would seem to gain.
        to_beat, rows = self._value(self._improved(state, tried)), state.selection.rows
        crowd = self._crowded(rows, 2 * len(rows))

        def refit(column: int) -> _State:
            columns = np.setxor1d(state.columns, column, assume_unique=True)
            return self._improved(self._state(rows if column in state.columns else crowd, columns), tried)

        changes = self._changes_by_promise(state)[: min(affordable, _MOST_TRIALS)].tolist()
        for batch in blocks(len(changes), self.context.threads):
            for trial in self.context.map(refit, changes[batch]):
                if self._value(trial) > to_beat:
                    return trial
        return None

    def _changes_by_promise(self, state: _State) -> Ints:
        used = np.zeros(len(self.column_order), dtype=bool)
        used[state.columns] = True
        addable = self.column_order[~used[self.column_order]]
        n_adds = _ADDABLE if self.adds and len(state.columns) < self.budget.columns else 0
        n_drops = len(state.columns) if self.drops and len(state.columns) > 1 else 0
        changes = np.concatenate([state.columns[:n_drops], addable[:n_adds]])
        promise = np.where(used[changes], self.column_cost, -self.column_cost)
        kernel.credit_with_each_column_toggled(self.problem, used, changes, state.selection.rows, promise)
        return changes[np.argsort(-promise, kind="stable")]

    def _crowded(self, rows: Ints, extra: int) -> Ints:
        """The prototypes and some random ones, of which the useless are later dropped.

        Adding one at a time cannot settle a new category: its first prototype would claim all its classes.
        """
        if len(self.problem.labels) < _FEWEST_CROWDED:
            return rows
        return np.union1d(rows, self._some_candidates(min(extra, self.budget.rows - len(rows))))

    def _grown(self, state: _State, least_tried: int) -> _State:
        """Try candidates in proportion to the prototypes, and again while their number grows fast."""
        while True:
            before, tried = state.count, self._some_candidates(least_tried + 8 * state.count)
            self._improved(state, tried)
            if state.count <= 1.2 * before + 2 or len(tried) == len(self.problem.labels):
                return state

    def _improved(self, state: _State, tried: Ints) -> _State:
        working = (self.problem, state.columns, state.ledger, state.slots)
        for block in blocks(len(tried), 2048):
            self.context.check_cancelled()
            state.count = kernel.try_candidates(*working, state.count, tried[block], self.row_cost)
        state.count = kernel.drop_unprofitable(*working, state.count, self.row_cost)
        return state

    def _state(self, rows: Ints, columns: Ints) -> _State:
        return _State(self.problem, rows, columns, min(len(self.problem.labels), self.budget.rows))

    def _some_candidates(self, count: int) -> Ints:
        return self.rng.permutation(len(self.problem.labels))[:count]

    def _value(self, state: _State) -> float:
        sizes = self.row_cost * state.count + self.column_cost * len(state.columns)
        return kernel.earned(state.ledger) - sizes
