"""Short ordered lists, fitted for probabilities or for a number."""

from tabsift.rules.lists.learner import RuleList, RuleListRegressor

__all__ = ["RuleList", "RuleListRegressor"]
