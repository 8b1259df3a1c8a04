"""Splits of real tables, and a learner that is trained on parts of them without tabsift's help.

A folder holds Parquet files and a ``tables.json`` that gives each one's ``suite``, ``task``, ``target``
and ``not_features``.
"""

import argparse
import json
import time
from functools import cached_property

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import log_loss, r2_score, roc_auc_score
from sklearn.model_selection import train_test_split

from benchmarks.common import real_tables

MOST_ROWS = 60_000


def cpu_timed(work):
    """The processor time of `work()` in seconds, and its result."""
    began = time.process_time()
    result = work()
    return time.process_time() - began, result


class Split:
    """70% of a table to select from and 30% to score on."""

    def __init__(self, folder, name, seed):
        facts = json.loads((folder / "tables.json").read_text())[name]
        X = pd.read_parquet(folder / f"{name}.parquet").drop(columns=facts.get("not_features", []))
        X = X.sample(min(len(X), MOST_ROWS), random_state=0)
        self.name, self.seed, self.is_numeric = name, seed, facts["task"] == "regression"
        y = X.pop(facts["target"]).to_numpy()
        y = y.astype(float) if self.is_numeric else pd.factorize(y, sort=True)[0]
        X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
        X.columns = [f"x{number}" for number in range(X.shape[1])]  # LightGBM refuses some names.
        self.X, self.X_test, self.y, self.y_test = train_test_split(
            X, y, test_size=0.3, stratify=None if self.is_numeric else y, random_state=seed
        )

    def lightgbm(self):
        return (LGBMRegressor if self.is_numeric else LGBMClassifier)(n_jobs=1, verbose=-1, random_state=0)

    def fit(self, rows=slice(None), columns=slice(None), weights=None):
        X = self.X.iloc[rows, columns]
        guess = DummyRegressor() if self.is_numeric else DummyClassifier()  # Boruta may keep no column.
        return (self.lightgbm() if X.shape[1] else guess).fit(X, self.y[rows], sample_weight=weights)

    def scores(self, rows=slice(None), columns=slice(None), weights=None):
        """Of LightGBM trained on this part. The loss is log loss, or 1 - R² for numbers."""
        model, X = self.fit(rows, columns, weights), self.X_test.iloc[:, columns]
        if self.is_numeric:
            return {"loss": 1 - r2_score(self.y_test, model.predict(X))}
        shares = model.predict_proba(X)
        ranked = shares[:, 1] if shares.shape[1] == 2 else shares
        return {
            "loss": log_loss(self.y_test, shares),
            "auc": roc_auc_score(self.y_test, ranked, multi_class="ovr"),
        }

    @cached_property
    def whole(self):
        return self.scores()

    @cached_property
    def fit_seconds(self):
        return cpu_timed(self.fit)[0]

    def random_rows(self, n_rows, draw=0):
        strata = None if self.is_numeric else self.y
        return train_test_split(
            np.arange(len(self.y)), train_size=n_rows, stratify=strata, random_state=draw
        )[0]


def run(parts, description):
    """Run the parts named on the command line. Each is a function of one split, and the tables it is for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--tables", nargs="+", help="Names or suites, in place of each part's own.")
    parser.add_argument("--splits", type=int, default=3)
    given = parser.parse_args()
    facts = json.loads((real_tables() / "tables.json").read_text())
    for part in given.parts:
        measure, wanted = parts[part]
        print(f"\n{measure.__doc__}\n")
        means = []
        for name in (name for name in facts if {name, facts[name]["suite"]} & set(given.tables or wanted)):
            splits = (Split(real_tables(), name, seed) for seed in range(given.splits))
            means.append(pd.DataFrame(map(measure, splits)).mean())
            if len(means) == 1:
                print("| Table | " + " | ".join(means[0].index) + " |\n|---|" + "---|" * len(means[0]))
            _print_row(name, means[-1])
        _print_row("Mean", pd.DataFrame(means).mean())


def _print_row(name, figures):
    print(
        f"| {name} | " + " | ".join(f"{x:.3f}" if abs(x) < 2 else f"{x:.1f}" for x in figures) + " |",
        flush=True,
    )
