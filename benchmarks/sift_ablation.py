"""What each ingredient of Sift's search adds, on ten folds of the ROFS suite.

The search runs at its anchor price alone, so that the choice of a size adds no luck to the comparison.
"""

from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.common import ROFS_SUITE, load, print_table
from tabsift.labels import audit_table, flip_labels
from tabsift.learners import train
from tabsift.runtime.context import Context
from tabsift.sift.budget import Budget
from tabsift.sift.prototypes import guide, problem, search
from tabsift.sift.prototypes import path as prototypes
from tabsift.table.sampling import stratified_folds
from tabsift.table.scoring import balanced_error, error

SEEDS = (7, 8)
GUIDED = guide.Guide.of


def given_labels(table, assessment):
    hard = np.eye(table.n_classes)[table.labels]
    return replace(
        GUIDED(table, assessment), soft_labels=hard, predicted=hard, suspicion=np.zeros(table.n_rows)
    )


TAKEN_AWAY = {
    "Nothing": nullcontext(),
    "The audit's view of the labels": patch.object(guide.Guide, "of", given_labels),
    "Synthetic points": patch.object(problem, "POINTS", 0),
    "Their jitter": patch.object(problem, "JITTER", 0),
    "The bar on suspect prototypes": patch.object(prototypes, "MOST_SUSPICION", 1),
    "Adding and dropping columns": patch.object(search, "_MOST_TRIALS", 0),
    "Extra weight for small classes": patch.object(problem, "BALANCE", 0),
}


def folds():
    for table in map(load, ROFS_SUITE):
        for rng in map(np.random.default_rng, SEEDS):
            for known, held_out in (table.split(*split) for split in stratified_folds(table.labels, 10, rng)):
                for noise in (0.0, 0.15):
                    noisy = known.relabelled(flip_labels(known.labels, noise, "uniform", rng))
                    yield (
                        noise,
                        noisy,
                        audit_table(noisy, Context()).by_class,
                        noisy.labels != known.labels,
                        held_out,
                    )


def measure(seed, noise, known, assessment, flipped, held_out):
    context, rng = Context(), np.random.default_rng(seed)
    guided = guide.Guide.of(known, assessment)
    [kept] = prototypes.prototypes_by_price(guided, [prototypes.ANCHOR_PRICE], 0, Budget(), rng, context)
    predicted = train(None, known, kept, context).classify(held_out, context)
    return {
        f"Error, {noise:.0%}": error(held_out.labels, predicted),
        "Balanced error": balanced_error(held_out.labels, predicted),
        "Rows kept": len(kept.rows) / known.n_rows,
        "Columns kept": len(kept.columns) / known.n_columns,
        "Flips kept": flipped[kept.rows].sum() / flipped.sum() if noise else np.nan,
    }


if __name__ == "__main__":
    cases = list(folds())
    header = ["Error, 0%", "Error, 15%", "Balanced error", "Rows kept", "Columns kept", "Flips kept"]

    def rows():
        for name, change in TAKEN_AWAY.items():
            with change:
                means = pd.DataFrame([measure(seed, *case) for seed, case in enumerate(cases)]).mean()
            yield [name, *means[header[:3]], *(f"{share:.1%}" for share in means[header[3:]])]

    print_table(["Taken away", *header], rows())
