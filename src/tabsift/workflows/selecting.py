"""Keep the rows and columns that matter, and say whether the result holds on other rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from tabsift.estimators import Selector
from tabsift.estimators.constraints import N_JOBS, RANDOM_STATE
from tabsift.estimators.display import Displayed
from tabsift.evaluation import Verdict, Yardstick, judge
from tabsift.learners import check_suits, describe_learner, is_one_nn, is_regressor
from tabsift.registry import Family, find_method, spelling
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError, counted
from tabsift.runtime.findings import Finding
from tabsift.runtime.seeds import as_seed
from tabsift.sift import Sifter, Sifting
from tabsift.sift.judging import sift_and_judge
from tabsift.table import Roles, Selection, Table, Task, learn_table
from tabsift.table.findings import label_findings, reading_findings
from tabsift.table.held_out import encode_test


@dataclass(frozen=True, eq=False, repr=False)
class SelectResult(Displayed):
    """What `select` found.

    Attributes
    ----------
    verdict
        Whether the result helps, ties or hurts on held-out rows; ``None`` if that was not checked.
    sifting
        Sift's path, its metric, the worth of the kept columns and the training times.
    findings
        What to know about the table and the result.
    method, learner, seed
        How it was made.
    """

    table: Table
    selection: Selection
    sifting: Sifting | None
    verdict: Verdict | None
    findings: list[Finding]
    method: str = ""
    learner: str = ""
    seed: int = 0

    @property
    def rows(self) -> Ints:
        """The positions of the kept rows."""
        return self.table.rows.positions[self.selection.rows]

    @property
    def row_counts(self) -> tuple[int, int]:
        """How many rows there were, and how many are kept."""
        return self.table.n_rows, len(self.selection.rows)

    @property
    def class_counts(self) -> Ints:
        """The same for each class, as two rows."""
        return np.array([self.table.class_counts, self.table.take(self.selection.rows).class_counts])

    @property
    def columns(self) -> list[str]:
        """The names of the kept features."""
        return self.table.schema.take(self.selection.columns).names

    @property
    def path(self) -> pd.DataFrame | None:
        """Sift's size-against-quality path, as in ``Sift.path_``."""
        return self.sifting.to_frame() if self.sifting else None

    @property
    def notes(self) -> list[str]:
        """The findings, in words."""
        return [str(finding) for finding in self.findings]

    def __repr__(self) -> str:
        kept = (
            f"Kept {len(self.rows):,} of {counted(self.table.n_rows, 'row')} "
            f"and {len(self.columns):,} of {counted(self.table.n_columns, 'column')}."
        )
        return "\n".join([kept, *([self.verdict.sentence] if self.verdict else []), *self.notes])


def select(
    X: Any,
    y: Any,
    classifier: Any = None,
    *,
    scoring: Any = None,
    cv: Any = None,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    test: Any = None,
    method: Any = "sift",
    task: str | None = None,
    copies: bool = True,
    check: bool = True,
    random_state: Any = 0,
    n_jobs: int | None = None,
    client: Any = None,
    **parameters: Any,
) -> SelectResult:
    """Keep the few rows and columns that a learner needs, and check the result on held-out rows.

    Parameters
    ----------
    X, y
        The table, and its classes or numbers.
    classifier
        What will learn from the result: a name such as ``"lightgbm"``, or a classifier or regressor.
        The default is ``"boosting"`` for Sift, and ``"1nn"`` for the papers' methods.
    scoring
        A metric's name, ours or scikit-learn's, or a scorer. The default is log loss for a classifier with
        probabilities, accuracy for other classifiers, and RMSE for numbers.
    cv
        A scikit-learn splitter, or a number of folds.
    groups, time, sample_weight
        A column's name, or a value for each row: which rows belong together, their order, and their weight.
        By default an identifier that repeats is the group; ``groups=False`` says that there is none.
    test
        Your own held-out table for the verdict, as a pair ``(X, y)``.
    method
        A name from ``tabsift methods``, or a selector.
    task
        ``"classes"`` or ``"numbers"``. The default follows the estimator, or else `y`.
    copies
        Whether to keep copies of a row on one side of every split.
    check
        Whether to reach a verdict.
    **parameters
        Those of the method, such as ``only`` and ``max_rows``.

    Returns
    -------
    SelectResult
        With ``rows``, ``columns``, ``verdict`` and ``findings``.

    Examples
    --------
    >>> from tabsift import make_loans
    >>> loans = make_loans(400)
    >>> result = select(loans.X, loans.y, "logistic", max_rows=200)
    >>> len(result.rows) <= 200, result.verdict.beats_guess
    (True, True)
    """
    N_JOBS.check("n_jobs", n_jobs)
    RANDOM_STATE.check("random_state", random_state)
    seed, classifier = as_seed(random_state), default_learner(method) if classifier is None else classifier
    if isinstance(method, Sifter):
        scoring, cv = method.scoring if scoring is None else scoring, method.cv if cv is None else cv
    cv = list(cv) if isinstance(cv, Iterator) else cv
    selector = build_selector(method, parameters, Yardstick(classifier, scoring, cv), seed)
    if task is None and (numeric := is_regressor(classifier)) is not None:
        task = Task.NUMBERS if numeric else Task.CLASSES
    roles = Roles(groups, time, sample_weight, copies)
    table = learn_table(X, y, task=task, roles=roles, reads_text=reads_text(selector, classifier))
    context = Context(n_jobs, client, findings=reading_findings(table))
    held_out, left_out = (None, []) if test is None else encode_test(table, test, copies)
    context.report(*left_out)
    return select_table(table, selector, Yardstick(classifier, scoring, cv, held_out), context, seed, check)


def default_learner(method: Any) -> Any:
    """The learner that a method chooses for unless it is told otherwise."""
    if isinstance(method, Sifter):
        return "boosting" if method.classifier is None else method.classifier
    return "boosting" if isinstance(method, str) and spelling(method) == "sift" else "1nn"


def build_selector(method: Any, parameters: dict[str, Any], yardstick: Yardstick, seed: int) -> Selector:
    """The method, set to choose by the same learner, metric and split as the verdict."""
    if "classifier" in parameters:
        raise InputError("Name the classifier with --for, so that the verdict judges the same one.")
    if isinstance(method, Selector):
        selector = clone(method).set_params(**parameters)
    else:
        selector = find_method(method, Family.JOINT, Family.ROWS, Family.COLUMNS).build(parameters, seed)
    wanted = {"classifier": yardstick.learner, "scoring": yardstick.scoring, "cv": yardstick.cv}
    known = selector.get_params(deep=False)
    selector.set_params(
        **{name: value for name, value in wanted.items() if name in known and value is not None}
    )
    selector.check_parameters()
    return selector


def reads_text(selector: Selector, learner: Any) -> bool:
    return selector.reads().text and not is_one_nn(learner)


def select_table(
    table: Table,
    selector: Selector,
    yardstick: Yardstick,
    context: Context,
    seed: int = 0,
    check: bool = True,
) -> SelectResult:
    """`select` for an encoded table."""
    if selector.reads().task is Task.CLASSES:
        table.require_classes("Sift for 1-NN" if isinstance(selector, Sifter) else type(selector).__name__)
    check_suits(yardstick.learner, table)
    yardstick.metric(table)
    context.report(*label_findings(table))
    result = _select(table, selector, yardstick, context, seed, check)
    learner = describe_learner(yardstick.learner, table.is_numeric)
    return replace(result, method=type(selector).__name__, learner=learner, seed=seed)


def _select(
    table: Table, selector: Selector, yardstick: Yardstick, context: Context, seed: int, check: bool
) -> SelectResult:
    if check and isinstance(selector, Sifter):
        judged, found = sift_and_judge(table, selector, yardstick, context, seed)
        return SelectResult(table, judged.selection, judged, found, context.findings)
    sifting = selector.sift(table, context) if isinstance(selector, Sifter) else None
    selection = sifting.selection if sifting else selector.select(table, context)
    verdict = judge(table, selection, selector.repeat, yardstick, context, seed) if check else None
    return SelectResult(table, selection, sifting, verdict, context.findings)
