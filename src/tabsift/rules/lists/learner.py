"""The estimators of a short rule list."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from tabsift.estimators import TableRegressor
from tabsift.estimators.constraints import Constraint, whole
from tabsift.rules.learner import RuleLearner, RuleModel
from tabsift.rules.lists.extremes import far_rows, far_rows_note
from tabsift.rules.lists.search import MOST_COLUMNS, ListSearch
from tabsift.rules.rated import RatedRules
from tabsift.rules.rates import independent_weights
from tabsift.runtime.arrays import Floats
from tabsift.runtime.context import Context
from tabsift.runtime.errors import counted
from tabsift.runtime.seeds import as_seed
from tabsift.table import Roles, Table

#: The rules are chosen on at most so many rows, and then measured on all.
MOST_SEARCHED = 20_000


class _ListModel(RuleModel):
    """What the lists for classes and for numbers share, which is all but their answers."""

    constraints: ClassVar[dict[str, Constraint]] = {"max_rules": whole(1)}

    rules_: RatedRules

    def __init__(self, max_rules: int = 12, *, random_state: Any = 0) -> None:
        self.max_rules = max_rules
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn the list.

        Parameters
        ----------
        X, y
            A raw table and its target.
        sample_weight, groups
            Each row's weight, and which rows belong together: a column's name, or a value for each row.
            Rows of one group, and copies, are less evidence than as many separate rows.

        Returns
        -------
        self
        """
        return self.learn(*self._begin_fit(X, y, roles=Roles(groups, None, sample_weight)))

    def _induce(self, table: Table, context: Context) -> RatedRules:
        weighed = table
        if (far := far_rows(table)).any():
            context.note(far_rows_note(table.y[far]))
            weighed = table.take(~far)
        if weighed.rows.weights is not None and weighed.rows.weights.any():
            weighed = weighed.take(weighed.rows.weights > 0)
        sample = _sample(weighed, np.random.default_rng(as_seed(self.random_state)))
        premises = ListSearch(sample, independent_weights(sample), context).run(self.max_rules)
        rules = RatedRules.measured_on(table, premises, sample.n_rows / weighed.n_rows, far)
        if table.n_columns > MOST_COLUMNS:
            context.note(
                f"The rules were sought among the {MOST_COLUMNS} columns that say most by themselves."
            )
        n_unnamed = table.n_classes - len({*rules.labels, *rules.rates.subjects})
        if table.n_classes > 2 and n_unnamed and len(rules) == self.max_rules:
            context.note(
                f"No rule is about {n_unnamed:,} of the {counted(table.n_classes, 'class')}. "
                "A longer list (--max-rules) has room for more."
            )
        return rules


class RuleList(_ListModel, RuleLearner):
    """A short ordered list of rules, each with the probabilities of the classes.

    The list is fitted for likelihood, so a rare class gets its risk segments even where it is never the
    majority. A rule has up to three conditions: a round threshold, a set of categories, or a missing cell.

    Parameters
    ----------
    max_rules
        The most rules, counting the last, "otherwise". The list has at most 2.5 conditions for each.
    random_state
        Seeds the sample that the rules are chosen on, if the table has over 20,000 rows.

    Attributes
    ----------
    rules_
        The rules. Each has its ``share`` of rows, and the ``rate``, ``interval`` and ``lift`` to expect
        on new rows.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"age": range(20, 80)})
    >>> model = RuleList().fit(X, pd.Series(X["age"] > 64, name="retired"))
    >>> model.rules_.premise(model.rules_[0]), model.predict(pd.DataFrame({"age": [30, 70]})).tolist()
    ('age <= 64', [False, True])
    """


class RuleListRegressor(_ListModel, TableRegressor):
    """A short ordered list of rules, each with the mean of a numeric target.

    Parameters
    ----------
    max_rules, random_state
        As in `RuleList`.

    Attributes
    ----------
    rules_
        The rules. The ``rate`` of each is its mean, and its ``interval`` is for that mean.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"rooms": [1, 2, 3, 4] * 10, "floor": range(40, 0, -1)})
    >>> model = RuleListRegressor().fit(X, pd.Series([500, 500, 900, 900] * 10, name="rent"))
    >>> model.explain(X.head(1))["reason"].tolist()
    ['if rooms <= 2 then rent is about 500']
    """

    def estimate(self, table: Table, context: Context) -> Floats:
        return self.rules_.decide(table, context).estimates[:, 0]


def _sample(table: Table, rng: np.random.Generator) -> Table:
    """At most `MOST_SEARCHED` rows. Rare classes stay whole, and weights make up for the rows left out."""
    if table.n_rows <= MOST_SEARCHED:
        return table
    strata = table.strata
    sizes = np.bincount(strata)
    rising = np.sort(sizes)
    most = np.max((MOST_SEARCHED - np.cumsum(rising) + rising) // np.arange(len(sizes), 0, -1))
    kept = np.minimum(sizes, most)
    drawn = [rng.choice(np.flatnonzero(strata == at), size, replace=False) for at, size in enumerate(kept)]
    rows = np.sort(np.concatenate(drawn))
    sample, weights = table.take(rows), sizes[strata[rows]] / kept[strata[rows]]
    if sample.rows.weights is not None:
        weights *= sample.rows.weights
    return replace(sample, rows=replace(sample.rows, weights=weights))
