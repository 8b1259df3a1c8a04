"""Train any learner, ours or another library's, on a selection from a table."""

from tabsift.learners.adapter import Trained, check_suits, takes_weights, train
from tabsift.learners.encoding import Encoder, decoded_frame
from tabsift.learners.named import (
    LEARNER,
    describe_learner,
    has_probabilities,
    is_one_nn,
    is_regressor,
    most_training_rows,
    resolve_learner,
)
from tabsift.learners.predictions import Predictions

__all__ = [
    "LEARNER",
    "Encoder",
    "Predictions",
    "Trained",
    "check_suits",
    "decoded_frame",
    "describe_learner",
    "has_probabilities",
    "is_one_nn",
    "is_regressor",
    "most_training_rows",
    "resolve_learner",
    "takes_weights",
    "train",
]
