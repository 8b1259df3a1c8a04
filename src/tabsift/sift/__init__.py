"""tabsift's own selection of rows and columns."""

from tabsift.sift.estimator import ColumnSift, Sift, Sifter
from tabsift.sift.path import Sifting

__all__ = ["ColumnSift", "Sift", "Sifter", "Sifting"]
