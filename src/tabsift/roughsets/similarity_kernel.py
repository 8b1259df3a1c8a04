"""The compiled similarity."""

from tabsift.runtime.arrays import Floats, Mask
from tabsift.runtime.jit import inlined, kernel


@inlined
def likeness(a: float, b: float, is_category: bool, span: float) -> float:
    """How alike two cells are, from 0 to 1. It is 0 if either is missing."""
    if is_category:
        return 1.0 if a == b else 0.0
    closeness = 1.0 - abs(a - b) / span
    return closeness if closeness > 0.0 else 0.0


@kernel
def fill_similarities(
    is_category: Mask,
    spans: Floats,
    weights: Floats,
    cells: Floats,
    prototypes_by_column: Floats,
    compared: Floats,
    result: Floats,
) -> None:
    """Fill `result`, rows by prototypes. `compared` is scratch space for the weight of the known columns."""
    for row in range(len(cells)):
        alike = result[row]
        for p in range(len(compared)):
            alike[p] = compared[p] = 0.0
        for c in range(len(weights)):
            a, weight, category, span = cells[row, c], weights[c], is_category[c], spans[c]
            if weight == 0.0 or a != a:
                continue
            others = prototypes_by_column[c]
            for p in range(len(compared)):
                alike[p] += weight * likeness(a, others[p], category, span)
                compared[p] += weight if others[p] == others[p] else 0.0
        for p in range(len(compared)):
            alike[p] = alike[p] / compared[p] if compared[p] > 0.0 else 0.0
