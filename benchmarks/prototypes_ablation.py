"""What each ingredient of the search for prototypes adds, on ten folds of the 24 small tables.

The search runs at its anchor price alone, so that the choice of a size adds no luck to the comparison.
"""

from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.common import OTHERS, ROFS_SUITE, load, print_table
from tabsift.evaluation import partition
from tabsift.labels import flip_labels
from tabsift.learners import train
from tabsift.runtime.context import Context
from tabsift.sift.budget import Budget
from tabsift.sift.prototypes import guide, pricing, problem, search

GIVEN_LABELS = "The audit's view of the labels"
TAKEN_AWAY = {
    "Nothing": nullcontext(),
    GIVEN_LABELS: nullcontext(),
    "Synthetic points": patch.object(problem, "POINTS", 0),
    "Their jitter": patch.object(problem, "JITTER", 0),
    "The bar on odd rows": patch.object(guide, "HIGHEST_BAR", 0),
    "Its rise with the noise": patch.object(guide, "HIGHEST_BAR", guide.LEAST_AGREEMENT),
    "Adding and dropping columns": patch.object(search, "_MOST_TRIALS", 0),
}


def cases():
    for table in map(load, ROFS_SUITE + OTHERS):
        rng = np.random.default_rng(8)
        for known, held_out in (table.split(*split) for split in partition(table, 10, rng)):
            for noise in (0.0, 0.15):
                noisy = known.relabelled(flip_labels(known.labels, noise, "uniform", rng))
                yield noise, guide.Guide.of(noisy, Context(), 0), noisy.labels != known.labels, held_out


def measure(name, seed, noise, guided, flipped, held_out):
    known, context = guided.table, Context()
    given = np.eye(known.n_classes)[known.labels]
    guided = replace(guided, **({"soft_labels": given, "predicted": given} if name == GIVEN_LABELS else {}))
    kept = pricing.Pricing(guided, Budget(), np.random.default_rng(seed), context).at_anchor()
    predicted = train("1nn", known, kept, context).classify(held_out, context)
    return {
        f"Error, {noise:.0%}": np.mean(predicted != held_out.labels),
        "Rows kept": len(kept.rows) / known.n_rows,
        "Columns kept": len(kept.columns) / known.n_columns,
        "Flips kept": flipped[kept.rows].sum() / flipped.sum() if noise else np.nan,
    }


if __name__ == "__main__":
    every_case = list(cases())
    header = ["Error, 0%", "Error, 15%", "Rows kept", "Columns kept", "Flips kept"]

    def rows():
        whole = None
        for name, change in TAKEN_AWAY.items():
            with change:
                found = pd.DataFrame([measure(name, seed, *case) for seed, case in enumerate(every_case)])
            means, errors = found.mean(), found[header[:2]].sum(axis=1)
            whole = errors if whole is None else whole
            rise = f"{(errors - whole).mean():+.3f} ± {(errors - whole).sem():.3f}"
            yield [name, *means[header[:2]], *(f"{share:.1%}" for share in means[header[2:]]), rise]

    print_table(["Taken away", *header, "Rise in error"], rows())
