"""Sift's rows on real tables, beside other ways to sample. Times are processor times on one thread."""

import numpy as np
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from benchmarks.sift_tables import cpu_timed, run
from tabsift import Sift
from tabsift.sift.growth import draw


def best_tenth(split, learner):
    sift = Sift(learner, only="rows", max_rows=len(split.y) // 10, random_state=split.seed)
    return sift.fit(split.X, split.y).sample_indices_


def by_uncertainty(split, n_rows):
    """Start from a random fifth, and add the least confident rows in ten batches."""
    rows = split.random_rows(n_rows // 5)
    for size in np.linspace(len(rows), n_rows, 11)[1:].astype(int):
        confidence = split.fit(rows).predict_proba(split.X).max(axis=1)
        confidence[rows] = np.inf
        rows = np.append(rows, np.argsort(confidence, kind="stable")[: size - len(rows)])
    return split.scores(rows)["loss"]


def by_gradient(split, n_rows):
    """Draw rows by the size of a pilot model's gradient, and weight them by the inverse of their chance."""
    shares = split.fit(split.random_rows(n_rows)).predict_proba(split.X)
    sizes = 1 - shares[np.arange(len(shares)), split.y]
    chances = 0.9 * sizes / sizes.sum() + 0.1 / len(sizes)
    rows = draw(chances, n_rows, np.random.default_rng(split.seed))
    weights = 1 / np.minimum(1, n_rows * chances[rows])
    return split.scores(rows, weights=weights / weights.mean())["loss"]


def tenth(split):
    """A tenth of the rows, for LightGBM: the loss, and the share of the gap that is closed."""
    n_rows, whole = len(split.y) // 10, split.whole["loss"]
    random = np.mean([split.scores(split.random_rows(n_rows, number))["loss"] for number in range(3)])
    losses = {"Sift": split.scores(best_tenth(split, split.lightgbm()))["loss"]}
    if not split.is_numeric:
        losses |= {"Uncertainty": by_uncertainty(split, n_rows), "Gradient": by_gradient(split, n_rows)}
    return {
        "Whole": whole,
        "Random": random,
        **losses,
        "Gap closed": (random - losses["Sift"]) / (random - whole),
    }


def default(split):
    """The size that Sift chooses for LightGBM, and its cost in fits of the whole table."""
    Sift(split.lightgbm()).fit(
        split.X[:60], np.arange(60) if split.is_numeric else np.arange(60) % 2
    )  # Compiles.
    seconds, sift = cpu_timed(lambda: Sift(split.lightgbm(), random_state=split.seed).fit(split.X, split.y))
    scores, rows = split.scores(sift.sample_indices_, sift.support_), len(sift.sample_indices_) / len(split.y)
    return {
        "Rows": rows,
        "Columns": sift.support_.mean(),
        "Cells": rows * sift.support_.mean(),
        "Loss, times the whole's": scores["loss"] / split.whole["loss"],
        **({} if split.is_numeric else {"AUC lost": split.whole["auc"] - scores["auc"]}),
        "Fits": seconds / split.fit_seconds,
    }


def flips(split):
    """15% of the training labels flipped, and LightGBM scored by accuracy on clean labels."""
    rng, n_classes = np.random.default_rng(split.seed), split.y.max() + 1
    flipped = rng.random(len(split.y)) < 0.15
    split.y = (split.y + flipped * rng.integers(1, n_classes, len(split.y))) % n_classes
    sift = Sift(split.lightgbm(), scoring="accuracy", random_state=split.seed).fit(split.X, split.y)
    rows, columns = sift.sample_indices_, sift.support_
    return {
        "Whole": split.fit().score(split.X_test, split.y_test),
        "Sift": split.fit(rows, columns).score(split.X_test.iloc[:, columns], split.y_test),
        "Rows": len(rows) / len(split.y),
        "Flipped among them": flipped[rows].mean(),
    }


def _fitted(learner, split, rows=slice(None), columns=slice(None)):
    """The learner behind an encoder of all training rows, and the encoded test rows."""
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", max_categories=64, sparse_output=False),
    )
    X = encoder.fit_transform(split.X.iloc[:, columns])
    return learner.fit(X[rows], split.y[rows]), encoder.transform(split.X_test.iloc[:, columns])


def svm(split):
    """An RBF SVM, trained on everything and on the size that Sift chooses."""
    whole_seconds, (whole, X_whole) = cpu_timed(lambda: _fitted(SVC(), split))
    choosing, sift = cpu_timed(lambda: Sift(SVC(), random_state=split.seed).fit(split.X, split.y))
    training, (sifted, X_sifted) = cpu_timed(
        lambda: _fitted(SVC(), split, sift.sample_indices_, sift.support_)
    )
    return {
        "Accuracy, whole": whole.score(X_whole, split.y_test),
        "Sift": sifted.score(X_sifted, split.y_test),
        "Rows": len(sift.sample_indices_),
        "Seconds, whole": whole_seconds,
        "Choosing and training": choosing + training,
    }


def others(split):
    """Log loss at a tenth of the rows, for a forest and for logistic regression."""
    losses = {}
    for name, learner in (
        ("Forest", RandomForestClassifier(random_state=0)),
        ("Logistic", LogisticRegression(max_iter=1000)),
    ):
        rows = best_tenth(split, learner)
        for chooser, kept in (("random", split.random_rows(len(rows))), ("Sift", rows)):
            model, X_test = _fitted(learner, split, kept)
            losses[f"{name}, {chooser}"] = log_loss(split.y_test, model.predict_proba(X_test))
    return losses


PARTS = {
    "tenth": (tenth, ["business"]),
    "numbers": (tenth, ["numbers"]),
    "default": (default, ["business", "lending_club", "titanic"]),
    "flips": (flips, ["business"]),
    "svm": (svm, ["adult", "bank_marketing"]),
    "others": (others, ["business"]),
}

if __name__ == "__main__":
    run(PARTS, __doc__)
