"""Support vector regression that does not depend on the target's unit."""

from typing import Any, Self

import numpy as np
from sklearn.svm import SVR

from tabsift.learners.support_vectors import rbf_scores
from tabsift.runtime.arrays import Floats


class StandardisedSVR(SVR):
    """An RBF `SVR` on the standardised target, since ``C`` and ``epsilon`` assume numbers of about 1."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.centre_, self.spread_ = np.mean(y), np.std(y) or 1.0
        return super().fit(X, (y - self.centre_) / self.spread_, sample_weight)

    def predict(self, X: Any) -> Floats:
        return self.centre_ + self.spread_ * rbf_scores(self, X)
