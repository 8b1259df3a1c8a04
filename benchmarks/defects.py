"""Defects to plant in a table. Each returns the spoiled table and what a check should say about it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

#: The share of rows that a defect of single rows or cells touches.
SHARE = 0.01


class Planted(NamedTuple):
    """A finding of this kind must name all of `columns`, and at least half of `rows`."""

    kind: str
    X: pd.DataFrame
    y: pd.Series
    columns: tuple = ()
    rows: tuple = ()
    test: pd.DataFrame | None = None


def measurements(X):
    return [name for name in X.select_dtypes("number") if X[name].nunique() > 20]


def some_rows(X, rng, share=SHARE):
    return np.sort(rng.choice(len(X), int(share * len(X)), replace=False))


def nudged(X, whole, rng, by=0.01):
    return X.assign(**{n: X[n] + rng.normal(0, by * whole[n].std(), len(X)) for n in measurements(whole)})


def appended(kind, X, y, more, labels):
    both = pd.concat([X, more], ignore_index=True), pd.concat([y, labels], ignore_index=True)
    return Planted(kind, *both, rows=tuple(range(len(X), len(both[0]))))


def is_rarest(y):
    return (y == y.value_counts().idxmin()).to_numpy()


def recoded_label(X, y, rng):
    codes = y.factorize()[0]
    return Planted(
        "leak",
        X.assign(extra=np.where(rng.random(len(y)) < 0.05, rng.permutation(codes), codes)),
        y,
        ("extra",),
    )


def blurred_label(X, y, rng):
    return Planted("leak", X.assign(extra=y.factorize()[0] + rng.normal(0, 0.2, len(y))), y, ("extra",))


def leaking_gaps(X, y, rng):
    gaps = is_rarest(y) ^ (rng.random(len(y)) < 0.03)
    return Planted("leak", X.assign(extra=np.where(gaps, np.nan, rng.normal(size=len(y)))), y, ("extra",))


def leaking_pair(X, y, rng):
    before = rng.lognormal(5, 1, len(y)).round(2)
    after = before + y.factorize()[0] * 3 + rng.random(len(y)).round(2)
    return Planted("leak", X.assign(before=before, after=after), y, ("before", "after"))


def leaking_codes(X, y, rng):
    n = y.nunique()
    key = rng.integers(0, n, len(y))
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    both = X.assign(left=letters[key], right=letters[(key + y.factorize()[0]) % n])
    return Planted("leak", both, y, ("left", "right"))


def copies(X, y, rng):
    rows = some_rows(X, rng)
    return appended("copies", X, y, X.iloc[rows], y.iloc[rows])


def nudged_copies(X, y, rng):
    rows = some_rows(X, rng)
    return appended("copies", X, y, nudged(X.iloc[rows], X, rng), y.iloc[rows])


def edited_copies(X, y, rng):
    rows = some_rows(X, rng)
    more, changed = X.iloc[rows].copy(), rng.choice(X.columns, len(rows))
    for name in X:
        more.loc[changed == name, name] = X[name].sample((changed == name).sum(), random_state=rng).to_numpy()
    return appended("copies", X, y, more, y.iloc[rows])


def conflicts(X, y, rng):
    rows, classes = some_rows(X, rng), y.unique()
    other = dict(zip(classes, np.roll(classes, 1), strict=True))
    return appended("conflicts", X, y, X.iloc[rows], y.iloc[rows].map(other))


def batches(X, y, rng):
    """Rows of one label share a code, in fives."""
    order = np.lexsort((rng.random(len(y)), y.factorize()[0]))
    codes = rng.permutation(len(y))[np.argsort(order) // 5]
    return Planted("groups", X.assign(extra=[f"K{code}" for code in codes]), y, ("extra",))


def visits(X, y, rng):
    """Each of a fifth of the rows comes five times, with fresh numbers and one that stays."""
    rows = rng.permutation(np.repeat(some_rows(X, rng, 0.2), 5))
    more = nudged(X.iloc[rows], X, rng, 0.3).assign(extra=rng.normal(size=len(X))[rows])
    return Planted("groups", more.reset_index(drop=True), y.iloc[rows].reset_index(drop=True), ("extra",))


def trend(X, y, rng):
    """One class grows commoner down the table."""
    order = np.argsort(is_rarest(y) + rng.normal(0, 1.5, len(y)))
    return Planted("order", X.iloc[order].reset_index(drop=True), y.iloc[order].reset_index(drop=True))


def with_cells(X, y, name, rows, values):
    cells = X[name].to_numpy(dtype=float, copy=True)
    cells[rows] = values
    return Planted("odd-cells", X.assign(**{name: cells}), y, (name,), tuple(rows))


def placeholders(X, y, rng):
    return with_cells(X, y, rng.choice(measurements(X)), some_rows(X, rng), rng.choice([-999, 9999, -9999]))


def wrong_units(X, y, rng):
    name = rng.choice(measurements(X))
    rows = rng.choice(np.flatnonzero(X[name].abs() > X[name].abs().median()), 10, replace=False)
    return with_cells(X, y, name, rows, 1000 * X[name].to_numpy()[rows])


def contradictions(X, y, rng):
    """In the number that one other column predicts best, cells come from the far side of its range."""
    ranks = X.select_dtypes("number").rank(pct=True).loc[:, lambda numbers: numbers.nunique() > 10]
    bins = {name: (ranks[name] * 30).round() if name in ranks else X[name] for name in X}
    unexplained = {
        (name, other): (ranks[name] - ranks[name].groupby(bins[other]).transform("mean")).var()
        / ranks[name].var()
        for name in ranks
        for other in X.columns.drop(name)
        if X[other].count() > len(X) / 2
    }
    name, rows = min(unexplained, key=unexplained.get)[0], some_rows(X, rng, SHARE / 2)
    return with_cells(
        X, y, name, rows, np.where(ranks[name].iloc[rows] < 0.5, *X[name].quantile([0.98, 0.02]))
    )


def fair_split(X, y, rng):
    held_out = rng.random(len(X)) < 0.3
    return tuple(part.reset_index(drop=True) for part in (X[~held_out], y[~held_out], X[held_out]))


def shared_rows(X, y, rng, by=0.0):
    X, y, test = fair_split(X, y, rng)
    more = X.iloc[some_rows(X, rng, 2 * SHARE)]
    both = pd.concat([test, nudged(more, X, rng, by) if by else more], ignore_index=True)
    return Planted("overlap", X, y, rows=tuple(range(len(test), len(both))), test=both)


def shared_nudged_rows(X, y, rng):
    return shared_rows(X, y, rng, 0.01)


def shifted_column(X, y, rng):
    X, y, test = fair_split(X, y, rng)
    name = rng.choice(measurements(X))
    return Planted("drift", X, y, (name,), test=test.assign(**{name: test[name] + 0.25 * X[name].std()}))


def new_gaps(X, y, rng):
    X, y, test = fair_split(X, y, rng)
    name = rng.choice(measurements(X))
    return Planted(
        "drift", X, y, (name,), test=test.assign(**{name: test[name].mask(rng.random(len(test)) < 0.1)})
    )


DEFECTS = (
    *(recoded_label, blurred_label, leaking_gaps, leaking_pair, leaking_codes),
    *(copies, nudged_copies, edited_copies, conflicts, batches, visits, trend),
    *(placeholders, wrong_units, contradictions),
    *(shared_rows, shared_nudged_rows, shifted_column, new_gaps),
)
