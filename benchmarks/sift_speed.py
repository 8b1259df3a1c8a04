"""What Sift costs on a million rows, and what `tabsift select` costs on a small file. One thread."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.metrics import log_loss

from benchmarks.common import print_table
from benchmarks.sift_tables import cpu_timed
from tabsift import Sift


def outcomes(n_rows, seed):
    """Twenty columns, of which eight set the odds of an outcome."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 20))
    odds = X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + np.abs(X[:, 3]) + X[:, 4:8] @ [1, 0.6, 0.4, 0.3] - 2
    return X, odds + rng.logistic(size=n_rows) > 0


def large(n_rows):
    (X, y), (X_test, y_test) = outcomes(n_rows, 0), outcomes(100_000, 1)
    learner = LGBMClassifier(n_jobs=1, verbose=-1)
    Sift(learner).fit(X[:100], y[:100])  # Compiles.
    seconds, sift = cpu_timed(lambda: Sift(learner).fit(X, y))
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    fit_seconds, whole = cpu_timed(lambda: learner.fit(X, y))
    before = log_loss(y_test, whole.predict_proba(X_test))
    rows, columns = sift.sample_indices_, sift.support_
    after = log_loss(y_test, learner.fit(X[rows][:, columns], y[rows]).predict_proba(X_test[:, columns]))
    print_table(
        ["Rows kept", "Columns kept", "Loss, times the whole's", "Seconds", "Fits", "Peak GB"],
        [(len(rows), columns.sum(), after / before, seconds, seconds / fit_seconds, gigabytes)],
    )


def command(file, target):
    def seconds(*arguments, **environment):
        began = sum(os.times()[2:4])
        subprocess.run(
            [sys.executable, *arguments], check=True, capture_output=True, env=os.environ | environment
        )
        return sum(os.times()[2:4]) - began

    select = ["-m", "tabsift", "select", file, "--target", target, "--jobs", "1"]
    with tempfile.TemporaryDirectory() as cache:
        first, later = (seconds(*select, NUMBA_CACHE_DIR=cache) for _ in range(2))
    importing = min(seconds("-c", "import sklearn.base") for _ in range(3))
    print_table(["First run", "Later run", "Importing scikit-learn"], [(first, later, importing)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, help="Time Sift.fit on so many synthetic rows.")
    parser.add_argument("--file", nargs=2, metavar=("FILE", "TARGET"), help="Time the command on this table.")
    given = parser.parse_args()
    if given.rows:
        large(given.rows)
    if given.file:
        command(*given.file)
