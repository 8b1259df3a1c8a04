"""Nearest-neighbour classification of raw tables."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from tabsift.estimators import TableClassifier
from tabsift.estimators.constraints import Constraint, whole
from tabsift.neighbors.search import Nearest, Neighbors, vote
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError, counted, suggestion
from tabsift.runtime.findings import Finding
from tabsift.table import Schema, Table
from tabsift.table.findings import table_findings

_TIE_MARGIN = 1e-9


class KNNClassifier(TableClassifier):
    """Vote among the nearest rows under the HEOM distance (Wilson and Martinez, 1997).

    A number's gap is divided by its training range, unlike categories differ by 1, and so does a
    missing cell from anything. A column that a few far cells have crowded together is spread out first.
    Equal distances go to the earlier row, and a tied vote to the class
    with the nearest member. With fewer rows than `n_neighbors`, all of them vote.

    Parameters
    ----------
    n_neighbors
        How many rows vote.
    column_weights
        Multiplies each column's squared term: one weight for each column of X, or a mapping
        from column names in which an absent column weighs nothing.
    n_jobs
        Threads; ``None`` is one and ``-1`` is every core.

    Examples
    --------
    >>> X = [[1.0, "red"], [2.0, "red"], [9.0, "blue"], [None, "blue"]]
    >>> KNNClassifier().fit(X, ["low", "low", "high", "high"]).predict([[8.0, "green"]]).tolist()
    ['high']
    """

    constraints: ClassVar[dict[str, Constraint]] = {"n_neighbors": whole(1)}

    def __init__(
        self, n_neighbors: int = 1, *, column_weights: Any = None, n_jobs: int | None = None
    ) -> None:
        self.n_neighbors = n_neighbors
        self.column_weights = column_weights
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Store the rows of a raw table, and their labels."""
        self.learn(self._read_training(X, y), self._context())
        del self.findings_
        return self

    @cached_property
    def findings_(self) -> list[Finding]:  # type: ignore[override]
        """Sought when first read, since the table is kept and looking for leaks can outlast a search."""
        return table_findings(self.table_)

    def _learn(self, table: Table, context: Context) -> None:
        self.table_ = table
        self.neighbors_ = Neighbors(table, _feature_weights(self.column_weights, table.schema))

    def voters(self, table: Table, context: Context) -> Nearest:
        """The training rows that vote on each row."""
        return self.neighbors_.nearest(table, min(self.n_neighbors, self.table_.n_rows), context)

    def classify(self, table: Table, context: Context) -> Ints:
        return vote(self.table_.labels[self.voters(table, context).rows])

    def probabilities(self, table: Table, context: Context) -> Floats:
        votes = self.table_.labels[self.voters(table, context).rows]
        shares = np.zeros((table.n_rows, self.table_.n_classes))
        np.add.at(shares, (np.arange(table.n_rows)[:, None], votes), 1.0)
        shares /= votes.shape[1]
        # A tie goes to the nearest member here too, by a margin that only the argmax can see.
        winners = np.arange(table.n_rows), vote(votes)
        tied = (shares == shares[winners][:, None]).sum(axis=1) > 1
        shares[winners] += _TIE_MARGIN * tied
        return shares / (1 + _TIE_MARGIN * tied[:, None])

    def kneighbors(self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """Distances to, and positions of, the training rows nearest to each row of X.

        Without X, each training row gets its neighbours among the others.
        """
        check_is_fitted(self, "neighbors_")
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        whole(1).check("n_neighbors", k)
        if k > (available := self.table_.n_rows - (X is None)):
            raise InputError(f"n_neighbors is {k}, but only {counted(available, 'row')} can be neighbours.")
        if X is None:
            found = self.neighbors_.among_themselves(k, self._context())
        else:
            found = self.neighbors_.nearest(self._encode(X), k, self._context())
        return (np.sqrt(found.squared), found.rows) if return_distance else found.rows


def _feature_weights(given: Any, schema: Schema) -> Floats | None:
    if given is None:
        return None
    if isinstance(given, Mapping):
        named = {str(name): weight for name, weight in given.items()}
        if not named.keys() & set(schema.names):
            raise InputError(
                f"column_weights names no feature. {suggestion(next(iter(named), ''), schema.names)}"
            )
        weights = np.array([named.get(name, 0.0) for name in schema.names], dtype=float)
    else:
        weights = np.asarray(given, dtype=float)
        if weights.shape != (schema.n_given,):
            raise InputError(
                f"column_weights needs one weight for each of {counted(schema.n_given, 'column')}."
            )
        weights = weights[schema.positions]
    if not ((weights >= 0) & (weights <= 1e12)).all():
        raise InputError("column_weights must be numbers from 0 to 1e12.")
    return weights
