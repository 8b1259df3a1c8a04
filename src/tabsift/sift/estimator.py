"""Sift: few rows and columns, guided by the label audit and sized by validation."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from tabsift.estimators import JointSelector
from tabsift.estimators.constraints import NONE, Constraint, number, whole
from tabsift.learners import LEARNER, is_one_nn
from tabsift.learners.trial_fits import no_warnings
from tabsift.runtime.context import Context
from tabsift.sift.budget import Budget
from tabsift.sift.prototypes import repeat_prototypes, sift_prototypes
from tabsift.sift.thinning import thinning_path
from tabsift.sift.thinning_choice import choose
from tabsift.sift.thinning_validation import Step
from tabsift.table import Selection, Size, Table

_FEWEST_ROWS = 3


@dataclass(frozen=True)
class Sifting:
    """The chosen step, and the size-against-error path that it lies on, ending with the untouched table."""

    chosen: Step
    path: list[Step]

    def to_frame(self) -> pd.DataFrame:
        """A row for each step."""
        steps = [(*step.selection.size, step.error, step is self.chosen) for step in self.path]
        return pd.DataFrame(steps, columns=["n_rows", "n_columns", "error", "chosen"])


class Sift(JointSelector):
    """Keep the fewest rows and columns that validation allows, guided by the label audit.

    The audit turns labels into soft labels. For 1-NN, a local search then picks real rows as prototypes,
    together with columns, at falling prices per prototype. For another classifier, columns and then rows
    are thinned by that classifier's own lights. All of it is redone in inner folds, and the smallest
    selection within `tolerance` of the best is kept, unless it loses to the untouched table in accuracy or
    balanced accuracy: then a larger one is, up to everything. Every class survives.

    Parameters
    ----------
    classifier
        What the selection is for: ``"1nn"`` (the default), ``"logistic"``, ``"forest"``, ``"boosting"``,
        ``"svm"`` or any scikit-learn classifier.
    tolerance
        How much validation error a smaller selection may cost. By default it is 0.01 for 1-NN, where a
        little error buys a far smaller table, and 0.005 for other classifiers.
    max_rows, max_columns
        Hard limits on the size.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.
    random_state
        Seeds the audit, the folds and the search.

    Attributes
    ----------
    path_
        A data frame with a row for each selection weighed: ``n_rows``, ``n_columns``, validation
        ``error`` against the given labels, and whether it was ``chosen``.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> loans = make_loans(600)
    >>> X, y = Sift(max_rows=30, max_columns=5).fit_select(loans.X, loans.y)
    >>> len(X) <= 30, "credit_score" in X, y.nunique()
    (True, True, 3)
    """

    constraints: ClassVar[dict[str, Constraint]] = {
        "classifier": LEARNER,
        "tolerance": number(0, 1) | NONE,
        "max_rows": whole(1) | NONE,
        "max_columns": whole(1) | NONE,
    }

    def __init__(
        self,
        classifier: Any = None,
        *,
        tolerance: float | None = None,
        max_rows: int | None = None,
        max_columns: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.classifier = classifier
        self.tolerance = tolerance
        self.max_rows = max_rows
        self.max_columns = max_columns
        self.n_jobs = n_jobs
        self.random_state = random_state

    def sift(self, table: Table, context: Context) -> Sifting:
        """Choose from an encoded table, and keep the path."""
        budget = Budget.of(table, self.max_rows, self.max_columns)
        seed = int(np.random.default_rng(self.random_state).integers(2**32))
        if table.n_rows < _FEWEST_ROWS:
            context.note("The table is too small to validate, so every row stays.")
            kept = Selection(table.everything.rows, table.everything.columns[: budget.columns])
            return Sifting(step := Step(kept, np.zeros(0, dtype=bool)), [step])
        if is_one_nn(self.classifier):
            return Sifting(*sift_prototypes(table, budget, self.tolerance, seed, context))  # type: ignore[arg-type]
        tolerance = self.tolerance if self.tolerance is not None else 0.005
        with no_warnings:
            path = thinning_path(table, self.classifier, tolerance, budget, seed, context)
        return Sifting(*choose(path, tolerance, budget, context))

    def select(self, table: Table, context: Context) -> Selection:
        return self.sift(table, context).chosen.selection

    def repeat(self, table: Table, context: Context, size: Size) -> Selection:
        if not is_one_nn(self.classifier):
            return self.select(table, context)
        budget = Budget.of(table, self.max_rows, self.max_columns)
        seed = int(np.random.default_rng(self.random_state).integers(2**32))
        return repeat_prototypes(table, budget, self.tolerance, seed, context, size)

    def _fit_table(self, table: Table, context: Context) -> Selection:
        sifting = self.sift(table, context)
        self.path_ = sifting.to_frame()
        return sifting.chosen.selection
