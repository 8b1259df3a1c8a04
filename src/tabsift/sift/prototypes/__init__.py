"""Prototypes and columns for 1-NN."""

from tabsift.sift.prototypes.choice import Step
from tabsift.sift.prototypes.selecting import sift_prototypes

__all__ = ["Step", "sift_prototypes"]
