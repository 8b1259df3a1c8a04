"""Find the labels that the other columns contradict, and learn from a review of them."""

from tabsift.labels.assessment import Assessment
from tabsift.labels.auditing import audit, audit_table
from tabsift.labels.classes import ClassAssessment
from tabsift.labels.flipping import FLIP_KINDS, flip_labels
from tabsift.labels.progress import Progress, Queue
from tabsift.labels.reasons import Clue, Reason, SimilarRow
from tabsift.labels.result import Audit, Confusion

__all__ = [
    "FLIP_KINDS",
    "Assessment",
    "Audit",
    "ClassAssessment",
    "Clue",
    "Confusion",
    "Progress",
    "Queue",
    "Reason",
    "SimilarRow",
    "audit",
    "audit_table",
    "flip_labels",
]
