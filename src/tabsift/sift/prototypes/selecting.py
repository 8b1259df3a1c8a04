"""Validate the path of selections for 1-NN, and choose a step of it."""

from dataclasses import replace
from functools import partial

import numpy as np

from tabsift.evaluation import Fold, Folds, Metric, Yardstick, make_folds
from tabsift.evaluation.verdict import hurts
from tabsift.learners import Predictions, train
from tabsift.runtime.context import Context
from tabsift.sift.budget import Budget
from tabsift.sift.prototypes.choice import Step, choose, default_tolerance, rare_class_objects
from tabsift.sift.prototypes.path import PathMaker, pool_size
from tabsift.table import Selection, Table

_ONE_NN = Yardstick("1nn")
#: Small tables need more folds, so that each trains on nearly everything.
_SMALL_TABLE = 400
#: They also repeat their folds, or the luck of one shuffle would choose the size.
_HELD_OUT_WANTED, _MOST_REPEATS = 500, 4
_MOST_FOLDED = 8000


def sift_prototypes(
    table: Table,
    budget: Budget,
    tolerance: float | None,
    seed: int,
    context: Context,
    only: str | None = None,
    yardstick: Yardstick = _ONE_NN,
) -> tuple[Step, list[Step]]:
    """The chosen step, and its path, from the smallest selection up to the untouched table."""
    metric = yardstick.metric(table)
    folds = make_folds(
        table,
        np.random.default_rng(seed),
        n_folds=5 if table.n_rows <= _SMALL_TABLE else 3,
        most_folded=_MOST_FOLDED,
        cv=yardstick.cv,
        repeats=min(max(1, round(_HELD_OUT_WANTED / table.n_rows)), _MOST_REPEATS),
    )
    # Every other metric of classes looks past the commonest one.
    make_path = PathMaker(budget, only, balanced=metric.name != "accuracy", seed=seed)
    steps = validated_steps(folds, make_path, metric, context)
    if tolerance is None:
        tolerance = default_tolerance(steps[-1].loss, steps[-1].standard_error)
    if only != "columns" and not make_path.balanced and rare_class_objects(steps, tolerance, budget):
        # Accuracy pays nothing for a rare class, so search again with every class worth the same.
        steps = validated_steps(folds, replace(make_path, balanced=True), metric, context)[:-1] + steps
    chosen = choose(steps, tolerance, budget)
    if chosen.hurts or chosen.loss > steps[-1].loss + tolerance:
        context.note("Within these limits, Sift found no selection as good as the untouched table.")
    if (pooled := pool_size(table.n_rows)) < table.n_rows and len(chosen.selection.rows) < table.n_rows:
        context.note(f"Sift drew its selection from a sample of {pooled:,} rows or fewer.")
    return chosen, [*sorted(steps[:-1], key=lambda step: step.selection.size), steps[-1]]


def validated_steps(folds: Folds, make_path: PathMaker, metric: Metric, context: Context) -> list[Step]:
    """The whole table's path, scored by the paths that the folds make from their training rows.

    A large table with one random holdout makes one path, so its steps are the very ones scored.
    """
    table = folds.table

    def score(fold: Fold) -> tuple[list[Selection], list[Predictions]]:
        path = make_path(fold.train, context)
        return path, [train("1nn", fold.train, kept, context).predict(fold.test, context) for kept in path]

    paths, by_fold = zip(*folds.map(score, context, "Choosing prototypes"), strict=True)
    if (
        len(folds) == 1
        and table.n_rows > _MOST_FOLDED
        and table.rows.times is None
        and make_path.only != "columns"
    ):
        known = Selection(folds.splits[0].train, table.everything.columns)
        path = [*map(known.narrowed, paths[0][:-1]), table.everything]
    else:
        path = make_path(table, context)
    truth, predictions = folds.truth, [Predictions.joined(parts) for parts in zip(*by_fold, strict=True)]
    scores = [metric.measure(truth, predicted) for predicted in predictions]
    return [
        Step(
            path[place],
            error=float(truth.weights @ (predicted.values != truth.y)),
            score=scores[place].value,
            margin=(scores[place] - scores[-1]).margin,
            loss=metric.loss(scores[place].value),
            standard_error=min(scores[place].standard_error, 1.0),
            hurts=hurts(truth, metric, predictions[-1], predicted),
            repeat=partial(make_path.again, place),
        )
        for place, predicted in enumerate(predictions)
    ]
