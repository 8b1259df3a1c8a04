"""Seeded tables for tests."""

import numpy as np
import pandas as pd

from tabsift.table import learn_table


def awkward_frame(seed, n_rows=60, n_classes=3):
    """X and y with ties, duplicates, conflicts, missing cells, a constant column and a class of one row."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, n_classes, n_rows)
    X = pd.DataFrame(
        {
            "size": rng.normal(codes, 0.7).round(2),
            "count": rng.integers(0, 4, n_rows) + codes,
            "weight": np.where(rng.random(n_rows) < 0.15, np.nan, rng.integers(0, 5, n_rows)),
            "colour": np.array(["red", "green", "blue", None], dtype=object)[
                (codes + rng.poisson(0.5, n_rows)) % 4
            ],
            "shape": rng.choice(["round", "flat"], n_rows),
            "same": 1,
        }
    )
    originals = np.arange(n_rows)
    originals[-(n_rows // 10) :] = rng.integers(0, n_rows // 2, n_rows // 10)
    y = pd.Series([f"class {code}" for code in codes], name="label")
    y[n_rows // 2] = "rare"
    return X.iloc[originals].reset_index(drop=True), y


def awkward_table(seed, n_rows=60, n_classes=3):
    return learn_table(*awkward_frame(seed, n_rows, n_classes))
