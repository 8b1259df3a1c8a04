"""tabsift's own selection of rows and columns."""

from tabsift.sift.estimator import Sift, Sifting

__all__ = ["Sift", "Sifting"]
