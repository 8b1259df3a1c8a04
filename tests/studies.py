"""Tables and estimators for testing studies. Worker processes can import them from here."""

import os
import time
from pathlib import Path

import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from tests.tables import awkward_frame

ROOT = Path(__file__).parents[1]


def two_tables():
    return {"first": awkward_frame(0), "second": awkward_frame(1, 45)}


def write_tables(folder):
    folder.mkdir(exist_ok=True)
    for name, (X, y) in two_tables().items():
        X.assign(label=y).to_csv(folder / f"{name}.csv", index=False)
    return folder


def assert_same_results(first, second):
    pd.testing.assert_frame_equal(
        *(s.results.drop(columns="seconds") for s in (first, second)), check_exact=True
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Logged(ClassifierMixin, BaseEstimator):
    """Predicts the first label, and writes its process to the log at each fit.

    Once the log has `hold_at` lines, it waits while a file of the same name with .hold exists.
    """

    def __init__(self, log, hold_at=0):
        self.log = log
        self.hold_at = hold_at

    def fit(self, X, y):
        with Path(self.log).open("a") as log:
            print(os.getpid(), file=log)
        if len(logged(self.log)) >= self.hold_at:
            wait_until(lambda: not Path(self.log).with_suffix(".hold").exists())
        self.classes_, self.answer_ = sorted(set(y)), y[0]
        return self

    def predict(self, X):
        return [self.answer_] * len(X)


def logged(log):
    """The process of each fit."""
    return list(map(int, Path(log).read_text().split())) if Path(log).exists() else []
