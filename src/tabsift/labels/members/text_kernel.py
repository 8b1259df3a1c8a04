"""Softmax regression on sparse rows, by stochastic gradient descent."""

import numpy as np

from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.jit import kernel


@kernel
def descend(
    starts: Ints,
    terms: Ints,
    values: Floats,
    labels: Ints,
    steps: Floats,
    rows: Ints,
    weights: Floats,
    errors: Floats,
) -> None:
    """Take one step for each of `rows`, of the size at its place in `steps`.

    The first three arrays are a CSR matrix. `weights` is terms by classes, and `errors` is scratch.
    """
    for place in range(len(rows)):
        row = rows[place]
        for k in range(len(errors)):
            errors[k] = 0
        for entry in range(starts[row], starts[row + 1]):
            term, value = np.uint64(terms[entry]), values[entry]
            for k in range(len(errors)):
                errors[k] += weights[term, k] * value
        highest, total = errors[0], 0.0
        for k in range(len(errors)):
            highest = max(highest, errors[k])
        for k in range(len(errors)):
            errors[k] = np.exp(errors[k] - highest)
            total += errors[k]
        for k in range(len(errors)):
            errors[k] = steps[place] * (errors[k] / total - (k == labels[row]))
        for entry in range(starts[row], starts[row + 1]):
            term, value = np.uint64(terms[entry]), values[entry]
            for k in range(len(errors)):
                weights[term, k] -= errors[k] * value
