"""EXPLORE."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import Any, ClassVar

import numpy as np

from tabsift.estimators.constraints import Constraint, number, one_of, whole
from tabsift.roughsets import DISCRETISERS
from tabsift.rules.covering.bins import Bins, sample_rows
from tabsift.rules.learner import RuleLearner
from tabsift.rules.ruleset import Rule
from tabsift.rules.voting import VotingRules
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.context import Context, blocks
from tabsift.table import Table

#: Words of 64 rows in one step of the search: a few megabytes.
_BLOCK_WORDS = 1 << 19


class EXPLORE(RuleLearner):
    """Find every shortest rule that is strong and confident enough, whether or not the rules cover all rows.

    A reconstruction of EXPLORE (Stefanowski and Vanderpooten, 2001). For each class, conjunctions of bins and
    categories grow breadth first. One that covers too few of the class is dropped. One that is confident
    enough becomes a rule, unless part of it already is one, and grows no further. The rules vote as in LERS.

    Parameters
    ----------
    min_coverage
        The share of its class that a rule must cover, and never fewer than two rows.
    min_confidence
        The share of the rows covered that must be in its class.
    max_length
        The most conditions in a rule.
    discretiser
        How numbers are cut into bins: ``mdl`` or ``width``.
    max_candidates
        The most conjunctions tried for one class and length. The most confident ones grow first.
    max_rules
        The most rules kept for one class, the shortest and strongest first.
    max_rows, random_state
        As in `LEM2`.

    Examples
    --------
    >>> X = [["red", "big"], ["red", "small"], ["blue", "big"], ["blue", "small"]]
    >>> len(EXPLORE().fit(X, ["warm", "warm", "cold", "cold"]).rules_)
    2
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "min_coverage": number(0, 1),
        "min_confidence": number(0, 1),
        "max_length": whole(1),
        "discretiser": one_of(*DISCRETISERS),
        "max_candidates": whole(1),
        "max_rules": whole(1),
        "max_rows": whole(2),
    }

    def __init__(
        self,
        min_coverage: float = 0.05,
        min_confidence: float = 0.9,
        max_length: int = 4,
        discretiser: str = "mdl",
        *,
        max_candidates: int = 2_000_000,
        max_rules: int = 1_000,
        max_rows: int = 20_000,
        random_state: Any = 0,
    ) -> None:
        self.min_coverage = min_coverage
        self.min_confidence = min_confidence
        self.max_length = max_length
        self.discretiser = discretiser
        self.max_candidates = max_candidates
        self.max_rules = max_rules
        self.max_rows = max_rows
        self.random_state = random_state

    def _induce(self, table: Table, context: Context) -> VotingRules:
        sample = sample_rows(table, self.max_rows, np.random.default_rng(self.random_state), context)
        bins = Bins(sample, self.discretiser, context)
        by_class = context.map(
            lambda label: list(self._rules_of(label, bins, context)),
            range(table.n_classes),
            "Exploring classes",
        )
        if not any(by_class):
            context.note("No rule is strong and confident enough. Lower min_confidence or min_coverage.")
        return VotingRules(table.schema, (rule for rules in by_class for rule in rules), table.class_counts)

    def _rules_of(self, label: int, bins: Bins, context: Context) -> Iterator[Rule]:
        members = bins.table.labels == label
        size = int(np.count_nonzero(members))
        search = _Search(bins, members, max(2, math.ceil(self.min_coverage * size - 1e-9)))
        found: set[tuple[int, ...]] = set()
        growing: Ints = np.empty((1, 0), dtype=np.intp)
        while len(growing) and growing.shape[1] < self.max_length and len(search.items):
            if (affordable := search.affordable(growing, self.max_candidates)) < len(growing):
                context.note(
                    f"The search stopped at max_candidates={self.max_candidates:,}; rules may be missing."
                )
            longer, correct, covered = search.extend(growing[:affordable])
            confidence = correct / covered
            confident = confidence >= self.min_confidence - 1e-12
            for at in np.flatnonzero(confident)[np.argsort(-correct[confident], kind="stable")]:
                items = tuple(longer[at].tolist())
                if any(part in found for n in range(1, len(items)) for part in combinations(items, n)):
                    continue
                if len(found) == self.max_rules:
                    context.note(
                        f"Some classes have more rules than max_rules={self.max_rules:,}, which were kept."
                    )
                    return
                found.add(items)
                tests = tuple(bins.test([search.items[item]]) for item in items)
                yield Rule(tests, label, int(covered[at]), int(correct[at]), size)
            growing = longer[~confident][np.argsort(-confidence[~confident], kind="stable")]


class _Search:
    """Counts the rows of conjunctions. An item is a bin that holds at least `strength` of the members."""

    def __init__(self, bins: Bins, members: Mask, strength: int) -> None:
        usable = bins.histogram(np.flatnonzero(members)) >= strength
        usable[bins.starts[1:] - 1] = False  # Missing cells.
        is_uncut = (np.diff(bins.starts) == 2) & ~bins.table.schema.is_category
        usable[bins.starts[:-1][is_uncut]] = False
        self.items, self.strength = np.flatnonzero(usable), strength
        self.columns = bins.columns[self.items]
        self.positives, self.negatives = (self._words(bins.cells[rows]) for rows in (members, ~members))

    def _words(self, cells: Ints) -> Ints:
        """Each item's rows, as bits."""
        packed = np.zeros((len(self.items), len(cells) // 64 * 8 + 8), dtype=np.uint8)
        for bits, item, column in zip(packed, self.items, self.columns, strict=True):
            bits[: (len(cells) + 7) // 8] = np.packbits(cells[:, column] == item)
        return packed.view(np.uint64)

    def _first_extensions(self, conjunctions: Ints) -> Ints:
        """Columns join in order, so each conjunction is met once."""
        return self.columns.searchsorted(self.columns[conjunctions].max(axis=1, initial=-1), "right")

    def affordable(self, conjunctions: Ints, budget: int) -> int:
        """How many of the conjunctions can be extended within the budget, and at least one."""
        candidates = np.cumsum(len(self.items) - self._first_extensions(conjunctions))
        return max(1, int(candidates.searchsorted(budget, "right")))

    def extend(self, conjunctions: Ints) -> tuple[Ints, Ints, Ints]:
        """The strong conjunctions of one more item, with the members and all the rows that they cover."""
        firsts, strong, correct = self._first_extensions(conjunctions), [], []
        for part in blocks(len(conjunctions), max(1, _BLOCK_WORDS // self.positives.size)):
            parents, items = np.nonzero(np.arange(len(self.items)) >= firsts[part, None])
            rows = np.bitwise_and.reduce(self.positives[conjunctions[part]], axis=1)
            counts = _count(rows[parents] & self.positives[items])
            kept = counts >= self.strength
            strong.append(np.column_stack([conjunctions[part][parents[kept]], items[kept]]))
            correct.append(counts[kept])
        longer, covered = np.concatenate(strong), np.concatenate(correct)
        for part in blocks(len(longer), max(1, _BLOCK_WORDS // self.negatives.shape[1] // longer.shape[1])):
            covered[part] += _count(np.bitwise_and.reduce(self.negatives[longer[part]], axis=1))
        return longer, np.concatenate(correct), covered


def _count(words: Ints) -> Ints:
    return np.bitwise_count(words).sum(axis=1, dtype=np.intp)
