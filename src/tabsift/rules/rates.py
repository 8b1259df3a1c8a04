"""What each rule of a list can be expected to do on new rows.

A search picks the rules that look best, so their own rows flatter them. Each rate is therefore moved toward
the one that its rows would get without the rule, and its interval reaches further on that side. Both effects
are strongest for a rule that barely stood out, as in Breiman's garrote. Then all rates move toward the whole
table's, by the share of their spread that chance would give (van Houwelingen and le Cessie, 1990).
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import rel_entr, stdtrit

from tabsift.evaluation import Truth
from tabsift.evaluation.formulas import positive_class
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Table, Task

#: In standard errors, how far choosing flatters any rule, and how much more one that stands out by only one.
_FLATTERY, _MARGINAL_FLATTERY = 0.7, 1.5
#: The interval allows for this many times the usual flattery.
_ALLOWANCE = 2.0
#: A rule gives up at most this share of its difference, so that weak rules still rank rows.
_MOST_SHRUNK = 0.6
#: The degrees of freedom that the search spends on a condition.
_FREEDOM = 7.0
_TINY = 1e-150


@dataclass(frozen=True, eq=False)
class Rates:
    """Figures for each rule, on the rows that no earlier rule takes.

    Attributes
    ----------
    shares
        Of the table's weight.
    estimates
        By rule, the probability of each label code, or the mean as a single entry.
    subjects
        The entry that each rule is about: of two classes the positive one, else the one it singles out.
    intervals
        The ends of that entry's 95% interval.
    overall
        The entries of the whole table.
    """

    shares: Floats
    estimates: Floats
    subjects: Ints
    intervals: Floats
    overall: Floats


def independent_rows(truth: Truth) -> float:
    """How many independent rows of equal weight would tell as much about the target as these."""
    weights, units = truth.weights, truth.units
    unit_weights = np.bincount(units, weights)
    if truth.target.task is Task.NUMBERS:
        errors = truth.y - weights @ truth.y
        spread, noise = weights @ errors**2, np.square(np.bincount(units, weights * errors)).sum()
    else:
        by_unit, shares = sparse.csr_array((weights, (units, truth.y))), truth.class_shares
        shares = shares[: by_unit.shape[1]]
        spread = 1 - shares @ shares
        noise = np.square(by_unit.data).sum() - 2 * unit_weights @ (by_unit @ shares)
        noise += shares @ shares * (unit_weights @ unit_weights)
    is_mixed = np.ptp(truth.y[weights > 0]) > 0
    return float(min(len(weights), spread / noise if is_mixed and noise > 0 else np.inf))


def independent_rows_of(table: Table) -> float:
    """`independent_rows` for a table's copies, groups and weights, whatever its order in time."""
    if table.rows.units is None and table.rows.weights is None:
        return table.n_rows
    return independent_rows(Truth.of(replace(table, rows=replace(table.rows, times=None))))


def independent_weights(table: Table) -> Floats:
    """Each row's weight, on a scale where 1 is an independent row."""
    weights = np.ones(table.n_rows) if table.rows.weights is None else table.rows.weights
    return weights * (independent_rows_of(table) / weights.sum())


def measure_rates(table: Table, segments: Ints, successors: Ints, lengths: Ints, chosen_on: float) -> Rates:
    """From each row's rule, and the rule that it would have without that one.

    `lengths` count each rule's conditions.
    `chosen_on` is the share of the rows that had a part in choosing the rules.
    """
    truth, rules, n_rules = Truth.of(table), np.arange(len(lengths)), len(lengths)
    flows = np.bincount(segments * n_rules + successors, truth.weights, n_rules**2).reshape(n_rules, -1)
    shares = flows.sum(axis=1)
    parts = [truth.take(np.flatnonzero(segments == rule)) for rule in rules]
    # Rows of a few groups can agree by accident, so the table's own dependence is the least assumed.
    sizes = independent_rows_of(table) * shares
    sizes[shares > 0] = np.minimum(sizes[shares > 0], [independent_rows(p) for p in parts if p.weights.any()])

    overall, seen, smoothed, errors = (_means if table.is_numeric else _class_rates)(truth, parts, sizes)
    excess = smoothed - flows @ smoothed / np.maximum(shares, _TINY)[:, None]
    standing = np.maximum(np.abs(excess) / np.maximum(errors, _TINY), 1e-9).max(axis=1)
    flattery = np.minimum(standing, np.sqrt(chosen_on) * (_FLATTERY + _MARGINAL_FLATTERY / standing))
    estimates = smoothed - (np.minimum(flattery / standing, _MOST_SHRUNK) * (shares > 0))[:, None] * excess
    between = shares @ np.square(seen - overall).sum(axis=1)
    total = truth.weights @ np.square(truth.y - overall) if table.is_numeric else 1 - overall @ overall
    by_chance = _FREEDOM * chosen_on * lengths.sum() * max(total - between, 0) / sizes.sum()
    estimates -= min(by_chance / max(between, _TINY), _MOST_SHRUNK) * (estimates - overall)

    subjects = _subjects(truth, estimates, overall)
    own, is_above = seen[rules, subjects, None], excess[rules, subjects, None] > 0
    allowance = _ALLOWANCE * flattery[:, None] * np.c_[is_above, ~is_above]
    if table.is_numeric:
        # The search also picks rows that happen to lie close together, which narrows both sides.
        allowance = np.maximum(allowance, flattery[:, None])
        # A few rows that agree do not rule out new ones like those outside the rule. So the spread counts
        # two such rows, as Agresti and Coull's interval for a rate adds two failures.
        errors = np.sqrt(errors**2 + 2 * (excess / np.maximum(sizes, 1)[:, None]) ** 2)
        ends = own + (stdtrit(np.maximum(sizes, 1), 0.975)[:, None] + allowance) * [-1, 1] * errors
        ends = ends.clip(truth.y.min(), truth.y.max())
    else:
        ends = _wilson(own, sizes[:, None], (1.96 + allowance) * [-1, 1])
    rates = estimates[rules, subjects]
    intervals = np.c_[np.minimum(ends[:, 0], rates), np.maximum(ends[:, 1], rates)]
    return Rates(shares, estimates, subjects, intervals, overall)


def _class_rates(truth: Truth, parts: list[Truth], sizes: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The table's rates, and each rule's: as seen, with one more row like the table's, and their errors."""
    seen, sizes = np.array([part.class_shares for part in parts]), sizes[:, None]
    smoothed = (sizes * seen + truth.class_shares) / (sizes + 1)
    padded = (sizes * seen + 1) / (sizes + 2)
    return truth.class_shares, seen, smoothed, np.sqrt(padded * (1 - padded) / (sizes + 2))


def _means(truth: Truth, parts: list[Truth], sizes: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The same for numbers, whose means need no smoothing."""
    overall = truth.weights @ truth.y
    means = np.array([part.weights @ part.y if part.weights.any() else overall for part in parts])
    spreads = np.array([part.weights @ (part.y - mean) ** 2 for part, mean in zip(parts, means, strict=True)])
    # One more row, with the usual error, keeps a few equal values from seeming certain.
    errors = np.sqrt(sizes * spreads + np.average(spreads, weights=sizes)) / np.maximum(sizes, 1)
    return np.array([overall]), means[:, None], means[:, None], errors[:, None]


def _subjects(truth: Truth, estimates: Floats, overall: Floats) -> Ints:
    if len(overall) > 2:
        # A rule that singles out no class, such as "always", is about its likeliest.
        return (rel_entr(estimates, overall).round(12) + 1e-13 * estimates.round(12)).argmax(axis=1)
    return np.full(len(estimates), positive_class(truth.target, overall) if len(overall) == 2 else 0)


def _wilson(rates: Floats, sizes: Floats, reach: Floats) -> Floats:
    """The ends of Wilson's interval, so many standard errors down and up. It suits rates near 0 and 1."""
    half = reach * np.sqrt(np.maximum(sizes * rates * (1 - rates), 0) + reach**2 / 4)
    return ((sizes * rates + reach**2 / 2 + half) / (sizes + reach**2)).clip(0, 1).round(12)
