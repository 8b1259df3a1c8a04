"""Find the labels that are probably wrong."""

from tabsift.labels.assessment import Assessment, assess
from tabsift.labels.auditing import audit, audit_table
from tabsift.labels.flipping import FLIP_KINDS, flip_labels
from tabsift.labels.reasons import Clue, Reason, SimilarRow
from tabsift.labels.result import Audit, Confusion

__all__ = [
    "FLIP_KINDS",
    "Assessment",
    "Audit",
    "Clue",
    "Confusion",
    "Reason",
    "SimilarRow",
    "assess",
    "audit",
    "audit_table",
    "flip_labels",
]
