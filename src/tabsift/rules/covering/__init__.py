"""The rough-set rule learners, whose rules vote."""

from tabsift.rules.covering.explore import EXPLORE
from tabsift.rules.covering.lem2 import LEM2
from tabsift.rules.covering.modlem import MODLEM

__all__ = ["EXPLORE", "LEM2", "MODLEM"]
