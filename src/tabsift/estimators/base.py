"""What all of tabsift's estimators share."""

import warnings
from typing import Any, ClassVar, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from tabsift.estimators.constraints import N_JOBS, RANDOM_STATE, Constraint
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.runtime.findings import Finding
from tabsift.table import Roles, Schema, Table, Task, encode_table, learn_table
from tabsift.table.findings import table_findings
from tabsift.table.frames import as_pandas, is_frame
from tabsift.table.roles import NO_ROLES


class Reads(NamedTuple):
    """A kind of target, or ``None`` for either, and whether text columns are features."""

    task: Task | None
    text: bool = False


class TableEstimator(BaseEstimator):
    """An estimator that takes raw tables: text, categories, dates and missing cells as they are.

    Attributes
    ----------
    schema_
        The features, the columns set aside and the classes.
    findings_
        What to know about the result, such as a likely leak, conflicting rows or a sample taken.
    """

    #: Allowed values by parameter name, on top of those of the base classes.
    constraints: ClassVar[dict[str, Constraint]] = {"n_jobs": N_JOBS, "random_state": RANDOM_STATE}

    schema_: Schema
    findings_: list[Finding]

    @property
    def notes_(self) -> list[str]:
        """The findings, in words."""
        return [str(finding) for finding in self.findings_]

    def check_parameters(self) -> None:
        """Raise an `InputError` for the first parameter that is out of bounds."""
        constraints: dict[str, Constraint] = {}
        for owner in reversed(type(self).__mro__):
            constraints |= vars(owner).get("constraints", {})
        for name, value in self.get_params(deep=False).items():
            if name in constraints:
                constraints[name].check(f"{type(self).__name__}'s {name}", value)

    def reads(self) -> Reads:
        """The tables that the estimator is for."""
        return Reads(Task.CLASSES)

    def read(self, X: Any, y: Any, roles: Roles = NO_ROLES) -> Table:
        """Encode a raw table as ``fit`` does, and store nothing."""
        task, text = self.reads()
        return learn_table(X, y, task=task, roles=roles, reads_text=text)

    def _begin_fit(
        self, X: Any, y: Any, client: Any = None, roles: Roles = NO_ROLES
    ) -> tuple[Table, Context]:
        table, context = self._read_training(X, y, roles), self._context(client)
        context.report(*table_findings(table))
        self.schema_, self.findings_ = table.schema, context.findings
        return table, context

    def _read_training(self, X: Any, y: Any, roles: Roles = NO_ROLES) -> Table:
        """`read`, with scikit-learn's checks and its record of the columns."""
        self.check_parameters()
        table = self.read(X, y, roles)
        if not is_frame(y) and np.ndim(np.asarray(y) if not hasattr(y, "ndim") else y) == 2:
            message = "A column-vector y was passed when a 1d array was expected."
            warnings.warn(message, DataConversionWarning, stacklevel=4)
        self._match_columns(X, reset=True)
        return table

    def _encode(self, X: Any, columns: Ints | None = None) -> Table:
        """New rows under the fitted schema, or only these of its features.

        An estimator loaded from a file finds its columns by name.
        """
        check_is_fitted(self, "schema_")
        schema = self.schema_ if columns is None else self.schema_.take(columns)
        if not hasattr(self, "n_features_in_"):
            return encode_table(schema, X, by_name=is_frame(X))
        self._match_columns(X, reset=False)
        return encode_table(schema, X)

    def _match_columns(self, X: Any, reset: bool) -> None:
        shaped = X if is_frame(X) else np.empty((0, as_pandas(X).shape[1]))
        validate_data(self, shaped, reset=reset, skip_check_array=True)

    def _context(self, client: Any = None) -> Context:
        return Context(getattr(self, "n_jobs", None), client)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.target_tags.required = True
        return tags
