"""IRBASIR and IRBASIRRED: rules that compare a row with a prototype."""

from typing import Any, ClassVar

import numpy as np

from tabsift.columns.reducts import DISCRETISING
from tabsift.estimators.constraints import Constraint, one_of, whole
from tabsift.evaluation import Split, holdout, partition
from tabsift.roughsets import SLACK, DecisionSystem, similarities
from tabsift.roughsets.weights import WeightLearner
from tabsift.rules.irbasir_kernel import cover_seeds
from tabsift.rules.learner import RuleLearner
from tabsift.rules.nearest import NearestRules, similarity_rules
from tabsift.rules.ruleset import RuleSet
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context, blocks
from tabsift.table import Table
from tabsift.table.sampling import stratified_sample

#: Rows times prototypes times columns in one kernel call: a few milliseconds.
_BLOCK_TERMS = 1 << 22
_N_THRESHOLDS = 10
#: A simpler model wins if its validated accuracy is this near the best.
_NEGLIGIBLE = 0.005
#: Coarser bins tell fewer rows apart, so their reducts tend to be larger.
_BIN_CHOICES = (10, 5, 3, 2)


class IRBASIR(RuleLearner, WeightLearner):
    """Rules of similarity to a prototype, with column weights from a particle swarm.

    A reconstruction of Filiberto, Bello and Caballero (2011) from its outline in Fernández et al. (2013).
    Each row not yet used gathers the rows similar to it. Those of the commonest class among them become
    used, and their means and modes are the prototype of a rule.

    Choices that the papers leave open: similar rows come from the whole table, used or not; a tie of classes
    goes to the gathering row's own; the most similar prototype predicts; and of equally similar ones, that
    with the highest Laplace-corrected confidence.

    Parameters
    ----------
    threshold
        The similarity at which rows are alike. ``"auto"`` tries ten by validation within the training rows,
        and takes the lowest, which gives the fewest rules, that is within 0.005 of the best accuracy.
        The swarm, which runs first, then sets its own as in `ReductSim`.
    n_particles, n_iterations
        The size of the swarm, and its number of moves.
    max_rows
        Rules come from a stratified sample of this many rows, since the work grows with their square.
    random_state
        Seeds the swarm, the samples and the folds.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Attributes
    ----------
    rules_
        The rules, with their ``weights`` and ``threshold``.

    Examples
    --------
    >>> X = [[1.0, "red"], [2.0, "red"], [8.0, "blue"], [9.0, "blue"]]
    >>> model = IRBASIR(threshold=0.8).fit(X, ["low", "low", "high", "high"])
    >>> model.rules_.prototypes[:, 0].tolist(), model.predict([[7.0, None]]).tolist()
    ([1.5, 8.5], ['high'])
    """

    constraints: ClassVar[dict[str, Constraint]] = {"max_rows": whole(2)}

    def __init__(
        self,
        threshold: float | str = "auto",
        *,
        n_particles: int = 64,
        n_iterations: int = 50,
        max_rows: int = 20_000,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.threshold = threshold
        self.n_particles = n_particles
        self.n_iterations = n_iterations
        self.max_rows = max_rows
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _rule_weights(self, table: Table, weights: Floats, context: Context) -> list[Floats]:
        """The weights that the rules' conditions may have, from the fewest columns to the most."""
        return [weights]

    def _induce(self, table: Table, context: Context) -> RuleSet:
        rng = np.random.default_rng(self.random_state)
        weights = self.learn_weights(table, rng, context)
        choices = self._rule_weights(table, weights, context)
        if table.n_rows > self.max_rows:
            context.note(
                f"The rules and their counts come from {self.max_rows:,} of {table.n_rows:,} rows; "
                "max_rows raises that."
            )
            table = table.take(stratified_sample(table.labels, self.max_rows, rng))
        is_automatic = isinstance(self.threshold, str)
        thresholds = _thresholds(table, weights, rng) if is_automatic else np.array([self.threshold], float)
        accuracies = _validate(table, weights, thresholds, choices, rng, context)
        threshold = thresholds[_first_near_best(accuracies[:, -1])]
        rule_weights = choices[_first_near_best(accuracies.mean(axis=0))]
        return _rules(table, *cover(table, weights, threshold), rule_weights, threshold, context)


class IRBASIRRED(IRBASIR):
    """IRBASIR whose rules compare only the columns of a REDUCTSIM reduct.

    A reconstruction of Fernández et al. (2013), section 5. Similar rows are gathered as in `IRBASIR`;
    in each rule, the weights outside the reduct become 0 and the rest are rescaled to sum to 1.

    Parameters
    ----------
    threshold, n_particles, n_iterations, max_rows, random_state, n_jobs
        As in `IRBASIR`.
    tolerance, discretiser
        As in `ReductSim`.
    n_bins
        Equal-width bins for each number. With ten, a few columns tell all the rows of a short table apart,
        whatever they say about the class. So ``"auto"`` finds the reducts at 10, 5, 3 and 2 bins, and takes
        the smallest whose validated accuracy is within 0.005 of the best of them.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> X, y, *_ = make_loans(100)
    >>> model = IRBASIRRED().fit(X, y)
    >>> len(model.rules_.columns) < 20, len(model.predict(X))
    (True, 100)
    """

    constraints: ClassVar[dict[str, Constraint]] = DISCRETISING | {
        "n_bins": one_of("auto") | DISCRETISING["n_bins"]
    }

    def __init__(
        self,
        threshold: float | str = "auto",
        *,
        tolerance: float = 0.0,
        discretiser: str = "width",
        n_bins: int | str = "auto",
        n_particles: int = 64,
        n_iterations: int = 50,
        max_rows: int = 20_000,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            threshold,
            n_particles=n_particles,
            n_iterations=n_iterations,
            max_rows=max_rows,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        self.tolerance = tolerance
        self.discretiser = discretiser
        self.n_bins = n_bins

    def _rule_weights(self, table: Table, weights: Floats, context: Context) -> list[Floats]:
        def reduced(n_bins: int) -> Floats:
            system = DecisionSystem.of(table, self.discretiser, n_bins, self.tolerance)
            return restricted(weights, system.pruned_by_weight(weights))

        bins = _BIN_CHOICES if isinstance(self.n_bins, str) else (self.n_bins,)
        found = context.map(reduced, bins if self.discretiser == "width" else bins[:1])
        distinct = {choice.tobytes(): choice for choice in found}
        return sorted(distinct.values(), key=np.count_nonzero)


def restricted(weights: Floats, reduct: Ints) -> Floats:
    """The weights with those outside the reduct at 0, rescaled to sum to 1."""
    kept = np.zeros(len(weights))
    kept[reduct] = weights[reduct]
    return kept / kept.sum()


def cover(table: Table, weights: Floats, threshold: float) -> tuple[Floats, Ints]:
    """The paper's GenRules: prototypes, blank in the columns that weigh nothing, and their labels."""
    weighed = table.take(columns=weights > 0)
    schema, cells, labels = weighed.schema, weighed.cells, np.array(table.labels, dtype=np.intp)
    by_column, block = np.asfortranarray(cells), min(64, _BLOCK_TERMS // cells.size + 1)
    used, members = np.zeros(len(cells), dtype=bool), np.empty(len(cells), dtype=np.intp)
    tally = np.zeros(max(table.n_classes, *(len(c.categories) for c in schema.columns)), dtype=np.intp)
    found, classes = np.empty_like(cells), np.full(len(cells), -1, dtype=np.intp)
    while len(seeds := np.flatnonzero(~used)[:block]):
        similar = similarities(schema, weights[weights > 0], cells[seeds], by_column) >= threshold - SLACK
        cover_seeds(cells, schema.is_category, labels, seeds, similar, used, found, classes, members, tally)
    prototypes = np.full((np.count_nonzero(classes >= 0), table.n_columns), np.nan)
    prototypes[:, weights > 0] = found[classes >= 0]
    return prototypes, classes[classes >= 0]


def _rules(
    table: Table, prototypes: Floats, labels: Ints, weights: Floats, threshold: float, context: Context
) -> RuleSet:
    """The rules, most trusted first, less those that could never decide: blank or repeated prototypes."""
    prototypes = np.where(weights > 0, prototypes, np.nan)
    rules = [
        rule
        for part in blocks(len(labels), 512)  # Counting for all at once takes memory in rows times rules.
        for rule in similarity_rules(table, prototypes[part], labels[part], weights, threshold, context)
    ]
    distinct: dict[bytes, int] = {}
    for at in np.argsort([-(rule.correct + 1) / (rule.covered + 2) for rule in rules], kind="stable"):
        distinct.setdefault(prototypes[at].tobytes(), at)
    kept = [rules[at] for at in distinct.values() if not np.isnan(prototypes[at]).all()]
    return NearestRules(table.schema, kept or rules[:1], table.class_counts)


def _thresholds(table: Table, weights: Floats, rng: np.random.Generator) -> Floats:
    """Ascending thresholds at which a row is similar to anything from 40% of the rows to about one."""
    sample = table.cells[stratified_sample(table.labels, 500, rng)]
    pairs = similarities(table.schema, weights, sample, sample)[np.tril_indices(len(sample), -1)]
    shares = np.geomspace(0.4, min(0.4, 1 / table.n_rows), _N_THRESHOLDS)
    gaps = 1 - np.quantile(pairs if len(pairs) else [1.0], 1 - shares)
    # Two digits of the gap are short enough to read.
    return np.unique([round(1 - float(f"{gap:.2g}"), 9) for gap in gaps.clip(0, 0.99)])


def _validate(
    table: Table,
    weights: Floats,
    thresholds: Floats,
    choices: list[Floats],
    rng: np.random.Generator,
    context: Context,
) -> Floats:
    """Held-out accuracy, thresholds by choices of the rules' weights."""
    n_units = table.n_rows if table.rows.units is None else len(np.unique(table.rows.units))
    if len(thresholds) == len(choices) == 1 or n_units < 2:
        return np.zeros((len(thresholds), len(choices)))
    splits: list[Split] = partition(table, 5, rng) if table.n_rows <= 2_000 else [holdout(table, rng)]
    row_weights = np.ones(table.n_rows) if table.rows.weights is None else table.rows.weights

    def count_right(threshold: float) -> Floats:
        right = np.zeros(len(choices))
        for train, test in splits:
            prototypes, labels = cover(table.take(train), weights, threshold)
            by_column = np.asfortranarray(prototypes)
            for part in blocks(len(test), _BLOCK_TERMS // prototypes.size + 1):
                held_out = table.take(test[part])
                for at, choice in enumerate(choices):
                    nearest = similarities(table.schema, choice, held_out.cells, by_column).argmax(axis=1)
                    right[at] += row_weights[test[part]] @ (labels[nearest] == held_out.labels)
        return right

    counts = context.map(count_right, thresholds.tolist(), "Trying thresholds")
    return np.array(counts) / (sum(row_weights[test].sum() for _, test in splits) or 1)


def _first_near_best(accuracies: Floats) -> int:
    return int(np.argmax(accuracies >= accuracies.max() - _NEGLIGIBLE))
