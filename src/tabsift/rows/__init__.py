"""Row selectors: editing drops the rows that look wrong, condensing those that are not needed."""

from tabsift.rows.cnn import CNN
from tabsift.rows.cse import CSE
from tabsift.rows.editing import ENN, AdaptiveAllKNN, AllKNN

__all__ = ["CNN", "CSE", "ENN", "AdaptiveAllKNN", "AllKNN"]
