"""A table with nothing wrong in it."""

import numpy as np
import pandas as pd

N = 900


def shops(seed=0, n_rows=N, numeric=False):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "area": rng.lognormal(4, 0.4, n_rows).round(2),
            "rent": rng.normal(30, 5, n_rows).round(2),
            "staff": rng.poisson(6, n_rows),
            "visits": rng.gamma(3, 100, n_rows).round(),
            "town": rng.choice(["Oslo", "Bergen", "Rome", "Lyon"], n_rows),
        }
    )
    profit = np.log(X["area"]) - X["rent"] / 10 + (X["town"] == "Rome") + rng.normal(0, 0.7, n_rows)
    return X, profit.to_numpy(copy=True) if numeric else (profit > 1.5).to_numpy(copy=True)
