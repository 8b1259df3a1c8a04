"""The one way from a ``random_state`` to a seed."""

from typing import Any

import numpy as np


def as_seed(random_state: Any) -> int:
    """A whole number stays itself, and so means what ``--seed`` does. A generator or ``None`` draws one."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(np.random.default_rng(random_state).integers(2**32))
