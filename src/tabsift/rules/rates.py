"""What each rule of a list can be expected to do on new rows.

A search picks the rules that look best, so their own rows flatter them. Each rate is therefore moved toward
the whole table's by a share of its standard error, and its interval allows for more on that side.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import rel_entr, stdtrit

from tabsift.evaluation import Truth
from tabsift.evaluation.formulas import positive_class
from tabsift.runtime.arrays import Floats, Ints
from tabsift.table import Table, Task

#: In standard errors: how far choosing a rule flatters it as a rule, and how far it may.
_USUAL_FLATTERY, _MOST_FLATTERY = 0.5, 1.0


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


def measure_rates(table: Table, segments: Ints, n_rules: int, chosen_on: float) -> Rates:
    """From each row's rule. `chosen_on` is the share of the rows that had a part in choosing the rules."""
    truth = Truth.of(table)
    shares = np.bincount(segments, truth.weights, n_rules)
    n_independent = independent_rows_of(table)
    parts = [truth.take(np.flatnonzero(segments == rule)) for rule in range(n_rules)]
    # Rows of a few groups can agree by accident, so the table's own dependence is the least assumed.
    sizes = np.array(
        [
            min(n_independent * share, independent_rows(p)) if share else 0.0
            for p, share in zip(parts, shares, strict=True)
        ]
    )
    flattery = np.sqrt(chosen_on) * (n_rules > 1)
    measure = _means if table.is_numeric else _class_rates
    return measure(truth, parts, shares, sizes, flattery)


def _class_rates(truth: Truth, parts: list[Truth], shares: Floats, sizes: Floats, flattery: float) -> Rates:
    overall, rules = truth.class_shares, np.arange(len(parts))
    seen = np.array([part.class_shares for part in parts])
    smoothed = (sizes[:, None] * seen + overall) / (sizes[:, None] + 1)
    subjects = rel_entr(smoothed, overall).round(12).argmax(axis=1)
    if len(overall) == 2:
        subjects[:] = positive_class(truth.target, overall)
    rates, base = smoothed[rules, subjects], overall[subjects]
    errors = np.sqrt(rates * (1 - rates) / (sizes + 1))
    estimates = overall + _kept(rates - base, errors, flattery)[:, None] * (smoothed - overall)

    # Wilson's interval, since a rate is often near 0 or 1.
    reach, rates, sizes = _reach(rates - base, 1.96, flattery), seen[rules, subjects, None], sizes[:, None]
    half = reach * np.sqrt(sizes * rates * (1 - rates) + reach**2 / 4)
    ends = ((sizes * rates + reach**2 / 2 + half) / (sizes + reach**2)).clip(0, 1).round(12)
    return Rates(shares, estimates, subjects, _around(ends, estimates[rules, subjects]), overall)


def _means(truth: Truth, parts: list[Truth], shares: Floats, sizes: Floats, flattery: float) -> Rates:
    overall = truth.weights @ truth.y
    means = np.array(
        [part.weights @ part.y if share else overall for part, share in zip(parts, shares, strict=True)]
    )
    spreads = np.array([part.weights @ (part.y - mean) ** 2 for part, mean in zip(parts, means, strict=True)])
    # One more row, with the usual error, keeps a few equal values from seeming certain.
    spreads = (sizes * spreads + shares @ spreads) / np.maximum(sizes, 1)
    errors = np.sqrt(spreads / np.maximum(sizes, 1))
    estimates = overall + _kept(means - overall, errors, flattery) * (means - overall)
    reach = _reach(means - overall, stdtrit(np.maximum(sizes, 1), 0.975), flattery)
    ends = _around(means[:, None] + reach * errors[:, None], estimates)
    return Rates(shares, estimates[:, None], np.zeros(len(parts), np.intp), ends, np.array([overall]))


def _kept(excess: Floats, errors: Floats, flattery: float) -> Floats:
    """The share of each rule's excess over the table that is expected to hold."""
    return np.maximum(0, 1 - _USUAL_FLATTERY * flattery * errors / np.maximum(np.abs(excess), 1e-300))


def _reach(excess: Floats, by_chance: Floats | float, flattery: float) -> Floats:
    """Standard errors down, as a negative number, and up."""
    toward_table = _MOST_FLATTERY * flattery * np.c_[excess > 0, excess <= 0]
    return (np.reshape(by_chance, (-1, 1)) + toward_table) * [-1, 1]


def _around(ends: Floats, estimates: Floats) -> Floats:
    return np.c_[np.minimum(ends[:, 0], estimates), np.maximum(ends[:, 1], estimates)]
