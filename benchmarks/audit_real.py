"""The audit on real tables: outcomes with no wrong label, real mistakes, and a simulated review of them.

Run ``python -m benchmarks.audit_real [PART...]``. It needs the real tables; see docs/benchmarks.md.
"""

import argparse
import json
from functools import cache
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks.audit_peer import PEERS, average_precision, cleanlab_on, cleanlab_with
from benchmarks.common import print_table, real_tables
from tabsift import audit
from tabsift.evaluation import Yardstick
from tabsift.runtime.context import Context
from tabsift.table import learn_table
from tabsift.workflows.cleaning import clean

ROUNDS = 10


class Tables:
    def __init__(self, folder, cache):
        self.folder, self.facts = Path(folder), json.loads((Path(folder) / "tables.json").read_text())
        self.peer = joblib.Memory(cache, verbose=0).cache(peer_scores, ignore=["X", "y"])

    def suite(self, name):
        return [
            n
            for n, facts in self.facts.items()
            if (facts["suite"], facts["task"]) == (name, "classification")
        ]

    def load(self, name, n_rows=None, seed=0):
        """X, y and the true labels."""
        frame, facts = pd.read_parquet(self.folder / f"{name}.parquet"), self.facts[name]
        if n_rows and n_rows < len(frame):
            frame = frame.sample(n_rows, random_state=seed).reset_index(drop=True)
        X = frame.drop(columns=[facts["target"], *facts.get("not_features", [])])
        return X, frame[facts["target"]], frame[facts.get("truth", facts["target"])]


def peer_scores(name, text, X, y):
    """cleanlab's scores by learner: logistic regression on TF-IDF for text, and else three learners."""
    if not text:
        return {peer: cleanlab_with(peer, learn_table(X, y))[1] for peer in PEERS}
    words, labels = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), pd.factorize(y)[0]
    folds, model = StratifiedKFold(5, shuffle=True, random_state=0), LogisticRegression(C=10, max_iter=200)
    shares = cross_val_predict(model, words.fit_transform(X[text]), labels, cv=folds, method="predict_proba")
    return {"text": cleanlab_on(labels, shares)[1]}


def simulated(n_rows, seed):
    """Outcomes drawn from a logistic model, of which none is wrong."""
    rng = np.random.default_rng([seed, n_rows])
    X = rng.normal(size=(n_rows, 8))
    logits = X @ rng.normal(0, rng.uniform(0.3, 1.2), 8) - rng.uniform(0, 2.5)
    return X, pd.Series(logits > rng.logistic(size=n_rows))


def outcomes(tables):
    def row(name, n_rows, pairs):
        shares = [
            (f.mean(), pd.Series(f).groupby(y).mean().max()) for X, y in pairs for f in [audit(X, y).flagged]
        ]
        return name, f"{n_rows:,}", *(f"{share:.1%}" for share in np.mean(shares, axis=0))

    names, rows = [*tables.suite("business"), "lending_club"], []
    for n_rows, seeds in ((1_000, range(10, 13)), (10_000, [10])):
        rows.append(
            row("Real", n_rows, (tables.load(name, n_rows, seed)[:2] for name in names for seed in seeds))
        )
        rows.append(row("Simulated", n_rows, (simulated(n_rows, seed) for seed in range(8 * len(seeds)))))
    print_table(["Outcomes", "Rows", "Flagged", "Of the worst-hit class"], rows)


def floors(tables):
    def row(name):
        X, y, _ = tables.load(name)
        found = audit(X, y)
        dropped = clean(found, Yardstick("boosting"), Context()).dropped
        confirmed = found.reviewed({row: y[row] for row in found.ranking[:20]})
        return name, found.flagged.sum(), len(dropped), confirmed.flagged.sum()

    print_table(
        ["Table", "Flagged", "Dropped", "Flagged after 20 are confirmed"],
        map(row, ["titanic", "bank_marketing"]),
    )


@cache
def mislabelled(tables):
    return list(_audited(tables))


def _audited(tables):
    for name in tables.suite("mislabelled"):
        X, y, truth = tables.load(name)
        yield (
            name,
            audit(X, y),
            truth,
            (y != truth).to_numpy(),
            tables.peer(name, tables.facts[name].get("text"), X, y),
        )


def reviewing(found, truth, budget, pick):
    for total in np.linspace(0, budget, ROUNDS + 1)[1:].round().astype(int):
        found = found.reviewed({row: truth[row] for row in pick(found, total - len(found.answers))})
    return found


def by_ranking(found, size):
    return found.ranking[:size]


def by_score(found, size):
    """With no spot checks."""
    return np.argsort(2 * found.answered - found.scores, kind="stable")[:size]


def print_with_means(header, rows):
    print_table(header, [*rows, ["Mean", *np.mean([row[1:] for row in rows], axis=0)]])


def ranking(tables):
    rows = [
        [name, *(average_precision(wrong, scores) for scores in (*peers.values(), found.scores))]
        for name, found, _, wrong, peers in mislabelled(tables)
        if "text" not in peers
    ]
    print_with_means(["Average precision", *(f"cleanlab, {peer}" for peer in PEERS), "tabsift"], rows)


def review(tables):
    rows = []
    for name, found, truth, wrong, peers in mislabelled(tables):
        fixed = [np.argsort(-peers.get("forest", peers.get("text")), kind="stable"), found.ranking]
        learned = [reviewing(found, truth, wrong.sum(), pick).answered for pick in (by_ranking, by_score)]
        rows.append(
            [
                name,
                *(wrong[order[: wrong.sum()]].mean() for order in fixed),
                *(wrong[m].mean() for m in learned),
            ]
        )
    print_with_means(["Errors found", "cleanlab", "First ranking", "Re-ranked", "No spot checks"], rows)


def noise_rate(tables):
    rows, errors, covered = [], [], []
    for name, found, truth, wrong, _ in mislabelled(tables):
        ends = [reviewing(found, truth, len(wrong) // 10, pick).progress for pick in (by_ranking, by_score)]
        errors.append(
            [abs(rate - wrong.mean()) for rate in (found.noise_rate, *(end.noise_rate for end in ends))]
        )
        covered.append([end.noise_interval[0] <= wrong.mean() <= end.noise_interval[1] for end in ends])
        shown = ("{:.2f} ({:.2f} to {:.2f})".format(end.noise_rate, *end.noise_interval) for end in ends)
        rows.append([name, f"{wrong.mean():.2f}", f"{found.noise_rate:.2f}", *shown])
    rows.append(["Mean error", "", *np.mean(errors, axis=0)])
    rows.append(["Covered", "", "", *(f"{count} of {len(covered)}" for count in np.sum(covered, axis=0))])
    print_table(["Noise rate", "True", "Unreviewed", "A tenth reviewed", "No spot checks"], rows)


def main():
    parts = {part.__name__: part for part in (outcomes, floors, ranking, review, noise_rate)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; the default is all"
    )
    parser.add_argument("--cache", help="a folder in which to keep cleanlab's answers")
    options = parser.parse_args()
    tables = Tables(real_tables(), options.cache)
    for name in options.parts or parts:
        parts[name](tables)


if __name__ == "__main__":
    main()
