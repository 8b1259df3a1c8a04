"""Sift against its targets. Name any of the parts: suite, others, logistic, forest, sampling."""

import argparse
from unittest.mock import patch

from benchmarks.common import LARGE, OTHERS, ROFS_SUITE, path_of, print_table, timed
from tabsift import SelectedClassifier, Sift, make_loans, run_study
from tabsift.sift.prototypes import path as prototypes

NOISE = (0.0, 0.15)
MEASURES = ["error", "balanced_error", "rows_kept", "columns_kept", "cells_kept", "flips_kept"]


def study(tables, seed, methods=("none", "sift"), noise=NOISE, **settings):
    """Means over the folds, by method, noise level and table."""
    found = run_study(
        [path_of(name) for name in tables], list(methods), noise=noise, random_state=seed, **settings
    )
    assert found.failures.empty, found.failures
    results = found.results.assign(cells_kept=lambda cells: cells.rows_kept * cells.columns_kept)
    return results.groupby(["method", "noise", "table"])[MEASURES].mean()


def headline(means):
    sift = means.loc["sift"]
    errors = [sift.loc[noise].error.mean() for noise in NOISE]
    shares = sift.rows_kept.mean(), sift.columns_kept.mean(), sift.loc[0.15].flips_kept.mean()
    return [*errors, *(f"{share:.1%}" for share in shares)]


HEADLINE = ["Error, 0%", "Error, 15%", "Rows kept", "Columns kept", "Flips kept"]


def print_harm(means):
    sift, none = means.loc["sift"], means.loc["none"]
    print_table(
        [
            "Table",
            "1-NN, 0%",
            "Sift, 0%",
            "Balanced, 1-NN / Sift",
            "Rows, 0%",
            "1-NN, 15%",
            "Sift, 15%",
            "Rows, 15%",
        ],
        (
            [
                name,
                none.error[0, name],
                sift.error[0, name],
                f"{none.balanced_error[0, name]:.3f} / {sift.balanced_error[0, name]:.3f}",
                f"{sift.rows_kept[0, name]:.1%}",
                none.error[0.15, name],
                sift.error[0.15, name],
                f"{sift.rows_kept[0.15, name]:.1%}",
            ]
            for name in sift.loc[0].index
        ),
    )
    harm = sift.error - none.error
    print(f"\nLargest error above 1-NN: {harm.max():+.3f}, on {harm.idxmax()[1]}. Target: at most +0.030.")


def suite(seeds):
    runs = [study(ROFS_SUITE, seed) for seed in seeds]
    rows = [[f"Seed {seed}", *headline(means)] for seed, means in zip(seeds, runs, strict=True)]
    mean = sum(runs) / len(runs)
    worst = [(means.loc["sift"].error - means.loc["none"].error) for means in runs]
    rows = [[*row, f"{harm.max():+.3f} ({harm.idxmax()[1]})"] for row, harm in zip(rows, worst, strict=True)]
    target = ["Target", "≤ 0.190", "≤ 0.200", "≤ 6.8%", "≤ 58%", "≤ 2%", "≤ +0.030"]
    print_table(["ROFS suite", *HEADLINE, "Worst table"], [target, *rows, ["Mean", *headline(mean), ""]])
    print_harm(mean)


def others(seeds):
    print_harm(sum(study(OTHERS, seed) for seed in seeds) / len(seeds))
    print_harm(study(LARGE, seeds[0], folds=5))


def for_classifier(name, seeds):
    means = study(ROFS_SUITE, seeds[0], classifier=name).groupby(["method", "noise"]).mean()
    targets = {0.0: "within 0.01", 0.15: "below"}
    print_table(
        [f"Sift for {name}", "Error on everything", "Error on the selection", "Target", "Cells kept (≤ 50%)"],
        (
            [
                f"{noise:.0%} noise",
                means.error["none", noise],
                means.error["sift", noise],
                targets[noise],
                f"{means.cells_kept['sift', noise]:.1%}",
            ]
            for noise in NOISE
        ),
    )


def sampling(seeds):
    known, fresh = (
        make_loans(100_000, 0.1, random_state=seeds[0]),
        make_loans(50_000, random_state=seeds[0] + 1),
    )

    def row(name, size):
        with patch.object(prototypes, "sample_size", size):
            seconds, model = timed(lambda: SelectedClassifier(Sift(n_jobs=-1)).fit(known.X, known.y))
        return name, 1 - model.score(fresh.X, fresh.truth), len(model.selector_.sample_indices_), seconds

    sizes = {"Its sample": prototypes.sample_size, "Every training row": lambda n_rows: n_rows}
    print_table(
        ["Sift on 100,000 loans searches", "Error", "Rows kept", "Seconds"], map(row, sizes, sizes.values())
    )


PARTS = {
    "suite": suite,
    "others": others,
    "logistic": lambda seeds: for_classifier("logistic", seeds),
    "forest": lambda seeds: for_classifier("forest", seeds),
    "sampling": sampling,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[10, 11, 12])
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments.seeds)
