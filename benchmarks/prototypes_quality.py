"""Sift for 1-NN against 1-NN on the untouched table.

Run ``python -m benchmarks.prototypes_quality OUT [suite] [others] [large]``. The studies are kept in the
folder, so a second run only prints.
"""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.common import LARGE, OTHERS, ROFS_SUITE, path_of, print_table
from tabsift import run_study

NOISY = 0.15
#: The tables, their noise levels and their folds.
PARTS = {"suite": (ROFS_SUITE, (0, NOISY), 10), "others": (OTHERS, (0,), 10), "large": (LARGE, (0,), 3)}


def table_means(folder, part, seed, jobs):
    names, noise, folds = PARTS[part]
    tables, out = list(map(path_of, names)), folder / f"{part}-{seed}"
    study = run_study(
        tables, ["none", "sift"], noise=noise, folds=folds, random_state=seed, out=out, n_jobs=jobs
    )
    assert study.failures.empty, study.failures
    return study.table_means


def summary(name, means):
    sift = means.xs("sift", level="method")
    excess = sift.error - means.xs("none", level="method").error
    shares = sift.rows_kept.mean(), sift.columns_kept.mean(), sift.flips_kept.mean()
    worst = f"{excess.max():+.3f} ({excess.idxmax()[1]})"
    return [name, *sift.error.groupby("noise").mean(), *(f"{share:.1%}" for share in shares), worst]


def print_by_table(means):
    levels = means.index.unique("noise")

    def cells(table, noise):
        none, sift = (means.loc[noise, method, table] for method in ("none", "sift"))
        return none.error, sift.error, f"{sift.rows_kept:.1%}"

    print_table(
        ["Table", *(f"{name}, {noise:.0%}" for noise in levels for name in ("1-NN", "Sift", "Rows"))],
        (
            [table, *(cell for noise in levels for cell in cells(table, noise))]
            for table in means.index.unique("table")
        ),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[10, 11, 12])
    parser.add_argument("--jobs", type=int, default=-1)
    given = parser.parse_args()
    for part in given.parts:
        runs = {f"Seed {seed}": table_means(given.folder, part, seed, given.jobs) for seed in given.seeds}
        runs["Mean"] = pd.concat(runs.values()).groupby(["noise", "method", "table"]).mean()
        if part == "suite":
            header = [
                "Shuffle",
                "Error, 0%",
                "Error, 15%",
                "Rows kept",
                "Columns kept",
                "Flips kept",
                "Worst table",
            ]
            print_table(header, (summary(*run) for run in runs.items()))
        print_by_table(runs["Mean"])
