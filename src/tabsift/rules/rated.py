"""A decision list in which each rule gives a rate or a mean, with an interval."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tabsift.evaluation import Estimate
from tabsift.rules.conditions import Test
from tabsift.rules.ordered import OrderedRules, first_match
from tabsift.rules.rates import Rates, measure_rates
from tabsift.rules.ruleset import Decisions, Rule, RuleSet
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.table import Schema, Table


@dataclass(frozen=True)
class RatedRule(Rule):
    """A rule with the figures to expect on new rows that no earlier rule takes.

    Attributes
    ----------
    share
        Of the rows, by weight.
    subject
        The label code that the rate is of. It need not be the rule's answer, since a rare class can be
        far commoner here than elsewhere and still no majority.
    rate, interval
        That class's probability, or the mean of a numeric target, and the ends of its 95% interval.
    lift
        The rate as a multiple of the whole table's, or ``None`` where that has no meaning.
    """

    share: float
    subject: int
    rate: float
    interval: tuple[float, float]
    lift: float | None


class RatedRules(RuleSet):
    """Rules that are tried in order, for classes or numbers. The last has no condition.

    Parameters
    ----------
    counts
        The training rows that each rule takes, by label code. A numeric target counts as one class.
    """

    policy = OrderedRules.policy

    def __init__(
        self, schema: Schema, premises: Sequence[tuple[Test, ...]], counts: Ints, rates: Rates
    ) -> None:
        self.counts, self.rates, sizes = counts, rates, counts.sum(axis=0)
        self.labels = rates.estimates.round(12).argmax(axis=1)
        has_lift = (rates.estimates >= 0).all()

        def rated(at: int) -> RatedRule:
            label, subject = int(self.labels[at]), int(rates.subjects[at])
            rate, overall = float(rates.estimates[at, subject]), float(rates.overall[subject])
            low, high = rates.intervals[at].tolist()
            trained = int(counts[at].sum()), int(counts[at, label]), int(sizes[label])
            lift = rate / overall if has_lift and overall > 0 else None
            return RatedRule(
                premises[at], label, *trained, float(rates.shares[at]), subject, rate, (low, high), lift
            )

        self.rated = tuple(map(rated, range(len(premises))))
        super().__init__(schema, self.rated, sizes)

    @classmethod
    def measured_on(
        cls, table: Table, premises: Sequence[tuple[Test, ...]], chosen_on: float, far: Mask
    ) -> "RatedRules":
        """The list with this table's figures, of whose rows the share `chosen_on` chose the premises.

        The `far` rows count only in the figures of the rules that take them.
        """
        segments, width = first_match(premises, table.cells), max(1, table.n_classes)
        places = segments if table.is_numeric else segments * width + table.y
        counts = np.bincount(places, minlength=len(premises) * width).reshape(-1, width)
        # Without the last rule, its rows would join those of the one before it.
        successors = np.where(segments == len(premises) - 1, max(0, len(premises) - 2), segments)
        for at in range(len(premises) - 1):
            successors[segments == at] = at + 1 + first_match(premises[at + 1 :], table.cells[segments == at])
        lengths = np.array([len(tests) for tests in premises])
        rates = measure_rates(table, segments, successors, lengths, chosen_on)
        if far.any():
            # Their spread would pass for noise in every rule, and move all means toward the table's.
            usual = measure_rates(table.take(~far), segments[~far], successors[~far], lengths, chosen_on)
            has_far = np.isin(np.arange(len(premises)), segments[far])[:, None]
            rates = replace(
                rates,
                estimates=np.where(has_far, rates.estimates, usual.estimates),
                intervals=np.where(has_far, rates.intervals, usual.intervals),
            )
        return cls(table.schema, premises, counts, rates)

    def __iter__(self) -> Iterator[RatedRule]:
        return iter(self.rated)

    def __getitem__(self, position: int) -> RatedRule:
        return self.rated[position]

    def show(self, rate: float) -> str:
        """A rate as a percentage, or a mean to as many places as tell the rules apart."""
        if not self.is_numeric:
            return f"{rate:.2%}" if 0 < rate < 0.001 or 0.999 < rate < 1 else f"{rate:.1%}"
        # The means of a constant target differ only by rounding, which is not worth showing.
        span = np.ptp(self.rates.intervals)
        scale = span if span > 1e-12 * abs(rate) else abs(rate)
        return Estimate(float(scale), 0.0).show(rate + 0.0)

    def show_interval(self, rule: RatedRule) -> str:
        return " to ".join(map(self.show, rule.interval))

    def outcome(self, rule: Rule) -> str:
        assert isinstance(rule, RatedRule)
        if self.is_numeric:
            return f"{self.schema.target.name} is about {self.show(rule.rate)}"
        if rule.subject == rule.label:
            return super().outcome(rule)
        return f"{super().outcome(rule)}, with a {self._rate(rule)}"

    def _figures(self, rule: Rule) -> str:
        assert isinstance(rule, RatedRule)
        rate = "mean" if self.is_numeric else f"{self._rate(rule)},"
        return f"{rule.share:.1%} of rows; {rate} from {self.show_interval(rule)}"

    def _rate(self, rule: RatedRule) -> str:
        return f"rate of {self.show(rule.rate)} for {self.schema.classes[rule.subject]}"

    def _decide(self, cells: Floats) -> Decisions:
        rules = first_match([rule.tests for rule in self], cells)
        estimates, exact = self.rates.estimates[rules], np.ones(len(cells), dtype=bool)
        return Decisions(self.labels[rules], estimates, rules, exact)
