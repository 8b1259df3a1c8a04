"""Typical testors: the minimal sets of columns that tell apart all rows of different classes."""

from tabsift.columns.testors.selector import TypicalTestors, typical_testors

__all__ = ["TypicalTestors", "typical_testors"]
