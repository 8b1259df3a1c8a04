"""One genetic search, and the three published methods that are settings of it."""

from typing import Any, ClassVar

import numpy as np

from tabsift.estimators.constraints import Constraint, number, whole
from tabsift.joint.stochastic.search import ChromosomeSearch, Fitness, coin_flips
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.table import Table

_PROBABILITY = number(0, 1)
_WEIGHT = number(0, 1_000_000)


class _GeneticSearch(ChromosomeSearch):
    """Pairing, uniform crossover, mutation bit by bit, and survival.

    By default parents pair at random and the fittest of parents and offspring survive, parents first on ties.
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "population": whole(2),
        "crossover": _PROBABILITY,
        "mutation": _PROBABILITY,
    }

    crossover: float
    mutation: float

    def _step(
        self, genes: Mask, scores: Floats, fitness: Fitness, table: Table, rng: np.random.Generator
    ) -> tuple[Mask, Floats]:
        n_pairs = (len(genes) + 1) // 2
        mothers, fathers = genes[self._parents(scores, n_pairs, rng)]
        crossing = rng.random((n_pairs, 1)) < self.crossover
        swapped = (mothers ^ fathers) & coin_flips(mothers.shape, rng) & crossing
        offspring = np.concatenate([mothers ^ swapped, fathers ^ swapped])[: len(genes)]
        offspring ^= self._mutations(offspring, rng.random(offspring.shape, dtype=np.float32), table)
        genes, scores = np.concatenate([genes, offspring]), np.concatenate([scores, fitness(offspring)])
        survivors = self._survivors(scores)
        return genes[survivors], scores[survivors]

    def _parents(self, scores: Floats, n_pairs: int, rng: np.random.Generator) -> Ints:
        """Positions of the mothers, above those of the fathers."""
        mothers = rng.integers(len(scores), size=n_pairs)
        return np.array([mothers, (mothers + rng.integers(1, len(scores), n_pairs)) % len(scores)])

    def _mutations(self, offspring: Mask, draws: Floats, table: Table) -> Mask:
        """The bits to flip, given a uniform draw for each."""
        return draws < self.mutation

    def _survivors(self, scores: Floats) -> Ints:
        """The next population's positions, given the parents' fitness followed by the offspring's."""
        return np.argsort(-scores, kind="stable")[: self.population]


class KJGA(_GeneticSearch):
    """Kuncheva and Jain's genetic algorithm (1999), reconstructed, at the ROFS paper's settings.

    Fitness is leave-one-out 1-NN accuracy, less `size_penalty` times the share of bits set. Parents pair
    at random, and the fittest of parents and offspring survive. The first chromosomes are fair coin flips.
    A class left out keeps its most central row, unlike in the original.

    Parameters
    ----------
    population, iterations
        Chromosomes in a generation, and generations.
    crossover
        The probability that a pair is crossed, uniformly, rather than copied.
    mutation
        The probability that each bit flips.
    size_penalty
        The accuracy that keeping everything costs.
    random_state
        A seed or a NumPy generator.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> small_X, small_y = KJGA(iterations=10).fit_select(X, y)
    >>> small_X.size < X.size, small_y.nunique()
    (True, 3)
    """

    constraints: ClassVar[dict[str, Constraint]] = {"size_penalty": _WEIGHT}

    def __init__(
        self,
        *,
        population: int = 10,
        iterations: int = 100,
        crossover: float = 1.0,
        mutation: float = 0.1,
        size_penalty: float = 0.04,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.population = population
        self.iterations = iterations
        self.crossover = crossover
        self.mutation = mutation
        self.size_penalty = size_penalty
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fitness(self, correct: Ints, n_bits: Ints, table: Table) -> Floats:
        return correct / table.n_rows - self.size_penalty * n_bits / (table.n_columns + table.n_rows)


class INGA(_GeneticSearch):
    """Ishibuchi and Nakashima's genetic algorithm (1999), reconstructed, at the ROFS paper's settings.

    Fitness is `reward` for each row that leave-one-out 1-NN gets right, less one for each row and column
    kept. Mutation is biased toward dropping rows; the ROFS paper's Table 10 prints the two rates the other
    way round. Pairing, survival and the repair of a class left out are as in `KJGA`.

    Parameters
    ----------
    population, iterations
        Chromosomes in a generation, and generations.
    crossover
        The probability that a pair is crossed, uniformly, rather than copied.
    mutation
        The probability that each column's bit flips.
    drop_rate, add_rate
        The probabilities that each kept row is dropped, and that each other row is added.
    reward
        How many kept rows or columns one correct row is worth.
    random_state
        A seed or a NumPy generator.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> small_X, small_y = INGA(iterations=10).fit_select(X, y)
    >>> small_X.size < X.size, small_y.nunique()
    (True, 3)
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "drop_rate": _PROBABILITY,
        "add_rate": _PROBABILITY,
        "reward": _WEIGHT,
    }

    def __init__(
        self,
        *,
        population: int = 50,
        iterations: int = 500,
        crossover: float = 1.0,
        mutation: float = 0.01,
        drop_rate: float = 0.1,
        add_rate: float = 0.01,
        reward: float = 5.0,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.population = population
        self.iterations = iterations
        self.crossover = crossover
        self.mutation = mutation
        self.drop_rate = drop_rate
        self.add_rate = add_rate
        self.reward = reward
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fitness(self, correct: Ints, n_bits: Ints, table: Table) -> Floats:
        return float(self.reward) * correct - n_bits

    def _mutations(self, offspring: Mask, draws: Floats, table: Table) -> Mask:
        flips = (offspring & (draws < self.drop_rate)) | (~offspring & (draws < self.add_rate))
        flips[:, : table.n_columns] = draws[:, : table.n_columns] < self.mutation
        return flips


class AKHGA(_GeneticSearch):
    """Ahn, Kim and Han's genetic algorithm (2007), reconstructed, at the ROFS paper's settings.

    Fitness is leave-one-out 1-NN accuracy alone. Parents are drawn by roulette, in proportion to their
    fitness. Offspring replace them all, except that the fittest parent takes the last offspring's place.
    A class left out keeps its most central row, unlike in the original.

    Parameters
    ----------
    population, iterations
        Chromosomes in a generation, and generations.
    crossover
        The probability that a pair is crossed, uniformly, rather than copied.
    mutation
        The probability that each bit flips.
    random_state
        A seed or a NumPy generator.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> small_X, small_y = AKHGA(iterations=10).fit_select(X, y)
    >>> small_X.size < X.size, small_y.nunique()
    (True, 3)
    """

    def __init__(
        self,
        *,
        population: int = 200,
        iterations: int = 50,
        crossover: float = 0.7,
        mutation: float = 0.1,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.population = population
        self.iterations = iterations
        self.crossover = crossover
        self.mutation = mutation
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _parents(self, scores: Floats, n_pairs: int, rng: np.random.Generator) -> Ints:
        shares = np.maximum(scores, 0)
        return rng.choice(len(scores), (2, n_pairs), p=shares / shares.sum() if shares.any() else None)

    def _survivors(self, scores: Floats) -> Ints:
        return np.r_[scores[: self.population].argmax(), self.population : len(scores) - 1]
