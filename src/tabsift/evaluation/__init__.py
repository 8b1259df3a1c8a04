"""Holding rows out: the splitter, the out-of-fold loop, metrics with margins, and the verdict."""

from tabsift.evaluation.baselines import guess, random_like, random_rows, random_selection
from tabsift.evaluation.folds import Fold, Folds, make_folds
from tabsift.evaluation.judging import Judge, Yardstick, judge
from tabsift.evaluation.measurement import Estimate, Measurement, Truth
from tabsift.evaluation.metrics import METRICS, SCORING, Metric, find_metric
from tabsift.evaluation.splits import CV, Split, fold_numbers, holdout, partition
from tabsift.evaluation.verdict import Scores, Verdict

__all__ = [
    "CV",
    "METRICS",
    "SCORING",
    "Estimate",
    "Fold",
    "Folds",
    "Judge",
    "Measurement",
    "Metric",
    "Scores",
    "Split",
    "Truth",
    "Verdict",
    "Yardstick",
    "find_metric",
    "fold_numbers",
    "guess",
    "holdout",
    "judge",
    "make_folds",
    "partition",
    "random_like",
    "random_rows",
    "random_selection",
]
