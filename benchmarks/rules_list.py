"""The short rule list beside a 16-leaf tree, FIGS with 15 splits, and boosting.

Run ``python -m benchmarks.rules_list PART``. The parts are ``quality``, ``numbers``, ``intervals`` and
``speed``. It needs the real tables, and FIGS needs imodels; see docs/benchmarks.md.
"""

import argparse
import json
import time

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.common import print_table, real_tables
from tabsift import RuleList, RuleListRegressor

CLASSES = "adult bank_marketing magic hotel_bookings telco_churn mammography lending_club".split()
NUMBERS = "california_housing diamonds concrete bike_sharing ames".split()
MOST_ROWS = 60_000


def load(folder, name):
    described = json.loads((folder / "tables.json").read_text())
    about = (
        described[name] if isinstance(described, dict) else next(t for t in described if t["name"] == name)
    )
    frame = pd.read_parquet(folder / f"{name}.parquet")
    frame = frame.sample(min(len(frame), MOST_ROWS), random_state=0)
    y = frame.pop(about["target"])
    return frame.drop(
        columns=about.get("not_features", [])
    ), y if name in NUMBERS else y == y.value_counts().idxmin()


def one_hot(X):
    """For the peers: a column for each of the 30 commonest categories, and medians for missing numbers."""
    X = X.apply(lambda cells: cells.astype("int64") if cells.dtype.kind == "M" else cells)
    numbers = X.select_dtypes("number").astype(float)
    parts = [numbers.fillna(numbers.median())]
    for _, cells in X.select_dtypes(exclude="number").astype(str).items():
        parts.append(pd.get_dummies(cells.where(cells.isin(cells.value_counts().index[:30]))))
    return np.hstack(parts).astype(float)


def compare(folder, names):
    from imodels import FIGSClassifier, FIGSRegressor

    is_numeric = names is NUMBERS
    makers = [RuleList, DecisionTreeClassifier, FIGSClassifier, HistGradientBoostingClassifier]
    if is_numeric:
        makers = [RuleListRegressor, DecisionTreeRegressor, FIGSRegressor, HistGradientBoostingRegressor]
    settings = [{}, {"max_leaf_nodes": 16, "random_state": 0}, {"max_rules": 15}, {"random_state": 0}]
    found = []
    for name in names:
        X, y = load(folder, name)
        train, test = train_test_split(
            range(len(y)), test_size=0.3, random_state=0, stratify=None if is_numeric else y
        )
        matrix, y, models, scores = pd.DataFrame(one_hot(X)), y.to_numpy(), [], []
        for maker, given, cells in zip(makers, settings, [X, matrix, matrix, matrix], strict=True):
            models.append(model := maker(**given).fit(cells.iloc[train], y[train]))
            if is_numeric:
                scores.append(r2_score(y[test], model.predict(cells.iloc[test])))
            else:
                scores.append(roc_auc_score(y[test], model.predict_proba(cells.iloc[test])[:, 1]))
        found.append(scores)
        yield name, models[0].rules_.n_conditions, *scores
    yield "Mean", "", *np.mean(found, axis=0)


def intervals(folder):
    """For each rule that takes at least 30 of the remaining rows, whether its interval has their rate."""
    tables = {name: load(folder, name) for name in CLASSES + NUMBERS}
    for kind, names, learner in (("Classes", CLASSES, RuleList()), ("Numbers", NUMBERS, RuleListRegressor())):
        for n_rows in (300, 1_000, 5_000):
            covered = []
            for X, y in (tables[name] for name in names if len(tables[name][1]) >= 3 * n_rows):
                for seed in range(3):
                    known, new, known_y, new_y = train_test_split(X, y, train_size=n_rows, random_state=seed)
                    rules = learner.fit(known, known_y).rules_
                    seen = (
                        new_y.groupby(learner.explain(new)["rule"]).agg(["mean", "size"]).query("size >= 30")
                    )
                    ends = np.array([rules[number - 1].interval for number in seen.index])
                    covered += seen["mean"].between(*ends.T).tolist()
            yield kind, f"{n_rows:,}", len(covered), np.mean(covered)


def speed(folder):
    """CPU seconds, on rows of adult that are drawn with replacement and jittered."""
    from imodels import FIGSClassifier

    def seconds(model, X, y):
        began = time.process_time()
        model.fit(X, y)
        return time.process_time() - began

    (X, y), rng = load(folder, "adult"), np.random.default_rng(0)
    for n_rows in (50_000, 200_000, 1_000_000):
        rows = rng.integers(len(X), size=n_rows)
        drawn, labels = X.iloc[rows].assign(noise=rng.random(n_rows)), y.to_numpy()[rows]
        figs = seconds(FIGSClassifier(max_rules=15), one_hot(drawn), labels) if n_rows == 50_000 else ""
        yield f"{n_rows:,}", seconds(RuleList(), drawn, labels), figs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["quality", "numbers", "intervals", "speed"])
    parser.add_argument("--all", action="store_true", help="for quality: every table of the folder")
    given = parser.parse_args()
    if given.part == "intervals":
        print_table(["Target", "Training rows", "Rules", "Covered"], intervals(real_tables()))
    elif given.part == "speed":
        print_table(["Rows", "RuleList", "FIGS"], speed(real_tables()))
    else:
        classes = list(json.loads((real_tables() / "tables.json").read_text())) if given.all else CLASSES
        rows = compare(real_tables(), NUMBERS if given.part == "numbers" else classes)
        print_table(["Table", "Conditions", "List", "Tree", "FIGS", "Boosting"], rows)


if __name__ == "__main__":
    main()
