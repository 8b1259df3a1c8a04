"""Accuracy and brevity of the rule learners, with true labels, with 15% flipped, and with those cleaned.

Ten folds of the rules suite. Only training labels are flipped, and the audit sees only training rows.
Run ``python -m benchmarks.rules_clean [METHOD ...]``; the default list and C45, plain and simplified,
are always measured.
"""

import argparse

import numpy as np

from benchmarks.common import ALL_TABLES, RULES_SUITE, load, print_table
from tabsift.evaluation import partition
from tabsift.labels import audit_table, flip_labels
from tabsift.runtime.context import Context
from tabsift.workflows.explaining import build_learner

RIVALS = ["lem2", "modlem", "explore", "irbasir", "irbasirred"]
TRUE, NOISY, CLEANED = range(3)


def measure(name, learners, seed):
    """Mean accuracy and conditions, by learner and by state of the training labels."""
    table, rng, folds = load(name), np.random.default_rng(seed), []
    for split in partition(table, 10, rng):
        known, held_out = table.split(*split)
        noisy = known.relabelled(flip_labels(known.labels, 0.15, "uniform", rng))
        states = known, noisy, noisy.take(~audit_table(noisy, Context(), seed).flagged)
        folds.append([[score(learner, state, held_out) for state in states] for learner in learners])
    return np.mean(folds, axis=0)


def score(learner, known, held_out):
    model = learner.learn(known, Context())
    return np.mean(model.classify(held_out, Context()) == held_out.labels), model.rules_.n_conditions


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=RIVALS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--other-tables", action="store_true", help="Use the tables outside the rules suite.")
    given = parser.parse_args()
    names = [name for name in ALL_TABLES if (name in RULES_SUITE) != given.other_tables]
    methods = list(dict.fromkeys([None, "c45", *given.methods]))
    learners = [build_learner(method, seed=given.seed) for method in methods]
    methods.insert(2, "c45, simplified")
    learners.insert(2, build_learner("c45", {"simplify": True}))
    by_table = np.array([measure(name, learners, given.seed) for name in names])

    print_table(
        ["Table", "C45, noisy", "Conditions", "rules --clean", "Conditions"],
        ([name, *found[1, NOISY], *found[0, CLEANED]] for name, found in zip(names, by_table, strict=True)),
    )
    means = by_table.mean(axis=0)
    print_table(
        [
            "Method",
            *(cell for state in ("True labels", "15% flipped", "Cleaned") for cell in (state, "Conditions")),
        ],
        ([method or "default", *found.ravel()] for method, found in zip(methods, means, strict=True)),
    )


if __name__ == "__main__":
    main()
