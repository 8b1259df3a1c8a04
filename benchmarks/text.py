"""Text columns: the audit beside cleanlab on TF-IDF, and what a text adds to a learner.

python -m benchmarks.text audit|learner [--seed N]
python -m benchmarks.text speed [--rows N]
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, r2_score
from sklearn.model_selection import GroupShuffleSplit, StratifiedKFold, cross_val_predict

from benchmarks.audit_peer import cleanlab_on
from benchmarks.common import print_table, real_tables
from benchmarks.wrong_numbers import race, tables, with_mean
from tabsift import audit
from tabsift.learners import train
from tabsift.runtime.context import Context
from tabsift.table import learn_table


def flip(y, seed):
    rng, (codes, classes) = np.random.default_rng(seed), pd.factorize(y)
    wrong = rng.random(len(y)) < 0.1
    return np.where(wrong, (codes + rng.integers(1, len(classes), len(y))) % len(classes), codes), wrong


def cleanlab(texts, y, C=1.0):
    """Scores from logistic regression on the TF-IDF of words and pairs of words."""
    terms = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit_transform(texts)
    codes, folds = pd.factorize(y)[0], StratifiedKFold(5, shuffle=True, random_state=0)
    learner = LogisticRegression(C=C, max_iter=1000)
    return cleanlab_on(codes, cross_val_predict(learner, terms, codes, cv=folds, method="predict_proba"))[1]


def labelled_texts(folder):
    return tables(folder, lambda entry: "text" in entry and entry["task"] == "classification", 20_000)


def audits(folder, seed, flipped):
    for entry, X, y, truth in labelled_texts(folder):
        if flipped:
            y, wrong = flip(y if truth is None else truth.to_numpy(), seed)
        elif truth is None:
            continue
        else:
            wrong = y != truth.to_numpy()
        scores = [audit(X, y).scores, *(cleanlab(X[entry["text"]], y, C) for C in (1.0, 10.0))]
        yield [entry["name"], *(float(average_precision_score(wrong, ranked)) for ranked in scores)]


def learners(folder, seed):
    """Boosting's held-out score with the text, with it read as a category or set aside, and without it."""
    for entry, X, y, _ in tables(folder, lambda entry: entry["suite"] == "text", 20_000):
        if X.shape[1] == 1:
            continue
        groups = X[entry["group"]] if "group" in entry else np.arange(len(y))
        split = next(GroupShuffleSplit(1, test_size=0.3, random_state=seed).split(X, y, groups))
        row = [entry["name"]]
        for features, reads_text in ((X, True), (X, False), (X.drop(columns=entry["text"]), False)):
            known, held_out = learn_table(features, y, reads_text=reads_text).split(*split)
            answers = (
                train("boosting", known, known.everything, Context()).predict(held_out, Context()).values
            )
            row.append(
                float(r2_score(held_out.y, answers) if known.is_numeric else np.mean(answers == held_out.y))
            )
        yield row


def speed(folder, n_rows):
    """Each text joins the halves of two real questions of one class, so that hardly any two are equal."""
    _, X, _, truth = next(found for found in labelled_texts(folder) if found[0]["name"] == "trec_rules")
    rng, words = np.random.default_rng(0), [text.split() for text in X.text]
    first, by_class = rng.integers(len(X), size=n_rows), truth.groupby(truth).indices
    second = [rng.choice(by_class[label]) for label in truth.to_numpy()[first]]
    halves = zip(first, second, strict=True)
    texts = pd.DataFrame({"text": [" ".join(words[a][:5] + words[b][3:]) for a, b in halves]})
    y, wrong = flip(truth.to_numpy()[first], 0)
    audit(texts[:500], y[:500])
    return race(
        {"tabsift": lambda: audit(texts, y).scores, "cleanlab": lambda: cleanlab(texts.text, y)}, wrong
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["audit", "learner", "speed"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", type=int, default=100_000)
    given = parser.parse_args()
    if given.part == "audit":
        for title, flipped in (("Real errors", False), ("10% flips", True)):
            header = [title, "tabsift", "cleanlab, C = 1", "cleanlab, C = 10"]
            print_table(header, with_mean(audits(real_tables(), given.seed, flipped)))
    elif given.part == "learner":
        print_table(
            ["", "With text", "Without reading text", "Without the column"],
            learners(real_tables(), given.seed),
        )
    else:
        print_table(["", "CPU seconds", "Average precision"], speed(real_tables(), given.rows))


if __name__ == "__main__":
    main()
