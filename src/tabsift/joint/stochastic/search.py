"""What the random searches share: the start, the fitness and the way back to a selection."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, TypeAlias

import numpy as np

from tabsift.estimators import JointSelector
from tabsift.estimators.constraints import Constraint, whole
from tabsift.estimators.reach import refuse_beyond
from tabsift.joint.missing_classes import with_every_class
from tabsift.joint.subset_accuracy import SubsetAccuracy
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import Context
from tabsift.table import Selection, Table

MOST_ROWS = 30_000
#: The most work in a search, in column terms as if every bit were set: a few minutes.
_MOST_TERMS = 3e13
#: The rest of the work on a pair of rows, in column terms.
_TERMS_PER_PAIR = 6

Fitness: TypeAlias = Callable[[Mask], Floats]


class ChromosomeSearch(JointSelector):
    """Improves a population of fair random chromosomes, and keeps the fittest. Subclasses write `_step`."""

    constraints: ClassVar[dict[str, Constraint]] = {"population": whole(1), "iterations": whole(1)}

    population: int
    iterations: int
    random_state: Any

    @abstractmethod
    def _step(
        self, genes: Mask, scores: Floats, fitness: Fitness, table: Table, rng: np.random.Generator
    ) -> tuple[Mask, Floats]:
        """The next population and its fitness. The best chromosome must not be lost."""

    def _fitness(self, correct: Ints, n_bits: Ints, table: Table) -> Floats:
        """From the rows classified correctly and the bits set. By default, the accuracy."""
        return correct / table.n_rows

    def select(self, table: Table, context: Context) -> Selection:
        terms_per_pair = self.population * self.iterations * (table.n_columns + _TERMS_PER_PAIR)
        affordable = math.isqrt(int(_MOST_TERMS / terms_per_pair))
        refuse_beyond(table, type(self).__name__, min(MOST_ROWS, affordable))
        accuracy, rng = SubsetAccuracy(table), np.random.default_rng(self.random_state)

        def fitness(genes: Mask) -> Floats:
            n_columns, n_bits = genes[:, : table.n_columns].sum(axis=1), genes.sum(axis=1)
            scores = self._fitness(accuracy.of_chromosomes(genes, context), n_bits, table)
            return np.where((n_columns > 0) & (n_bits > n_columns), scores, -np.inf)

        genes = coin_flips((self.population, table.n_columns + table.n_rows), rng)
        scores = fitness(genes)

        def step(_: int) -> None:
            nonlocal genes, scores
            genes, scores = self._step(genes, scores, fitness, table, rng)

        context.serial().map(step, range(self.iterations), "Searching")
        if scores.max() == -np.inf:
            context.note("The search found no selection with both rows and columns, so everything is kept.")
            return table.everything
        columns, rows = map(np.flatnonzero, np.split(genes[scores.argmax()], [table.n_columns]))
        return with_every_class(table, Selection(rows, columns), context)


def coin_flips(shape: tuple[int, int], rng: np.random.Generator) -> Mask:
    return rng.integers(0, 2, shape, dtype=bool)
