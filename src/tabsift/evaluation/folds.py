"""The splits of one table, and the one loop over them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tabsift.evaluation.measurement import Truth
from tabsift.evaluation.splits import CV, Split, by_splitter, by_time, holdout, partition
from tabsift.learners import Predictions
from tabsift.runtime.arrays import Ints, Values
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError, counted
from tabsift.table import Table

Result = TypeVar("Result")


class Fold(NamedTuple):
    """One split as tables, whose ranges and categories come from the training rows alone."""

    number: int
    train: Table
    test: Table
    split: Split


@dataclass(frozen=True, eq=False)
class Folds:
    """Splits of a table.

    Attributes
    ----------
    description
        How rows are held out, in words.
    own_test
        The user's own held-out table. There is then one split, whose test positions are in it.
    """

    table: Table
    splits: Sequence[Split]
    description: str = ""
    own_test: Table | None = None

    @classmethod
    def against(cls, table: Table, test: Table) -> Folds:
        """Learn from the whole of one table, and score the whole of another."""
        split = Split(np.arange(table.n_rows), np.arange(test.n_rows))
        return cls(table, [split], f"your test table of {counted(test.n_rows, 'row')}", test)

    def __len__(self) -> int:
        return len(self.splits)

    def __getitem__(self, number: int) -> Fold:
        split = self.splits[number]
        tables = self.table.split(*split) if self.own_test is None else (self.table, self.own_test)
        return Fold(number, *tables, split)

    def map(self, work: Callable[[Fold], Result], context: Context, label: str = "") -> list[Result]:
        """Do the work on each fold, on the context's threads."""
        return context.map(lambda number: work(self[number]), range(len(self)), label)

    def predict(self, work: Callable[[Fold], Predictions], context: Context, label: str = "") -> Predictions:
        """The predictions for every fold's test rows, in the order of `test_rows` and `truth`."""
        return Predictions.joined(self.map(work, context, label))

    @cached_property
    def test_rows(self) -> Ints:
        return np.concatenate([split.test for split in self.splits])

    @cached_property
    def truth(self) -> Truth:
        """What the predictions are measured against."""
        numbers = np.repeat(np.arange(len(self)), [len(split.test) for split in self.splits])
        return Truth.of(self.table if self.own_test is None else self.own_test, self.test_rows, numbers)

    def in_table_order(self, values: Values) -> Values:
        """From the order of `test_rows` to the table's, for splits that score every row once."""
        return values[np.argsort(self.test_rows)]


def make_folds(
    table: Table,
    rng: np.random.Generator,
    n_folds: int = 5,
    most_folded: int = 10_000,
    cv: Any = None,
    repeats: int = 1,
) -> Folds:
    """The user's split: by their `cv`, else by time, else at random, and always keeping units whole.

    A table of more than `most_folded` rows gets a single holdout, unless `cv` says otherwise.
    Random folds are shuffled and cut `repeats` times.
    """
    CV.check("cv", cv)
    info = table.rows
    if isinstance(cv, int | np.integer):
        n_folds = int(cv)
    elif cv is not None and (splits := _weighty(table, by_splitter(table, cv))):
        name = type(cv).__name__ if hasattr(cv, "split") else "your own positions"
        return Folds(table, splits, f"{counted(len(splits), 'split')} by {name}{_disregarded(table, splits)}")
    elif table.n_rows > most_folded:
        n_folds = 1

    if info.times is not None:
        splits = by_time(table, n_folds, rng)
    elif n_folds == 1:
        splits = [holdout(table, rng)]
    else:
        splits = [split for _ in range(repeats) for split in partition(table, n_folds, rng)]
    if not splits or not all(len(split.train) for split in splits):
        raise InputError("The table has too few rows, groups or times to hold any out.")
    if info.times is not None and not (splits := _weighty(table, splits)):
        raise InputError("Every row that comes before the held-out ones has a weight of zero.")

    n_scored = sum(len(split.test) for split in splits)
    if info.times is not None:
        words = f"the {counted(n_scored, 'later row')}{_by(info.time_name)}, scored from earlier ones"
    else:
        words = (
            f"a holdout of {n_scored:,} rows" if n_folds == 1 else f"{len(splits) // repeats}-fold validation"
        )
    if info.groups is not None:
        words += f", grouped{_by(info.group_name)}"
    return Folds(table, splits, words)


def _weighty(table: Table, splits: list[Split]) -> list[Split]:
    """The splits that have more to learn from than rows of weight zero."""
    weights = table.rows.weights
    return [split for split in splits if weights is None or weights[split.train].any()]


def _disregarded(table: Table, splits: list[Split]) -> str:
    """What the user's own splits let a model learn that it should not."""
    groups, times, faults = table.rows.groups, table.rows.times, []
    if any(np.isin(test, train).any() for train, test in splits):
        faults.append("the scored rows themselves")
    elif groups is not None and any(np.isin(groups[test], groups[train]).any() for train, test in splits):
        faults.append(f"rows of the scored groups{_by(table.rows.group_name)}")
    if times is not None and any(times[train].max() > times[test].min() for train, test in splits):
        faults.append(f"later rows{_by(table.rows.time_name)}")
    return f", learning also from {' and from '.join(faults)}" if faults else ""


def _by(column: str) -> str:
    return f" by {column!r}" if column else ""
