"""What the benchmarks share: the public tables, timing and printing."""

import os
import time
from pathlib import Path

import numpy as np
import pandas as pd

from tabsift import read_table
from tabsift.table import learn_table

#: The environment variable that names the folder of public tables. See docs/benchmarks.md.
DATA_VARIABLE = "TABSIFT_DATA"

ROFS_SUITE = (
    "autos breast-w credit-a diabetes heart-c hepatitis iris labor lymph post-operative primary-tumor "
    "vehicle vote wine zoo"
).split()
RULES_SUITE = (
    "balance-scale breast-w diabetes ecoli glass haberman heart-statlog hepatitis ionosphere iris sonar tae "
    "vehicle vertebral-column wine"
).split()
LARGE = "arrhythmia hypothyroid letter mushroom nursery pendigits soybean spambase".split()
#: Small tables outside the ROFS suite.
OTHERS = [name for name in RULES_SUITE if name not in ROFS_SUITE]
ALL_TABLES = sorted({*ROFS_SUITE, *RULES_SUITE, *LARGE})


def find(file):
    """A file in the folder of public tables, or in a folder directly within it."""
    if not (folder := os.environ.get(DATA_VARIABLE)):
        raise SystemExit(f"Set {DATA_VARIABLE} to the folder of public tables. See docs/benchmarks.md.")
    root = Path(folder).resolve()
    if not (found := [*root.glob(file), *sorted(root.glob(f"*/{file}"))]):
        raise SystemExit(f"{file} is not in {root}, nor in a folder directly within it.")
    return found[0]


def real_tables():
    """The folder of Parquet files that ``tables.json`` describes."""
    return find("tables.json").parent


def path_of(name):
    """One of the papers' UCI tables."""
    return find(f"{name}.arff")


def load(name):
    """The encoded table."""
    return learn_table(*read_table(path_of(name)))


def for_peers(X):
    """A matrix whose Euclidean distances are HEOM's, but that a missing number becomes the median."""
    numbers, categories = X.select_dtypes("number").astype(float), X.select_dtypes(exclude="number")
    parts = [((numbers.fillna(numbers.median()) - numbers.min()) / (numbers.max() - numbers.min())).fillna(0)]
    parts += [pd.get_dummies(column) * np.sqrt(0.5) for _, column in categories.items()]
    return np.ascontiguousarray(np.hstack(parts), dtype=float)


def timed(work, repeats=1):
    """The shortest wall time of `work()` in seconds, and its last result."""
    best = float("inf")
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - began)
    return best, result


def print_table(header, rows):
    """Print a Markdown table, row by row as they are measured. Floats get three decimals."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
