"""scikit-learn's conventions, written once. A method adds its parameters and one algorithm."""

from tabsift.estimators.base import Reads, TableEstimator
from tabsift.estimators.classifier import TableClassifier
from tabsift.estimators.learner import TableLearner, TableRegressor
from tabsift.estimators.selectors import ColumnSelector, JointSelector, RowSelector, Selector

__all__ = [
    "ColumnSelector",
    "JointSelector",
    "Reads",
    "RowSelector",
    "Selector",
    "TableClassifier",
    "TableEstimator",
    "TableLearner",
    "TableRegressor",
]
