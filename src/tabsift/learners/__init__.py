"""Train any classifier, ours or scikit-learn's, on a selection from a table."""

from tabsift.learners.adapter import Trained, train
from tabsift.learners.encoding import Encoder, decoded_frame
from tabsift.learners.named import (
    CLASSIFIER,
    describe_classifier,
    is_one_nn,
    most_training_rows,
    resolve_classifier,
)

__all__ = [
    "CLASSIFIER",
    "Encoder",
    "Trained",
    "decoded_frame",
    "describe_classifier",
    "is_one_nn",
    "most_training_rows",
    "resolve_classifier",
    "train",
]
