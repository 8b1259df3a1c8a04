"""What every cell of a study has in common."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from tabsift.estimators.constraints import one_of, whole
from tabsift.evaluation import Folds, Metric, find_metric, make_folds
from tabsift.labels import FLIP_KINDS
from tabsift.study.identity import labels_digest, seed_from
from tabsift.table import Table


@dataclass(frozen=True)
class Protocol:
    """How labels are spoiled, rows held out and results scored."""

    flips: str
    folds: int
    seed: int
    classifier: Any
    scoring: Any = None

    def __post_init__(self) -> None:
        one_of(*FLIP_KINDS).check("flips", self.flips)
        whole(2).check("folds", self.folds)
        whole(0).check("seed", self.seed)

    def identity(self, table: Table) -> tuple[str, int, int]:
        """Folds and flips follow from this alone, so every method meets the same ones."""
        return labels_digest(table), self.folds, self.seed

    def folds_of(self, table: Table) -> Folds:
        rng = np.random.default_rng(seed_from(self.identity(table)))
        return make_folds(table, rng, self.folds, most_folded=sys.maxsize)

    def metric(self, table: Table) -> Metric:
        """Accuracy by default, as in the papers. Log loss is allowed, since the learners differ."""
        return find_metric(self.scoring or ("rmse" if table.is_numeric else "accuracy"), table, "logistic")
