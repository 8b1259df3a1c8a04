"""Column selectors: typical testors and rough-set reducts."""

from tabsift.columns.ants import AntReduct
from tabsift.columns.quickreduct import QuickReduct
from tabsift.columns.reductsim import ReductSim
from tabsift.columns.testors import TypicalTestors, typical_testors

__all__ = ["AntReduct", "QuickReduct", "ReductSim", "TypicalTestors", "typical_testors"]
