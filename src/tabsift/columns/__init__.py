"""Column selectors: typical testors and rough-set reducts."""

from tabsift.columns.testors import TypicalTestors, typical_testors

__all__ = ["TypicalTestors", "typical_testors"]
