"""`check_table` beside cleanlab's Datalab: planted defects, false alarms on fair splits, and speed.

    python -m benchmarks.checks planted|fair|speed [--peer] [--seed N]

It needs the real tables; see docs/benchmarks.md.
"""

import argparse
import contextlib
import io
import json
import time
import warnings

import numpy as np
import pandas as pd

from benchmarks.common import for_peers, print_table, real_tables
from benchmarks.defects import DEFECTS, fair_split
from tabsift import check_table

MOST_ROWS = 5_000
#: Datalab's nearest check for each kind. It has none for leaks, groups or single cells.
PEER_CHECKS = {
    "copies": "near_duplicate",
    "conflicts": "near_duplicate",
    "overlap": "near_duplicate",
    "odd-cells": "outlier",
    "order": "non_iid",
    "drift": "non_iid",
}


def described(folder):
    listed = json.loads((folder / "tables.json").read_text())
    return listed if isinstance(listed, dict) else {entry["name"]: entry for entry in listed}


def load(folder, name):
    entry = described(folder)[name]
    frame = pd.read_parquet(folder / f"{name}.parquet").drop(columns=entry.get("not_features", []))
    frame = frame.dropna(subset=entry["target"])
    return frame, frame.pop(entry["target"])


def business(folder, rng, most=None):
    """Each table, shuffled so that it has no order of its own."""
    for name in (name for name, entry in described(folder).items() if entry["suite"] == "business"):
        X, y = load(folder, name)
        rows = rng.permutation(len(X))[:most]
        yield name, X.iloc[rows].reset_index(drop=True), y.iloc[rows].reset_index(drop=True)


def datalab(X, y, checks):
    """Datalab on scaled numbers and one-hot categories. It takes one table, so a test table is appended."""
    from cleanlab import Datalab

    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        lab = Datalab({"y": y.factorize()[0]}, label_name="y", verbosity=0)
        lab.find_issues(features=for_peers(X), issue_types={check: {} for check in checks})
    return lab.get_issues()


def we_find(planted):
    found = check_table(planted.X, planted.y, planted.test, effects=False).of_kind(planted.kind)
    columns = {name for finding in found for name in finding.columns}
    rows = [row for finding in found for row in finding.rows]
    enough = not planted.rows or np.isin(planted.rows, rows).mean() >= 0.5
    return bool(found) and set(planted.columns) <= columns and enough


def peer_finds(planted):
    """It need not name the column."""
    if (check := PEER_CHECKS.get(planted.kind)) is None:
        return False
    X, rows = planted.X, np.array(planted.rows, dtype=int)
    if planted.test is not None:
        X, rows = pd.concat([X, planted.test], ignore_index=True), rows + len(X)
    flagged = datalab(X, planted.y.reindex(X.index, fill_value=planted.y[0]), [check])[f"is_{check}_issue"]
    return flagged.iloc[rows].mean() >= 0.5 if len(rows) else flagged.any()


def planted(folder, peer, seed):
    tables, finds = (
        list(business(folder, np.random.default_rng(seed), MOST_ROWS)),
        peer_finds if peer else we_find,
    )

    def rows():
        total = 0
        for number, defect in enumerate(DEFECTS):
            rngs = [np.random.default_rng([seed, number, place]) for place in range(len(tables))]
            missed = [n for (n, X, y), rng in zip(tables, rngs, strict=True) if not finds(defect(X, y, rng))]
            total += len(tables) - len(missed)
            yield defect.__name__, f"{len(tables) - len(missed)} of {len(tables)}", ", ".join(missed)
        yield "all", f"{total} of {len(DEFECTS) * len(tables)}", ""

    print_table(["Defect", "Found", "Missed in"], rows())


def fair(folder, peer, seed):
    """Whole tables, split at random. A row that equals a training row is an overlap, not a false alarm."""
    rng = np.random.default_rng(seed)

    def rows():
        for name, X, y in business(folder, rng, MOST_ROWS if peer else None):
            train, labels, test = fair_split(X, y, rng)
            both = pd.concat([train, test], ignore_index=True)
            hashes = pd.util.hash_pandas_object(both, index=False)
            is_copy = hashes[len(train) :].isin(hashes[: len(train)]).to_numpy()
            if peer:
                issues = datalab(both, y, ["near_duplicate", "non_iid"])
                seen = np.flatnonzero(
                    issues["is_near_duplicate_issue"][len(train) :]
                    & ~hashes.duplicated(keep=False)[len(train) :]
                )
                yield name, len(test), "", len(seen), issues["is_non_iid_issue"].any(), ""
            else:
                found = check_table(train, labels, test, effects=False)
                seen = [row for finding in found.of_kind("overlap") for row in finding.rows]
                others = [finding.kind for finding in found.of_kind("leak", "groups", "order")]
                yield (
                    name,
                    len(test),
                    is_copy[seen].sum(),
                    (~is_copy[seen]).sum(),
                    bool(found.of_kind("drift")),
                    others,
                )

    print_table(
        ["Table", "Test rows", "Overlap: equal rows", "Other rows", "Drift", "Leak, groups, order"], rows()
    )


def speed(folder, peer, seed):
    """CPU seconds at 100,000 rows. Datalab runs only its checks of the features, and none of labels."""

    def seconds(work, *arguments):
        began = time.process_time()
        work(*arguments)
        return time.process_time() - began

    def rows():
        for name in ("weather_aus",):
            X, y = load(folder, name)
            X, y = X.iloc[:100_000].select_dtypes(exclude="datetime"), y.iloc[:100_000]
            ours = seconds(check_table, X, y)
            theirs = seconds(datalab, X, y, ["near_duplicate", "outlier", "non_iid"]) if peer else np.nan
            yield name, X.shape[1], ours, theirs, f"{theirs / ours:.0f}×"

    print_table(["Table", "Columns", "check_table", "Datalab", "Ratio"], rows())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (planted, fair, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--peer", action="store_true", help="Run Datalab.")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    parts[given.part](real_tables(), given.peer, given.seed)
