"""Is the verdict honest? On tables with nothing to learn, and beside plain scikit-learn on real ones.

python -m benchmarks.verdict null [SEEDS]
python -m benchmarks.verdict real
"""

import sys

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold, GroupShuffleSplit

import tabsift
from benchmarks.common import print_table, real_tables
from tabsift.study.baselines import Everything

KINDS = ("copies", "groups", "a drifting label", "2% positives")


def nothing_to_learn(kind, seed, n_rows=600):
    """X, y and the options that a user would give."""
    rng = np.random.default_rng(seed)
    X, y = pd.DataFrame(rng.normal(size=(n_rows, 6))).add_prefix("x"), rng.random(n_rows) < 0.5
    unit = np.arange(n_rows) // 5
    if kind == "copies":
        return X.iloc[unit], y[unit], {}
    if kind == "groups":
        return (0.1 * X + X.to_numpy()[unit]).assign(patient_id=unit), y[unit], {}
    if kind == "a drifting label":
        rate = 0.5 + 0.4 * np.sin(rng.uniform(0, 6) + np.linspace(0, rng.uniform(1, 6), n_rows))
        return X, rng.random(n_rows) < rate, {"time": np.arange(n_rows)}
    return X, rng.permutation(n_rows) < 0.02 * n_rows, {}


def null(n_seeds=10):
    def count(kind, learner):
        tables = (nothing_to_learn(kind, seed) for seed in range(int(n_seeds)))
        verdicts = [tabsift.select(X, y, learner, n_jobs=-1, **options).verdict for X, y, options in tables]
        return f"{sum(verdict.outcome == 'helps' for verdict in verdicts)} of {len(verdicts)}"

    learners = ("boosting", "logistic", "1nn")
    print_table(
        ["Says helps", *learners], ([kind, *(count(kind, learner) for learner in learners)] for kind in KINDS)
    )


REAL = {
    "pbcseq": ("status", ["futime"], {"groups": "id"}),
    "diabetes_readmission": (
        "readmitted",
        ["encounter_id", "diag_1", "diag_2", "diag_3"],
        {"groups": "patient_nbr"},
    ),
    "weather_aus": ("RainTomorrow", ["RISK_MM"], {"time": "Date"}),
}


def plain_log_loss(X, y, groups=None, time=None):
    X = X.astype(dict.fromkeys(X.select_dtypes(["object", "string"]).columns.difference([time]), "category"))
    if time:
        days = pd.to_datetime(X[time]).astype("int64")
        X, later = X.assign(**{time: days}), days >= days.quantile(0.8)
        splits = [(np.flatnonzero(~later), np.flatnonzero(later))]
    else:
        cv = GroupKFold(5) if len(X) <= 10_000 else GroupShuffleSplit(1, test_size=0.2, random_state=0)
        splits = cv.split(X, y, X[groups])
        X = X.drop(columns=groups)
    model = HistGradientBoostingClassifier(random_state=0)
    return np.mean(
        [log_loss(y.iloc[b], model.fit(X.iloc[a], y.iloc[a]).predict_proba(X.iloc[b])) for a, b in splits]
    )


def real():
    def row(name):
        target, dropped, options = REAL[name]
        X = pd.read_parquet(real_tables() / f"{name}.parquet").dropna(subset=target).drop(columns=dropped)
        y = X.pop(target)
        verdict = tabsift.select(X, y, method=Everything(), **options).verdict
        return name, verdict.protocol, verdict.untouched.log_loss, plain_log_loss(X, y, **options)

    print_table(["Table", "Held out", "Untouched log loss", "Plain scikit-learn"], map(row, REAL))


if __name__ == "__main__":
    {"null": null, "real": real}[sys.argv[1]](*sys.argv[2:])
