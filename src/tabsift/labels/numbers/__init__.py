"""Find wrong numbers: what each should be, how far off it is, and which slip explains it."""

from tabsift.labels.numbers.assessing import NumberAssessment, NumberModel, assess_numbers, fit_numbers
from tabsift.labels.numbers.reasons import NumberExplainer, NumberReason

__all__ = [
    "NumberAssessment",
    "NumberExplainer",
    "NumberModel",
    "NumberReason",
    "assess_numbers",
    "fit_numbers",
]
