"""Row selectors: editing drops the rows that look wrong, condensing those that are not needed."""

from tabsift.rows.cnn import CNN
from tabsift.rows.cse import CSE
from tabsift.rows.editing import ENN, AdaptiveAllKNN, AllKNN
from tabsift.rows.fcnn import FCNN
from tabsift.rows.mcs import MCS
from tabsift.rows.rng import RNGEdit

__all__ = ["CNN", "CSE", "ENN", "FCNN", "MCS", "AdaptiveAllKNN", "AllKNN", "RNGEdit"]
