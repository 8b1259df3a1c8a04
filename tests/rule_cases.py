"""Learners and tables that the tests of rules, their SQL and their files share."""

import numpy as np
import pandas as pd
import pytest

from tabsift import C45, EXPLORE, IRBASIR, IRBASIRRED, LEM2, MODLEM, RuleList
from tests.tables import awkward_frame

_QUICK = {"threshold": 0.8, "n_particles": 4, "n_iterations": 2}
LEARNERS = {
    "c45": C45(),
    "list": RuleList(),
    "simplified": C45(simplify=True),
    "lem2": LEM2(),
    "modlem": MODLEM(),
    "explore": EXPLORE(min_confidence=0.7),
    "irbasir": IRBASIR(**_QUICK),
    "irbasirred": IRBASIRRED(**_QUICK),
}
every_learner = pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)

ATTACK = "'); DROP TABLE t; --"


def hostile_frame(seed, n_rows=150):
    """An awkward table with dates, booleans, long floats, and names and values that look like SQL."""
    X, y = awkward_frame(seed, n_rows)
    rng, codes = np.random.default_rng(seed), pd.factorize(y)[0]
    X["colour"] = X["colour"].replace({"red": ATTACK, "green": 'it\'s "né"\n\\'})
    X["when"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.normal(codes, 0.8) * 1e6 // 1, unit="s")
    X["flag"] = rng.random(n_rows) < 0.2 + 0.2 * codes
    X["_rule"] = rng.normal(codes, 0.8) * 1e-9
    X = X.rename(columns={"size": f'si"ze{ATTACK}', "count": "select", "weight": "_label"})
    return X, y.replace({"class 1": ATTACK})


def new_rows(X, seed):
    """The training rows, then mixtures of them with missing cells, unseen values and far-off numbers."""
    rng = np.random.default_rng(seed)
    mixed = pd.DataFrame(
        {name: cells.sample(300, replace=True, random_state=rng).array for name, cells in X.items()}
    )
    mixed["flag"] = mixed["flag"].astype("boolean")
    mixed["colour"] = mixed["colour"].mask(rng.random(300) < 0.2, "never seen")
    mixed["select"] = mixed["select"].mask(rng.random(300) < 0.1, 1000)
    return pd.concat(
        [X, mixed.mask(rng.random(mixed.shape) < np.linspace(0, 1, 300)[:, None])], ignore_index=True
    )
