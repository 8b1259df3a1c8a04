"""From a tree's leaves to a short ordered list of rules, after C4.5rules (Quinlan, 1993, chapter 5)."""

import heapq
import math
from collections.abc import Iterator
from functools import cache, reduce
from itertools import accumulate
from operator import and_
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tabsift.rules.c45.cases_kernel import added_errors
from tabsift.rules.conditions import Interval, Test, merged
from tabsift.rules.rowsets import to_bits
from tabsift.rules.tree import TreeRules
from tabsift.table import Table

#: The commonest classes, each of which is tried as that of the last rule.
_DEFAULTS_TRIED = 5


class _Draft(NamedTuple):
    """A rule in the making, with the rows that satisfy it. An interval is two tests, so that one may go."""

    tests: tuple[Test, ...]
    label: int
    rows: int

    def subsumes(self, other: "_Draft") -> bool:
        return (
            self.label == other.label
            and {test.column for test in self.tests} <= {test.column for test in other.tests}
            and self.rows & other.rows == other.rows
        )


class Simplifier:
    """Shortens, orders and thins the rules of a tree on its training table."""

    def __init__(self, table: Table, confidence: float, condition_cost: float) -> None:
        self.condition_cost = condition_cost
        self.table, self.confidence, self.z = table, confidence, NormalDist().inv_cdf(1 - confidence)
        self.everyone = (1 << table.n_rows) - 1
        self.members = [to_bits(table.labels == label) for label in range(table.n_classes)]
        by_column = np.asfortranarray(table.cells)
        self.satisfying = cache(lambda test: to_bits(test.holds(by_column)))

    def simplify(self, tree: TreeRules) -> list[tuple[Test, ...]]:
        """The premises of the list, ending in an empty one."""
        shortened = (self._shortened(_one_sided(rule.tests), rule.label) for rule in tree if rule.covered)
        general: list[_Draft] = []
        for draft in sorted(shortened, key=lambda draft: (-draft.rows.bit_count(), len(draft.tests))):
            if draft.rows and not any(other.subsumes(draft) for other in general):
                general.append(draft)
        drafts = self._ordered(general)
        defaults = np.argsort(-self.table.class_counts, kind="stable")[:_DEFAULTS_TRIED].tolist()
        _, drafts = min((self._thinned(drafts, default) for default in defaults), key=lambda found: found[0])
        return [*(merged(list(draft.tests)) for draft in drafts), ()]

    def _pessimistic_error(self, rows: int, label: int) -> float:
        """The upper confidence limit of the error rate on these rows."""
        if not (covered := rows.bit_count()):
            return math.inf
        errors = covered - (rows & self.members[label]).bit_count()
        return (errors + added_errors(float(covered), float(errors), self.confidence, self.z)) / covered

    def _looser(self, draft: _Draft) -> Iterator[_Draft]:
        """The rule without each of its tests in turn."""
        tests, rows = draft.tests, [self.satisfying(test) for test in draft.tests]
        if len(tests) < 2:
            return
        after = [*accumulate(reversed(rows), and_, initial=self.everyone)]
        for at, before in enumerate(accumulate(rows[:-1], and_, initial=self.everyone)):
            yield _Draft(tests[:at] + tests[at + 1 :], draft.label, before & after[len(tests) - at - 1])

    def _shortened(self, tests: tuple[Test, ...], label: int) -> _Draft:
        """Drop the test whose loss lowers the pessimistic error most, until none does."""
        draft = _Draft(tests, label, reduce(and_, map(self.satisfying, tests), self.everyone))
        while True:
            best = min([*self._looser(draft), draft], key=lambda d: self._pessimistic_error(d.rows, label))
            if best is draft:
                return draft
            draft = best

    def _ordered(self, drafts: list[_Draft]) -> list[_Draft]:
        """Each time, the most reliable rule on the rows that are left."""
        waiting = sorted((self._pessimistic_error(d.rows, d.label), at) for at, d in enumerate(drafts))
        ordered, left = [], self.everyone
        while waiting:
            promised, at = heapq.heappop(waiting)
            error = self._pessimistic_error(drafts[at].rows & left, drafts[at].label)
            if error <= promised:
                ordered.append(drafts[at])
                left &= ~drafts[at].rows
            elif error < math.inf:
                heapq.heappush(waiting, (error, at))
        return ordered

    def _worth(self, draft: _Draft, mended: int, spoiled: int) -> float:
        """The errors that the rule saves the list, less the price of its tests."""
        saved = (draft.rows & mended).bit_count() - (draft.rows & spoiled).bit_count()
        return saved - self.condition_cost * len(draft.tests)

    def _thinned(self, drafts: list[_Draft], default: int) -> tuple[float, list[_Draft]]:
        """Drop rules and tests, last first, while that lowers the errors plus the price of the tests.

        A rule never widens so far that it subsumes an earlier one.
        """
        while True:
            reaching = [*accumulate((~draft.rows for draft in drafts), and_, initial=self.everyone)][:-1]
            kept: list[_Draft] = []
            right_below = self.members[default]
            for at, draft in reversed(list(enumerate(drafts))):
                members, reach = self.members[draft.label], reaching[at]
                mended, spoiled = reach & members & ~right_below, reach & ~members & right_below
                best, most = draft, self._worth(draft, mended, spoiled)
                for form in self._looser(draft):
                    worth = self._worth(form, mended, spoiled)
                    if worth > max(most, 0) and not any(map(form.subsumes, drafts[:at])):
                        best, most = form, worth
                if most > 0:
                    kept.append(best)
                    right_below = best.rows & members | right_below & ~best.rows
            if (kept := kept[::-1]) == drafts:
                n_tests = sum(len(draft.tests) for draft in drafts)
                return self.condition_cost * n_tests - right_below.bit_count(), drafts
            drafts = kept


def _one_sided(tests: list[Test]) -> tuple[Test, ...]:
    sides: list[Test] = []
    for test in tests:
        if isinstance(test, Interval) and math.isfinite(test.low - test.high):
            sides += [Interval(test.column, low=test.low), Interval(test.column, high=test.high)]
        else:
            sides.append(test)
    return tuple(sides)
