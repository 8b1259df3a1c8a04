"""Find the labels that are probably wrong."""

from tabsift.labels.assessment import Assessment, assess
from tabsift.labels.flipping import FLIP_KINDS, flip_labels

__all__ = ["FLIP_KINDS", "Assessment", "assess", "flip_labels"]
