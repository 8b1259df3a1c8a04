"""The audit of numbers beside cleanlab's regression scores on boosting's out-of-fold predictions.

python -m benchmarks.wrong_numbers spoiled|real [--seed N]
python -m benchmarks.wrong_numbers speed [--rows N]
"""

import argparse
import json
import time

import numpy as np
import pandas as pd
from cleanlab.datalab.internal.issue_manager.regression.label import find_issues_with_predictions
from sklearn.metrics import average_precision_score
from sklearn.model_selection import KFold

from benchmarks.common import print_table, real_tables
from tabsift import audit
from tabsift.learners import train
from tabsift.runtime.context import Context
from tabsift.runtime.native_threads import single_native_thread
from tabsift.table import learn_table

#: cleanlab's default score compares each row with half of the others, so its memory is quadratic.
MOST_ROWS = 3_000


def tables(folder, chosen, most_rows, seed=0):
    """Name, features, target and any true target of the tables in the folder's ``tables.json``."""
    listed = json.loads((folder / "tables.json").read_text())
    for entry in filter(chosen, ({"name": name, **facts} for name, facts in listed.items())):
        frame = pd.read_parquet(folder / f"{entry['name']}.parquet")
        if len(frame) > most_rows:
            frame = frame.sample(most_rows, random_state=seed, ignore_index=True)
        X = frame.drop(columns=[entry["target"], *entry.get("not_features", [])])
        yield entry, X, frame[entry["target"]].to_numpy(), frame.get(entry.get("truth"))


def spoil(y, how, seed):
    rng, spoiled = np.random.default_rng(seed), y.astype(float)
    rows = rng.choice(len(y), len(y) // 20, replace=False)
    if how == "swapped":
        spoiled[rows] = rng.choice(y, len(rows))
    elif how == "scaled":
        spoiled[rows] *= rng.choice([10, 0.1, 2.2, 0.45], len(rows))
    return spoiled, spoiled != y


def cleanlab(X, y, methods=("outre", "residual")):
    """By method, Datalab's flags and scores that rise with suspicion."""
    table, predictions = learn_table(X, y, task="numbers"), np.empty(len(y))
    for known, held_out in KFold(5, shuffle=True, random_state=0).split(y):
        part = table.take(known)
        trained = train("boosting", part, part.everything, Context())
        predictions[held_out] = trained.predict(table.take(held_out), Context()).values
    # Scaled, or the residual score of a price underflows to zero.
    found = [
        find_issues_with_predictions(predictions / y.std(), y / y.std(), 0.05, method=m) for m in methods
    ]
    return [(issues.is_label_issue.to_numpy(), -issues.label_score.to_numpy()) for issues in found]


def precisions(X, y, wrong):
    """Average precision of tabsift and of cleanlab's two scores."""
    scores = [audit(X, y, task="numbers").scores, *(scores for _, scores in cleanlab(X, y))]
    return [float(average_precision_score(wrong, ranked)) for ranked in scores]


def with_mean(rows):
    seen = []
    for row in rows:
        seen.append(row[1:])
        yield row
    yield ["Mean", *np.mean(seen, axis=0).tolist()]


def spoiled(folder, seed):
    for entry, X, y, _ in tables(folder, lambda entry: entry["suite"] == "numbers", MOST_ROWS, seed):
        row = [entry["name"]]
        for how in ("swapped", "scaled"):
            ours, *theirs = precisions(X, *spoil(y, how, seed))
            row += [ours, max(theirs)]
        found = audit(X, y, task="numbers")
        covered = np.mean((found.assessment.low <= y) & (y <= found.assessment.high))
        yield [*row, 100 * found.flagged.mean(), 100 * cleanlab(X, y * 1.0, ["outre"])[0][0].mean(), covered]


def real(folder):
    for entry, X, y, truth in tables(folder, lambda entry: "error_tolerance" in entry, 10_000):
        wrong = np.abs(y - truth.to_numpy()) > entry["error_tolerance"]
        yield [entry["name"], wrong.mean(), *precisions(X, y, wrong)]


def race(runs, wrong):
    """CPU seconds on one thread, and the average precision, of each function that returns scores."""
    for name, run in runs.items():
        began = time.process_time()
        with single_native_thread():
            scores = run()
        yield [name, time.process_time() - began, float(average_precision_score(wrong, scores))]


def speed(n_rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 20))
    logs = 0.5 * X[:, 0] + 0.3 * np.sin(2 * X[:, 1]) + 0.2 * X[:, 2] * X[:, 3] + 0.1 * X[:, 4:10].sum(axis=1)
    y, wrong = spoil(1000 * np.exp(logs + 0.1 * rng.normal(size=n_rows)), "swapped", 0)
    audit(X[:500], y[:500])
    runs = {
        "tabsift": lambda: audit(X, y).scores,
        "cleanlab, residual": lambda: cleanlab(X, y, ["residual"])[0][1],
    }
    return race(runs, wrong)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["spoiled", "real", "speed"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", type=int, default=500_000)
    given = parser.parse_args()
    if given.part == "spoiled":
        header = [
            "",
            "Swapped",
            "cleanlab",
            "Scaled",
            "cleanlab",
            "Flagged if clean, %",
            "cleanlab",
            "In range",
        ]
        print_table(header, with_mean(spoiled(real_tables(), given.seed)))
    elif given.part == "real":
        print_table(["", "Wrong", "tabsift", "cleanlab, OUTRE", "cleanlab, residual"], real(real_tables()))
    else:
        print_table(["", "CPU seconds", "Average precision"], speed(given.rows))


if __name__ == "__main__":
    main()
