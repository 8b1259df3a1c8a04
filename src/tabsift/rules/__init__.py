"""Readable rules: one model, the learners that produce it, and its export to SQL."""

from tabsift.rules.c45 import C45
from tabsift.rules.covering import EXPLORE, LEM2, MODLEM
from tabsift.rules.irbasir import IRBASIR, IRBASIRRED
from tabsift.rules.learner import RuleLearner, RuleModel
from tabsift.rules.lists import RuleList, RuleListRegressor
from tabsift.rules.ruleset import Rule, RuleSet

__all__ = [
    "C45",
    "EXPLORE",
    "IRBASIR",
    "IRBASIRRED",
    "LEM2",
    "MODLEM",
    "Rule",
    "RuleLearner",
    "RuleList",
    "RuleListRegressor",
    "RuleModel",
    "RuleSet",
]
