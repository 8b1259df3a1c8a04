"""The search for a short list that makes the target likely.

A list divides the rows into segments, one for each rule. Its worth is their log-likelihood, less a cost for
each condition. One tally of some rows by segment and bin gives the exact worth of every further condition
at every place in the list, so a beam search finds a good rule to insert, and where. Once the list is full,
each rule in turn is taken out and the best is put in again.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tabsift.rules.conditions import Interval, Test, merged
from tabsift.rules.lists.bins import Bins, names_few
from tabsift.rules.lists.likelihood import likelihood_of
from tabsift.rules.lists.rounding import round_cuts
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.context import Context, blocks
from tabsift.table import Table

MOST_CONDITIONS = 3
#: The list as a whole has at most so many conditions for each rule that it may have.
_CONDITIONS_A_RULE = 2.5
#: Conjunctions that grow further, at each length.
_BEAM = 3
_REVISIONS = 2
#: Of a wider table, the columns that say most by themselves are searched.
MOST_COLUMNS = 100
#: A threshold may lose so many nats to be rounder.
_ROUNDING_LOSS = 0.5
_FINE_CUTS = 256
#: Past so many classes times conditions, coarse cuts shortlist this many columns for each one wanted.
_MOST_TRIED, _SHORTLISTED = 20_000, 3


class Candidate(NamedTuple):
    """A conjunction, what each of its conditions costs, and its gain over that at its best place."""

    tests: tuple[Test, ...] = ()
    costs: tuple[float, ...] = ()
    gain: float = 0.0
    place: int = 0


class ListSearch:
    """Finds the premises of an ordered list.

    Parameters
    ----------
    weights
        Each row's, above 0, on a scale where 1 is an independent row.
    """

    def __init__(self, table: Table, weights: Floats, context: Context) -> None:
        self.table, self.weights, self.context = table, weights, context
        self.cells, self.likelihood = np.asfortranarray(table.cells), likelihood_of(table, weights)
        self._holds: dict[Test, Mask] = {}
        self._adopt([])
        self.bins = Bins(table, self._promising_columns(), weights)

    def run(self, max_rules: int) -> list[tuple[Test, ...]]:
        """At most so many premises, of which the last is empty."""
        # Once it has freed a block this large, glibc keeps the memory of each step's tallies. Otherwise it
        # hands that back every time, and faulting it in again can double the search's time.
        np.empty(30 << 20, np.uint8)
        most_conditions = int(_CONDITIONS_A_RULE * max_rules)

        def insert_best(old: Candidate | None = None) -> bool:
            room = most_conditions - sum(len(rule.tests) for rule in self.rules)
            # Each place that is still open keeps one condition for itself.
            longest = min(MOST_CONDITIONS, room - (max_rules - 2 - len(self.rules)))
            best = self._best_rule(longest, old)
            if best.gain > 0:
                self._adopt([*self.rules[: best.place], best, *self.rules[best.place :]])
            return best.gain > 0

        for revision in range(_REVISIONS + 1):
            before = [rule.tests for rule in self.rules]
            for old in list(self.rules):
                self._adopt([rule for rule in self.rules if rule is not old])
                insert_best(old)
            if revision and before == [rule.tests for rule in self.rules]:
                break
            while len(self.rules) < max_rules - 1:
                self.likelihood.adapt(self.totals)
                if not insert_best():
                    break
        self._prune()
        return [*(merged(list(rule.tests)) for rule in self.rules), ()]

    def _adopt(self, rules: list[Candidate]) -> None:
        self.context.check_cancelled()
        self.rules, self.segments = rules, np.full(self.table.n_rows, len(rules))
        self._holds = {test: self._where(test) for rule in rules for test in rule.tests}
        for place in reversed(range(len(rules))):
            self.segments[self._rows(rules[place].tests)] = place
        everyone = np.arange(self.table.n_rows)
        self.totals = self.likelihood.tally(everyone, self.segments[:, None].copy(), len(rules) + 1)

    def _where(self, test: Test) -> Mask:
        if test not in self._holds:
            self._holds[test] = test.holds(self.cells)
        return self._holds[test]

    def _rows(self, tests: tuple[Test, ...]) -> Ints:
        covered = np.ones(self.table.n_rows, dtype=bool)
        for test in tests:
            covered &= self._where(test)
        return np.flatnonzero(covered)

    def _tally(self, rows: Ints, bins: Ints, n_bins: int) -> Floats:
        """By segment and bin, given each of these rows' bins."""
        n_segments = len(self.rules) + 1
        places = bins + n_bins * self.segments[rows, None]
        return self.likelihood.tally(rows, places, n_segments * n_bins).reshape(-1, n_segments, n_bins)

    def _gains(self, covered: Floats) -> Floats:
        """By place and rule, from what each rule covers of each segment. It takes from later ones only."""
        score, totals = self.likelihood.score, self.totals[:, :, None]
        taken, left = covered.copy(), score(totals - covered) - score(totals)
        for place in reversed(range(len(self.rules))):
            taken[:, place] += taken[:, place + 1]
            left[place] += left[place + 1]
        sizes, least = self.likelihood.size(taken), self.likelihood.least_rows - 1e-9
        return np.where(sizes >= least, (score(taken) + left).round(7), -np.inf)

    def _placed(self, rule: Candidate) -> Candidate:
        rows = self._rows(rule.tests)
        gains = self._gains(self._tally(rows, np.zeros((len(rows), 1), np.intp), 1))[:, 0]
        return rule._replace(gain=gains.max() - sum(rule.costs), place=_last_best(gains))

    def _best_rule(self, longest: int, old: Candidate | None) -> Candidate:
        """A beam search. The rule that was taken out competes, and so does each way to vary it."""
        found = [Candidate()] if old is None else [Candidate(), self._placed(old)]
        seeds = [_without(old, at) for at in range(len(old.tests))] if old else self.rules
        beam = [Candidate()]
        for length in range(longest):
            parents = {frozenset(rule.tests): rule for rule in [*beam, *seeds] if len(rule.tests) == length}
            grown = [child for parent in parents.values() for child in self._extensions(parent, self.bins)]
            distinct = {frozenset(rule.tests): rule for rule in grown}
            beam = sorted(distinct.values(), key=lambda rule: -rule.gain)[:_BEAM]
            found += beam[:1]
        best = max(found, key=lambda rule: round(rule.gain, 6))
        for at, test in enumerate(best.tests):
            if isinstance(test, Interval):
                best = self._with_round_threshold(best, at, test)
        return best

    def _extensions(self, parent: Candidate, bins: Bins, n_best: int = _BEAM) -> list[Candidate]:
        """The best conjunctions that have one more condition, each on another column."""
        rows = self._rows(parent.tests)
        tallies = self._tally(rows, bins.places.take(rows, axis=0), bins.n_bins)
        sizes = self.likelihood.size(tallies).sum(axis=0)
        order = bins.ordered(self.likelihood.surprise(tallies, self.totals), sizes)
        running = np.zeros((*tallies.shape[:2], bins.n_bins + 1))
        np.cumsum(tallies.take(order, axis=2), axis=2, out=running[:, :, 1:])
        gains = self._gains_of_runs(running, bins, n_best)
        net = gains.max(axis=0) - bins.costs - sum(parent.costs)

        children: list[Candidate] = []
        while len(children) < n_best and len(net) and net[run := int(net.argmax())] > -np.inf:
            test = bins.test(run, order, sizes)
            if names_few(test) and all(_complements(test, other) for other in parent.tests):
                tests, place = (*parent.tests, test), _last_best(gains[:, run])
                children.append(Candidate(tests, (*parent.costs, bins.costs[run]), net[run], place))
                net[bins.owners == bins.owners[run]] = -np.inf
            net[run] = -np.inf
        return children

    def _gains_of_runs(self, running: Floats, bins: Bins, n_best: int) -> Floats:
        """By place and run, from the tallies summed up to each bin. A run that is not tried gets -inf."""

        def of(runs: Mask | slice) -> Floats:
            ends = (running.take(end[runs], axis=2) for end in (bins.stops, bins.starts))
            return self._gains(np.subtract(*ends))

        if len(running) * len(bins.owners) <= _MOST_TRIED:
            return of(slice(None))
        coarse, promise = bins.coarse, np.full(len(bins.columns), -np.inf)
        np.maximum.at(promise, bins.owners[coarse], of(coarse).max(axis=0) - bins.costs[coarse])
        tried = np.isin(bins.owners, np.argsort(-promise, kind="stable")[: _SHORTLISTED * n_best])
        gains = np.full((running.shape[1], len(tried)), -np.inf)
        gains[:, tried] = of(tried)
        return gains

    def _with_round_threshold(self, rule: Candidate, at: int, test: Interval) -> Candidate:
        """Try finer cuts than the bins have, and take the roundest that is about as good as the best."""
        rows = self._rows(_without(rule, at).tests)
        rows = rows[(self.segments[rows] >= rule.place) & ~np.isnan(self.cells[rows, test.column])]
        cells, is_upper = self.cells[rows, test.column], math.isfinite(test.high)
        values, ranks = np.unique(cells, return_inverse=True)
        if len(values) < 2:
            return rule
        now, reach = np.searchsorted(values, test.high if is_upper else test.low), len(values) // 8 + 8
        picked = np.unique(np.linspace(now - reach, now + reach, _FINE_CUTS).round().clip(0, len(values) - 1))
        cuts, fineness = round_cuts(self.table.schema.columns[test.column], values[picked.astype(np.intp)])
        tallies = self._tally(rows, np.searchsorted(cuts, values)[ranks, None], len(cuts) + 1)
        below = np.cumsum(tallies, axis=2)
        gains = self._gains(below[:, :, :-1] if is_upper else below[:, :, -1:] - below[:, :, :-1])[rule.place]
        gains -= sum(rule.costs)
        if gains.max() < rule.gain - _ROUNDING_LOSS:
            return rule
        chosen = np.lexsort((-gains, fineness, gains < gains.max() - _ROUNDING_LOSS))[0]
        cut = float(cuts[chosen]) + 0.0
        rounded = replace(test, high=cut) if is_upper else replace(test, low=cut)
        return rule._replace(tests=(*rule.tests[:at], rounded, *rule.tests[at + 1 :]), gain=gains[chosen])

    def _prune(self) -> None:
        """Drop the rules and conditions that later changes have made idle."""
        while True:
            before = sum(len(rule.tests) for rule in self.rules)
            for old in list(self.rules):
                self._adopt([rule for rule in self.rules if rule is not old])
                shorter = [_without(old, at) for at in range(len(old.tests)) if len(old.tests) > 1]
                best = max(map(self._placed, [*shorter, old]), key=lambda rule: rule.gain)
                if best.gain > 0:
                    self._adopt([*self.rules[: best.place], best, *self.rules[best.place :]])
            if before == sum(len(rule.tests) for rule in self.rules):
                return

    def _promising_columns(self) -> Ints:
        columns = np.arange(self.table.n_columns)
        if len(columns) <= MOST_COLUMNS:
            return columns
        alone = [
            rule
            for part in blocks(len(columns), MOST_COLUMNS)
            for rule in self._extensions(
                Candidate(), Bins(self.table, columns[part], self.weights), MOST_COLUMNS
            )
        ]
        best = sorted(alone, key=lambda rule: -rule.gain)[:MOST_COLUMNS]
        return np.sort([rule.tests[0].column for rule in best] or [0])


def _without(rule: Candidate, at: int) -> Candidate:
    return Candidate(rule.tests[:at] + rule.tests[at + 1 :], rule.costs[:at] + rule.costs[at + 1 :])


def _last_best(gains: Floats) -> int:
    """Of places that are equally good, the last, so that the rules found first stay first."""
    return len(gains) - 1 - int(gains[::-1].argmax())


def _complements(test: Test, other: Test) -> bool:
    """Whether both belong in one rule: they are on different columns, or bound a number from both sides."""
    if isinstance(test, Interval) and isinstance(other, Interval) and test.column == other.column:
        return math.isfinite(test.low) != math.isfinite(other.low)
    return test.column != other.column
