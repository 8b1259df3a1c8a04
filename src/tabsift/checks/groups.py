"""Rows that belong together, whether or not a column's name says so.

A useful category also makes rows alike. What marks a group is that its values are many and of like size, and
that a model which has not met a group errs the same way on all of its rows.
"""

import shlex
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from tabsift.checks.association import Agreement, agreement, linked, pairs_within
from tabsift.checks.probe import Probe, usual_metric, with_units
from tabsift.evaluation import Truth
from tabsift.learners import Predictions
from tabsift.runtime.arrays import Ints
from tabsift.runtime.errors import listing
from tabsift.runtime.findings import Finding
from tabsift.table import Table
from tabsift.table.leaks.confusion import Outcomes
from tabsift.table.rows import in_company

_MOST_ROWS, _MOST_PAIRED_COLUMNS, _MOST_TRAITS = 30_000, 30, 200
#: The effective number of groups, as a share of their count, and the least share of rows that have company.
_EVENNESS, _LEAST_COMPANY = 1 / 3, 0.1
#: A trait, such as a patient's sex, varies in the table and stays the same within groups.
_LEAST_VARIETY, _STEADY = 0.1, 0.95
_LEAST_Z, _MANY, _CONTAINS = 4.0, 100, 0.8
#: A model that leaves only this share of the target's variance has nothing to gain from meeting a group.
_NEGLIGIBLE = 0.02


class Grouping(NamedTuple):
    """The columns whose values name the group, and each row's group."""

    columns: tuple[str, ...]
    codes: Ints


class _Suspect(NamedTuple):
    alike: float
    is_identifier: bool
    n_groups: float
    columns: tuple[str, ...]
    traits: list[str]
    least_agreement: float


def check_groups(
    table: Table, keys: pd.DataFrame, copies: Ints, probe: Probe
) -> tuple[list[Finding], Grouping | None]:
    """`keys` holds the features' cells and the identifiers. A group that the user named is no finding."""
    info, evidence = table.rows, "is an identifier that repeats"
    if info.groups is not None:
        grouping = Grouping((info.group_name,) if info.group_name else (), info.groups)
        if not info.group_is_inferred:
            return [], grouping
    elif hidden := _hidden(table, keys, copies, probe):
        grouping, evidence = hidden
    else:
        return [], None
    sizes = np.unique(grouping.codes, return_counts=True)[1]
    names = " and ".join(map(repr, grouping.columns))
    message = (
        f"The rows fall into {len(sizes):,} groups of up to {sizes.max():,} rows: "
        f"{'column' if len(grouping.columns) == 1 else 'the pair of columns'} {names} {evidence}."
    )
    effect = probe.split_effect(with_units(table, grouping.codes), "with whole groups held out")
    option = f"--group {shlex.quote(grouping.columns[0])}"
    option = option if len(grouping.columns) == 1 else "--group, with a column that joins the two"
    advice = f"If the model will meet new groups, hold whole groups out: {option}, or GroupKFold."
    rows = tuple(info.positions[in_company(grouping.codes)].tolist())
    return [Finding("groups", message, grouping.columns, rows, effect, advice)], grouping


def group_codes(keys: pd.DataFrame) -> Ints:
    """Rows share a code if they agree in every key. A row with a gap is alone."""
    codes = np.zeros(len(keys), np.intp)
    for _, key in keys.items():
        own, values = pd.factorize(key)
        codes = np.where((own < 0) | (codes < 0), -1, codes * len(values) + own)
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def _hidden(table: Table, keys: pd.DataFrame, copies: Ints, probe: Probe) -> tuple[Grouping, str] | None:
    # Equal rows agree in every column, and would make any column look like a group.
    alone = linked(table.n_rows, copies, table.first_equal)
    if alone.max() < table.n_rows / 2:  # Where most rows have near copies, those may be the groups.
        alone = linked(table.n_rows, table.first_equal)
    distinct = probe.rng.permutation(np.unique(alone, return_index=True)[1])
    rows = distinct[:_MOST_ROWS]
    found = None
    for suspect in _suspects(table.take(rows), keys.iloc[rows], len(rows) / len(distinct)):
        codes = group_codes(keys[list(suspect.columns)])
        # A coarser grouping replaces one that it contains, as patients do their visits.
        if found and (
            codes.max() > found[0].codes.max() / 2
            or agreement(Outcomes(codes), pairs_within(found[0].codes)).value < _CONTAINS
        ):
            continue
        if _is_confirmed(suspect, with_units(table, codes).take(distinct), probe):
            evidence = "marks rows whose targets are more alike than the other columns explain"
            if suspect.traits:
                evidence += f", and which agree in {listing(list(map(repr, suspect.traits)), 3)}"
            found = Grouping(suspect.columns, codes), evidence
    return found


def _suspects(table: Table, keys: pd.DataFrame, sampled: float) -> list[_Suspect]:
    """The few columns, and the pair, within whose values the target is most alike.

    The rows are the `sampled` share of a table, so only that share of their company is among them.
    """
    outcomes, features = Outcomes.of(table), set(table.schema.names)
    categories = {column.name for column in table.schema.columns if column.is_category}
    coded = {name: Outcomes(pd.factorize(keys[name], use_na_sentinel=False)[0]) for name in keys}
    varied = [name for name in table.schema.names if coded[name].chance >= _LEAST_VARIETY][:_MOST_TRAITS]

    def judged(columns: tuple[str, ...]) -> list[_Suspect]:
        codes = group_codes(keys[list(columns)])
        sizes = np.bincount(codes)
        n_effective, is_identifier = len(codes) ** 2 / float(sizes @ sizes), columns[0] not in features
        if n_effective < max(10, _EVENNESS * len(sizes) * (not is_identifier)):
            return []
        pairs = pairs_within(codes)
        alike = agreement(outcomes, pairs)
        if len(pairs) < _LEAST_COMPANY * sampled * len(codes) or alike.z < _LEAST_Z:
            return []
        traits = [
            n for n in varied if n not in columns and agreement(coded[n], pairs[:2_000]).value >= _STEADY
        ]
        if len(columns) == 1:
            least = _least_agreement(n_effective, len(traits), alike.value, is_identifier)
        else:
            # Two categories cross into kinds of case. Among so many pairs, traits turn up by luck.
            are_kinds = categories.issuperset(columns) and n_effective < _MANY
            least = np.inf if are_kinds else _least_agreement(n_effective, 0, 0, False)
        suspect = _Suspect(round(alike.value, 2), is_identifier, n_effective, columns, traits, least)
        return [suspect] if alike.value >= least else []

    singles = [suspect for name in keys for suspect in judged((name,))]
    halves = [name for name in varied[:_MOST_PAIRED_COLUMNS] if all(s.columns != (name,) for s in singles)]
    pairs = [suspect for pair in combinations(halves, 2) for suspect in judged(pair)]
    singles.sort(reverse=True)
    coarsest = sorted(singles[2:], key=lambda suspect: suspect.n_groups)
    return [*singles[:2], *coarsest[:1], *sorted(pairs, reverse=True)[:1]]


def _least_agreement(n_groups: float, n_traits: int, alike: float, is_identifier: bool) -> float:
    """The more a column looks like a name for entities, the less its rows' errors need agree."""
    if is_identifier or (n_traits >= 2 and n_groups >= _MANY):
        return 0.1
    if n_traits or (alike >= _STEADY and n_groups >= _MANY):
        return 0.3
    return 0.5 if n_groups >= 20 else np.inf


def _is_confirmed(suspect: _Suspect, table: Table, probe: Probe) -> bool:
    """By a model that has not met each unit. A pair of columns must also flatter a random split."""
    if (folds := probe.folds(table)) is None:
        return False
    predicted = probe.predict(folds)
    errors = _shared_errors(folds.truth, predicted)
    if errors.value < suspect.least_agreement or errors.z < _LEAST_Z:
        return False
    if len(suspect.columns) == 1:
        return True
    judge = replace(probe, metric=usual_metric(table))
    gain = judge.measure(probe.at_random(folds)) - judge.metric.measure(folds.truth, predicted)
    return gain.value > max(gain.margin, _NEGLIGIBLE)


def _shared_errors(truth: Truth, predicted: Predictions) -> Agreement:
    """The correlation between the errors on two rows of a unit."""
    if predicted.probabilities is None:
        errors = (truth.y - predicted.values)[:, None]
        errors = np.clip(errors, *np.quantile(errors, [0.01, 0.99]))
    else:
        errors = (truth.y[:, None] == np.arange(len(truth.target.classes))) - predicted.probabilities
    errors = errors - errors.mean(axis=0)
    one, other = errors[pairs_within(truth.units).T]
    products, power = (one * other).sum(axis=1), np.square(errors).sum(axis=1).mean()
    spread = truth.y.var() if predicted.probabilities is None else Outcomes(truth.y).chance
    if power <= _NEGLIGIBLE * spread or not products.any():
        return Agreement(0.0, 0)
    # Where a few large errors carry the sum, they are all the evidence that there is.
    return Agreement(
        products.mean() / power, int(len(products) * min(1, power**2 / np.square(products).mean()) ** 0.5)
    )
