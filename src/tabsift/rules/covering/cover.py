"""Sequential covering, which LEM2 and MODLEM share. Sets of rows are the bits of Python integers."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from itertools import accumulate
from operator import and_
from typing import Any, ClassVar, TypeAlias

import numpy as np

from tabsift.estimators.constraints import Constraint, one_of, whole
from tabsift.roughsets import lower_approximation, partition, positive_region, upper_approximation
from tabsift.rules.conditions import Test, merged
from tabsift.rules.covering.bins import Bins, sample_rows
from tabsift.rules.learner import RuleLearner
from tabsift.rules.rowsets import to_bits, to_mask
from tabsift.rules.ruleset import Rule
from tabsift.rules.voting import VotingRules
from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.context import Context
from tabsift.runtime.errors import counted
from tabsift.table import Table

#: The bins of one condition, as `Bins.test` takes them.
Choice: TypeAlias = tuple[int, ...]
#: Given the rows to cover, returns one rule's conditions in the order chosen, and the rows that it aims at.
Grow: TypeAlias = Callable[[Mask], tuple[list[Choice], Mask]]

_CACHED_BYTES = 1 << 26


class CoveringLearner(RuleLearner):
    """Covers each class with rules, one at a time. Subclasses say how one rule grows."""

    constraints: ClassVar[dict[str, Constraint]] = {
        "approximation": one_of("majority", "lower", "upper"),
        "max_rows": whole(2),
    }

    approximation: str
    max_rows: int
    random_state: Any

    def _bins(self, table: Table, context: Context) -> Bins:
        return Bins(table, "midpoints", context)

    @abstractmethod
    def _grower(self, bins: Bins, concept: Mask) -> Grow:
        """The function that grows a rule to cover no row outside `concept`."""

    def _induce(self, table: Table, context: Context) -> VotingRules:
        sample = sample_rows(table, self.max_rows, np.random.default_rng(self.random_state), context)
        bins, labels = self._bins(sample, context), sample.labels
        blocks = partition(bins.codes)
        if conflicts := np.count_nonzero(~positive_region(blocks, labels)):
            context.note(
                f"{counted(int(conflicts), 'row')} conflict: the rules cannot tell them from another class."
            )

        @lru_cache(_CACHED_BYTES // (sample.n_rows // 8 + 256))
        def satisfying(choice: Choice) -> int:
            return to_bits(bins.test(choice).holds(sample.cells))

        def rules_of(label: int) -> list[Rule]:
            concept, members = self._concept(blocks, sample, label), to_bits(labels == label)
            found = []
            for choices, rows in _cover(concept, self._grower(bins, concept), satisfying):
                tests: list[Test] = sorted(map(bins.test, choices), key=lambda test: test.column)
                counts = rows.bit_count(), (rows & members).bit_count(), members.bit_count()
                found.append(Rule(merged(tests), label, *counts))
            return sorted(found, key=lambda rule: -rule.correct)

        by_class = context.map(rules_of, range(table.n_classes), "Covering classes")
        return VotingRules(table.schema, (rule for rules in by_class for rule in rules), table.class_counts)

    def _concept(self, blocks: Ints, table: Table, label: int) -> Mask:
        """The rows that the class's rules should cover, and no others."""
        members = table.labels == label
        if self.approximation == "lower":
            return lower_approximation(blocks, members)
        if self.approximation == "upper":
            return upper_approximation(blocks, members)
        pairs, sizes = np.unique(blocks * table.n_classes + table.labels, return_counts=True)
        most = np.zeros(len(blocks), dtype=np.intp)
        np.maximum.at(most, pairs // table.n_classes, sizes)
        return (np.bincount(blocks[members], minlength=len(blocks)) == most)[blocks]


def _cover(
    concept: Mask, grow: Grow, satisfying: Callable[[Choice], int]
) -> Iterator[tuple[list[Choice], int]]:
    """A minimal set of minimal rules, each with the rows that it covers."""
    goal, outside, rules = concept.copy(), to_bits(~concept), []
    while goal.any():
        choices, aimed_at = grow(goal)
        goal &= ~aimed_at  # Also when missing cells leave no rule for them, or the search would never end.
        if choices := _without_needless(choices, outside, satisfying):
            rows = reduce(and_, map(satisfying, choices))
            goal &= ~to_mask(rows, len(goal))
            rules.append((choices, rows))

    times_covered = np.zeros(len(goal), dtype=np.intp)
    for _, rows in rules:
        times_covered += to_mask(rows, len(goal))
    for choices, rows in rules:
        covered = to_mask(rows, len(goal))
        if times_covered[covered].min() > 1:
            times_covered -= covered
        else:
            yield choices, rows


def _without_needless(
    choices: list[Choice], outside: int, satisfying: Callable[[Choice], int]
) -> list[Choice]:
    """Drop conditions, newest first, while no row `outside` gets in. None is left if one does already."""
    *admitted_before, admitted = accumulate(map(satisfying, choices), and_, initial=outside)
    if admitted:
        return []
    kept, allowed = [], outside
    for choice, intruders in zip(reversed(choices), reversed(admitted_before), strict=True):
        if intruders & allowed:
            kept.append(choice)
            allowed &= satisfying(choice)
    return kept or choices[:1]
