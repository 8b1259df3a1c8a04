"""One cell of a study: one method on one fold of one table at one level of noise."""

import time
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from tabsift.estimators import Selector, TableLearner
from tabsift.estimators.constraints import number
from tabsift.evaluation import METRICS, Metric, Truth
from tabsift.labels import flip_labels
from tabsift.learners import Predictions, train
from tabsift.runtime.arrays import Floats, Mask, Values
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError
from tabsift.runtime.native_threads import single_native_thread
from tabsift.study.entrants import is_reduction
from tabsift.study.foreign import reduce_encoded
from tabsift.study.identity import seed_from
from tabsift.study.protocol import Protocol
from tabsift.table import Selection, Table


class Cell(NamedTuple):
    estimator: Any
    noise: float
    fold: int


class NoisyFold(NamedTuple):
    """Training rows with the mask of those that were flipped, clean test rows, and a seed for methods."""

    known: Table
    flipped: Mask
    held_out: Table
    seed: int


def noise_levels(noise: Any) -> list[float]:
    """The distinct levels, lowest first."""
    levels = list(noise) if np.iterable(noise) and not isinstance(noise, str) else [noise]
    for level in levels or [None]:
        number(0, 1).check("Each noise level is a share, such as 0.15 for 15%, so it", level)
    return sorted(set(map(float, levels)))


def make_fold(table: Table, protocol: Protocol, noise: float, fold: int) -> NoisyFold:
    _, known, held_out, _ = protocol.folds_of(table)[fold]
    rng = np.random.default_rng(seed_from(protocol.identity(table), fold, noise))
    seed = int(rng.integers(2**31))
    if table.is_numeric:
        y: Values = _swapped(known.y, noise, rng)
    else:
        y = flip_labels(known.y, noise, protocol.flips, rng)
    return NoisyFold(known.relabelled(y), y != known.y, held_out, seed)


def _swapped(y: Floats, noise: float, rng: np.random.Generator) -> Floats:
    """The numbers, with this share of them replaced by other rows'."""
    spoiled, rows = y.copy(), rng.choice(len(y), round(noise * len(y)), replace=False)
    spoiled[rows] = rng.choice(y, len(rows))
    return spoiled


def run_cell(shared: tuple[Table, Protocol], cell: Cell) -> dict[str, Any]:
    """The cell's measurements and the method's ``notes``, or the reason for its ``failure``."""
    table, protocol = shared
    try:
        fold = make_fold(table, protocol, cell.noise, cell.fold)
        estimator, classifier = (_seeded(given, fold.seed) for given in (cell.estimator, protocol.classifier))
        context = Context()
        with single_native_thread():
            if is_reduction(estimator):
                predicted, measures = _reduce(estimator, classifier, fold, context)
            else:
                predicted, measures = _classify(estimator, fold, context)
        scores = _scores(protocol.metric(table), Truth.of(fold.held_out), predicted)
    except Exception as failure:  # Users' estimators can raise anything, and the other cells must go on.
        kind = "" if isinstance(failure, InputError) else f"{type(failure).__name__}: "
        return {"failure": kind + " ".join(str(failure).split())}
    return {**scores, **measures, "notes": " ".join(context.notes)}


def _scores(metric: Metric, truth: Truth, predicted: Predictions) -> dict[str, float]:
    score = metric.measure(truth, predicted).value
    scores = {"score": score, "error": metric.loss(score)}
    if predicted.probabilities is not None:
        scores["balanced_error"] = 1 - METRICS["balanced_accuracy"].measure(truth, predicted).value
    return scores


def _seeded(estimator: Any, seed: int) -> Any:
    """A copy in which every open ``random_state`` is the seed."""
    copy = clone(estimator)
    unset = [
        key for key, value in copy.get_params().items() if key.endswith("random_state") and value is None
    ]
    return copy.set_params(**dict.fromkeys(unset, seed))


def _reduce(
    estimator: Any, classifier: Any, fold: NoisyFold, context: Context
) -> tuple[Predictions, dict[str, float]]:
    known, held_out, began = fold.known, fold.held_out, time.thread_time()
    if isinstance(estimator, Selector):
        result: Selection | tuple[Table, Table] = estimator.select(known, context)
    else:
        result = reduce_encoded(estimator, known, held_out)
    measures = {"seconds": time.thread_time() - began}

    if isinstance(result, Selection):
        kept = result
        if fold.flipped.any():
            stayed = np.isin(np.arange(known.n_rows), kept.rows)
            measures |= {"flips_kept": stayed[fold.flipped].mean(), "flips_chance": stayed.mean()}
    else:
        known, held_out = result
        kept = known.everything
    if not len(kept.rows) or not len(kept.columns):
        raise InputError(f"It kept no {'column' if len(kept.rows) else 'row'}.")
    measures["rows_kept"] = len(kept.rows) / fold.known.n_rows
    measures["columns_kept"] = len(kept.columns) / known.n_columns
    return train(classifier, known, kept, context).predict(held_out, context), measures


def _classify(estimator: Any, fold: NoisyFold, context: Context) -> tuple[Predictions, dict[str, float]]:
    began = time.thread_time()
    trained = train(estimator, fold.known, fold.known.everything, context)
    measures = {"seconds": time.thread_time() - began, "rows_kept": 1.0, "columns_kept": 1.0}
    if isinstance(estimator, TableLearner) and hasattr(trained.estimator, "rules_"):
        rules = trained.estimator.rules_
        measures["columns_kept"] = len(rules.columns) / fold.known.n_columns
        measures |= {"rules": len(rules), "conditions": rules.n_conditions}
    return trained.predict(fold.held_out, context), measures
