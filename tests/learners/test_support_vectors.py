import numpy as np
import pytest
from sklearn.svm import SVC, SVR, NuSVC

from tabsift.learners.standardised import StandardisedSVR
from tabsift.learners.support_vectors import method_of

X = np.random.default_rng(0).normal(size=(300, 4))
CLASSES, NUMBERS = np.digitize(X[:, 0] * X[:, 1], [0, 0.5]), 50 + 9 * X[:, 0] * X[:, 1]


@pytest.mark.parametrize(
    ("machine", "y", "name", "is_quicker"),
    [
        (SVC(), CLASSES > 0, "decision_function", True),
        (NuSVC(gamma=0.7), CLASSES > 0, "decision_function", True),
        (SVR(C=3), NUMBERS, "predict", True),
        (SVC(), CLASSES > 0, "predict", False),
        (SVC(), CLASSES, "decision_function", False),
        (SVC(kernel="poly"), CLASSES > 0, "decision_function", False),
        (SVR(epsilon=1000), NUMBERS, "predict", True),
        (StandardisedSVR(), NUMBERS, "predict", False),
    ],
)
def test_answers_equal_libsvms(machine, y, name, is_quicker):
    own, ours = getattr(machine.fit(X[:100], y[:100]), name), method_of(machine, name)
    np.testing.assert_allclose(ours(X), own(X), atol=1e-10)
    assert (ours != own) == is_quicker
