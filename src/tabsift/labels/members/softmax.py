"""The output layer that the learners share. Classes are the last axis but one, and rows the last."""

import numpy as np

from tabsift.runtime.arrays import Floats, Mask

#: The share of labels that training takes to be random.
_NOISE = 0.1


def softmax(scores: Floats) -> Floats:
    """Turn scores into probabilities, in place."""
    scores -= scores.max(axis=-2, keepdims=True)
    np.exp(np.maximum(scores, -30, out=scores), out=scores)
    scores /= scores.sum(axis=-2, keepdims=True)
    return scores


def with_noise(shares: Floats) -> Floats:
    """Probabilities of the given label, from those of the true class."""
    return shares * (1 - _NOISE) + _NOISE / shares.shape[-2]


def corrected_loss(shares: Floats, given: Mask) -> tuple[Floats, Floats]:
    """Each row's log loss under label noise, and its gradient by the scores.

    This is forward correction (Patrini et al., 2017): a label that is far off stops pulling on the fit.
    """
    own = (shares * given).sum(axis=-2, keepdims=True) * (1 - _NOISE)
    likelihood = own + _NOISE / shares.shape[-2]
    return -np.log(likelihood), (shares - given) * (own / likelihood)
