"""The steps of training that BLAS does not do, each in one pass and without the GIL."""

import numpy as np

from tabsift.runtime.arrays import Floats, Ints
from tabsift.runtime.jit import kernel


@kernel
def adamw_step(
    layer: Floats, gradient: Floats, moments: Floats, renewal: float, rate: float, decay: float
) -> None:
    """Move the weights. `moments` holds the running means of the gradient and of its square.

    `renewal` is this step's share in the second of those means.
    """
    for i in range(layer.shape[0]):
        for j in range(layer.shape[1]):
            # The small term keeps idle weights' moments from becoming denormal, which is slow.
            slope = gradient[i, j] + 1e-10
            moments[0, i, j] += 0.1 * (slope - moments[0, i, j])
            moments[1, i, j] += renewal * (slope * slope - moments[1, i, j])
            layer[i, j] -= rate * (
                moments[0, i, j] / (np.sqrt(moments[1, i, j]) + 1e-3) + decay * layer[i, j]
            )


@kernel
def add_products(values: Floats, columns: Ints, transposed: bool, right: Floats, sums: Floats) -> None:
    """Add ``left @ right`` to `sums`, or ``left.T @ right``. Each row of left has `values` in `columns`."""
    for row in range(values.shape[0]):
        for entry in range(values.shape[1]):
            line, column, value = np.uint64(row), np.uint64(columns[row, entry]), values[row, entry]
            source, target = (line, column) if transposed else (column, line)
            for unit in range(sums.shape[1]):
                sums[target, unit] += value * right[source, unit]
