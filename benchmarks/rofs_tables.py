"""Testor counts, ROFS on every table and on 200,000 rows, and what its shortcuts cost.

Run all parts, or name some: ``python -m benchmarks.rofs_tables counts tables tall shortcuts``.
"""

import sys
from functools import partial

from benchmarks.common import ALL_TABLES, path_of, print_table, timed
from tabsift import ROFS, KNNClassifier, make_loans, read_table, typical_testors

TESTOR_COUNTS = {
    "zoo": 33,
    "lymph": 424,
    "vote": 3,
    "mushroom": 292,
    "vehicle": 1413,
    "hepatitis": 694,
    "post-operative": 1,
    "primary-tumor": 1,
}
SELECTION = ["Seconds", "Rows kept", "Columns kept"]
SEEDS = (11, 12, 13)


def fitted(X, y, **parameters):
    """ROFS on every core, and its cells under `SELECTION`."""
    seconds, rofs = timed(partial(ROFS(n_jobs=-1, **parameters).fit, X, y))
    return rofs, [
        seconds,
        f"{len(rofs.sample_indices_) / len(X):.1%}",
        f"{rofs.support_.sum()} of {X.shape[1]}",
    ]


def fresh_error(X, y):
    """The error of 1-NN trained on these loans, on new ones with their true labels."""
    fresh = make_loans(10_000, noise=0, random_state=99)
    return 1 - KNNClassifier(n_jobs=-1).fit(X, y).score(fresh.X[X.columns], fresh.y)


def on_loans(n_rows, seed, **parameters):
    X, y, _, _ = make_loans(n_rows, random_state=seed)
    rofs, cells = fitted(X, y, **parameters)
    rows = rofs.sample_indices_
    return [
        f"{n_rows:,}",
        seed,
        *cells,
        fresh_error(X.iloc[rows, rofs.support_], y.iloc[rows]),
        fresh_error(X, y),
    ]


def counts():
    def row(name, target):
        seconds, found = timed(partial(typical_testors, *read_table(path_of(name))), repeats=2)
        return name, target, len(found), seconds

    print_table(["Table", "Target", "Testors", "Seconds"], (row(*item) for item in TESTOR_COUNTS.items()))


def tables():
    def row(name):
        X, y = read_table(path_of(name))
        rofs, cells = fitted(X, y)
        return name, len(X), *cells, f"{y.iloc[rofs.sample_indices_].nunique()} of {y.nunique()}"

    print_table(["Table", "Rows", *SELECTION, "Classes kept"], map(row, ALL_TABLES))


def tall():
    print_table(["Rows", "Seed", *SELECTION, "Error", "Error on all"], [on_loans(200_000, SEEDS[0])])


def shortcuts():
    print_table(
        ["Exact", "Rows", "Seed", *SELECTION, "Error", "Error on all"],
        ([exact, *on_loans(50_000, seed, exact=exact)] for seed in SEEDS for exact in (False, True)),
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (counts, tables, tall, shortcuts)}
    ROFS().fit(*make_loans(3000)[:2])  # Compiles the kernels, so that no table pays for it.
    for name in sys.argv[1:] or parts:
        parts[name]()
