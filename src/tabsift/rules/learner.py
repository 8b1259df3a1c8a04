"""The base of every rule learner."""

from abc import abstractmethod

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from tabsift.rules.explaining import Explaining, ExplainingClassifier
from tabsift.rules.ruleset import NO_RULE, RuleSet
from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.context import Context
from tabsift.table import Table

_FALLBACK = "no rule applies, so class frequencies in training decide"


class RuleModel(Explaining):
    """A learner whose whole model is a `RuleSet`. Every rule learner is one.

    Attributes
    ----------
    rules_
        The rules: sized, iterable and printable.
    """

    rules_: RuleSet

    @abstractmethod
    def _induce(self, table: Table, context: Context) -> RuleSet: ...

    def _learn(self, table: Table, context: Context) -> None:
        self.rules_ = self._induce(table, context)
        self.schema_ = self.rules_.schema

    def columns_read(self) -> Ints:
        return self.rules_.columns

    def reasons(self, table: Table, context: Context) -> pd.DataFrame:
        labels, estimates, rules, exact = self.rules_.decide(table, context)
        named, which = np.unique(rules, return_inverse=True)
        texts = [_FALLBACK if rule == NO_RULE else self.rules_.describe(self.rules_[rule]) for rule in named]
        own = estimates[np.arange(len(labels)), labels]
        answers = {"prediction": own}
        if not self.rules_.is_numeric:
            answers = {"prediction": self.schema_.classes[labels], "probability": own}
        return pd.DataFrame(
            {
                **answers,
                "rule": pd.arrays.IntegerArray((rules + 1).astype(np.int64), rules == NO_RULE),
                "match": np.select([rules == NO_RULE, exact], ["none", "full"], "partial"),
                "reason": np.array(texts, dtype=object)[which],
            }
        )

    def to_sql(self, dialect: str = "sqlite", output: str = "prediction") -> str:
        """One SQL ``CASE`` expression that answers as this model does.

        Parameters
        ----------
        dialect
            ``"sqlite"``, ``"duckdb"`` or ``"postgres"``.
        output
            ``"prediction"`` or, for an ordered list, the number of the ``"rule"`` that decides. A `RuleList`
            of two classes also gives the ``"rate"`` of the positive one.

        Returns
        -------
        str
            To use as ``SELECT *, <expression> AS prediction FROM my_table``.
        """
        from tabsift.rules.sql import case_expression

        check_is_fitted(self, "rules_")
        return case_expression(self.rules_, dialect, output)


class RuleLearner(RuleModel, ExplainingClassifier):
    """A classifier whose whole model is a `RuleSet`."""

    def classify(self, table: Table, context: Context) -> Ints:
        return self.rules_.decide(table, context).labels

    def probabilities(self, table: Table, context: Context) -> Floats:
        return self.rules_.decide(table, context).estimates
