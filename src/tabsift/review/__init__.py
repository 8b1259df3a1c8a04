"""Reviews: doubtful labels out to a person, and their decisions back in."""

from tabsift.review.decisions import Decision, Decisions
from tabsift.review.opening import open_reviewed
from tabsift.review.reading import Review
from tabsift.review.writing import rows_to_review, write_review

__all__ = ["Decision", "Decisions", "Review", "open_reviewed", "rows_to_review", "write_review"]
