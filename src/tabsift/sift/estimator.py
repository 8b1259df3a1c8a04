"""Sift and ColumnSift: as little of a table as the user's learner needs."""

from typing import Any, ClassVar, Self

import pandas as pd

from tabsift.estimators import ColumnSelector, JointSelector, Reads, Selector
from tabsift.estimators.constraints import NONE, Constraint, number, one_of, whole
from tabsift.evaluation import CV, SCORING, Yardstick
from tabsift.learners import LEARNER, check_suits, is_one_nn, is_regressor
from tabsift.learners.trial_fits import no_warnings
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError
from tabsift.runtime.seeds import as_seed
from tabsift.sift.budget import Budget
from tabsift.sift.path import Sifting, Step
from tabsift.sift.search import Only, search, search_at_size
from tabsift.table import Roles, Selection, Size, Table, Task

_FEWEST_ROWS = 3


class Sifter(Selector):
    """What `Sift` and `ColumnSift` share."""

    constraints: ClassVar[dict[str, Constraint]] = {
        "classifier": LEARNER,
        "only": one_of("rows", "columns") | NONE,
        "scoring": SCORING,
        "cv": CV,
        "tolerance": number(0, 1) | NONE,
        "max_rows": whole(1) | NONE,
        "max_columns": whole(1) | NONE,
    }

    adopts_learner = True

    classifier: Any
    only: Only
    scoring: Any
    cv: Any
    tolerance: float | None
    max_rows: int | None
    max_columns: int | None
    random_state: Any

    path_: pd.DataFrame
    columns_: pd.DataFrame | None
    metric_: str

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        time: Any = None,
        sample_weight: Any = None,
        *,
        client: Any = None,
    ) -> Self:
        """Choose from a raw table and its target.

        Parameters
        ----------
        X, y
            The table, and its classes or numbers.
        groups, time, sample_weight
            A column's name, or a value for each row: which belong together, their order and their weight.
        client
            A Dask client, for the work that can be spread.

        Returns
        -------
        The fitted selector.
        """
        return self.fit_with_roles(X, y, Roles(groups, time, sample_weight), client)

    def check_parameters(self) -> None:
        super().check_parameters()
        for only, other in (("rows", "columns"), ("columns", "rows")):
            if self.only == only and getattr(self, f"max_{other}"):
                raise InputError(f"A limit on the {other} does not apply when only {only} are chosen.")

    def sift(self, table: Table, context: Context) -> Sifting:
        """Choose from an encoded table, and keep the path."""
        yardstick, budget = self._yardstick(), Budget.of(table, self.max_rows, self.max_columns)
        check_suits(yardstick.learner, table)
        if table.n_rows < _FEWEST_ROWS:
            context.note("The table is too small to validate, so every row stays.")
            kept = Selection(table.everything.rows[: budget.rows], table.everything.columns[: budget.columns])
            return Sifting(kept, [Step(*kept.size, chosen=True)])
        tolerance, seed = self._tolerance(), as_seed(self.random_state)
        if is_one_nn(yardstick.learner):
            from tabsift.sift.prototypes import sift_prototypes

            chosen, path = sift_prototypes(table, budget, tolerance, seed, context, self.only, yardstick)
            steps = [
                Step(*step.selection.size, step.error, step is chosen, step.score, step.margin)
                for step in path
            ]
            return Sifting(chosen.selection, steps, yardstick.metric(table), repeat=chosen.repeat)
        with no_warnings:
            return search(table, yardstick, budget, tolerance, self.only, seed, context)

    def select(self, table: Table, context: Context) -> Selection:
        return self.sift(table, context).selection

    def repeat(self, table: Table, context: Context, size: Size) -> Selection:
        yardstick, seed = self._yardstick(), as_seed(self.random_state)
        if is_one_nn(yardstick.learner):
            return self.select(table, context)
        with no_warnings:
            return search_at_size(table, yardstick, size, self._tolerance(), seed, context)

    def _fit_table(self, table: Table, context: Context) -> Selection:
        sifting = self.sift(table, context)
        self.path_, self.columns_, self.metric_ = sifting.to_frame(), sifting.columns, sifting.metric.name
        return sifting.selection

    def fit_with_roles(self, X: Any, y: Any, roles: Roles, client: Any = None) -> Self:
        super().fit_with_roles(X, y, roles, client)
        if self.only == "rows":
            self.support_[:] = True
        return self

    @property
    def has_default_size(self) -> bool:
        """Whether the size was left to Sift, so that a result which hurts may give way to a larger one."""
        return self.max_rows is None and self.max_columns is None and self.tolerance is None

    def _tolerance(self) -> float | None:
        """Someone who asks only for so many rows wants the best ones."""
        return 0.0 if self.tolerance is None and self.only == "rows" and self.max_rows else self.tolerance

    def _yardstick(self) -> Yardstick:
        return Yardstick("boosting" if self.classifier is None else self.classifier, self.scoring, self.cv)

    def reads(self) -> Reads:
        learner = self._yardstick().learner
        if is_one_nn(learner):
            return Reads(Task.CLASSES)
        task = {None: None, True: Task.NUMBERS, False: Task.CLASSES}[is_regressor(learner)]
        return Reads(task, text=True)


class Sift(Sifter, JointSelector):
    """Keep the fewest rows and columns from which a learner does about as well as from all of them.

    The result is an ordinary table of real rows, with every class. If nothing smaller holds up on held-out
    rows, it is the untouched table.

    Parameters
    ----------
    classifier
        What will learn from the result: ``"boosting"`` (the default), ``"lightgbm"``, ``"xgboost"``,
        ``"catboost"``, ``"forest"``, ``"logistic"``, ``"svm"``, ``"1nn"``, or any classifier or regressor.
    only
        ``"rows"`` or ``"columns"``, to leave the other untouched.
    scoring
        A metric's name, ours or scikit-learn's, or a scorer. The default is log loss for a classifier with
        probabilities, accuracy for other classifiers, and RMSE for numbers.
    cv
        A scikit-learn splitter, or a number of folds.
    tolerance
        The share by which the learner's held-out loss may grow: by default 0.02, or 0.01 for columns alone
        and for plain or balanced accuracy. When both are chosen, the rows may cost this much, and the
        columns a quarter of it, or half if growth finds that every row is needed.
        With 0, Sift gives the best rows within the limits, as it does by default for ``only="rows"`` with
        `max_rows`, and the fewest columns that do no worse. With any value, it may keep under 400 rows.
        For 1-NN it is what each halving of the cells may cost.
    max_rows, max_columns
        Hard limits on the size.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core. They never change the result.
    random_state
        Seeds the folds and the search.

    Attributes
    ----------
    path_
        A data frame with a row for each size weighed: ``n_rows``, ``n_columns``, the held-out ``error``,
        whether it was ``chosen``, its ``score``, the ``margin`` of that score's difference from the untouched
        table's and, for a few sizes, the score of as many ``random`` rows.
    metric_
        The name of the metric behind ``score``.
    columns_
        A data frame with each kept ``column``, its ``worth`` as a share, and the dropped columns that it
        ``stands_in_for``. It is ``None`` for 1-NN, and if no columns were to be chosen.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> loans = make_loans(600)
    >>> X, y = Sift("logistic", max_rows=100, max_columns=5).fit_select(loans.X, loans.y)
    >>> len(X) <= 100, "credit_score" in X, y.nunique()
    (True, True, 3)
    """

    def __init__(
        self,
        classifier: Any = None,
        only: Only = None,
        scoring: Any = None,
        cv: Any = None,
        *,
        tolerance: float | None = None,
        max_rows: int | None = None,
        max_columns: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.classifier = classifier
        self.only = only
        self.scoring = scoring
        self.cv = cv
        self.tolerance = tolerance
        self.max_rows = max_rows
        self.max_columns = max_columns
        self.n_jobs = n_jobs
        self.random_state = random_state


class ColumnSift(Sifter, ColumnSelector):
    """Keep the fewest columns from which a learner does about as well as from all of them.

    This is ``Sift(only="columns")`` as a transformer, with the same parameters and attributes.

    Parameters
    ----------
    classifier, scoring, cv
        The learner, its metric and its split, as for `Sift`.
    tolerance
        The share by which the learner's held-out loss may grow; by default 0.01.
    max_columns
        A hard limit.
    n_jobs, random_state
        Threads, and the seed.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> loans = make_loans(600)
    >>> sift = ColumnSift("logistic", max_columns=4).fit(loans.X, loans.y)
    >>> "credit_score" in sift.transform(loans.X), list(sift.columns_)
    (True, ['column', 'worth', 'stands_in_for'])
    """

    only = "columns"
    max_rows = None

    def __init__(
        self,
        classifier: Any = None,
        scoring: Any = None,
        cv: Any = None,
        *,
        tolerance: float | None = None,
        max_columns: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.classifier = classifier
        self.scoring = scoring
        self.cv = cv
        self.tolerance = tolerance
        self.max_columns = max_columns
        self.n_jobs = n_jobs
        self.random_state = random_state
