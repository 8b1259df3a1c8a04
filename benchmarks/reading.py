"""`read_table` beside pandas with the pyarrow engine, on CSV files of several shapes.

Run ``python -m benchmarks.reading``. If TABSIFT_DATA is set, the real tables of 100,000 rows or more
are saved as CSV and read too.
"""

import os
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import DATA_VARIABLE, print_table, real_tables
from tabsift import make_loans, read_table

REPEATS = 7


def tables(folder):
    rng = np.random.default_rng(0)

    def labelled(cells):
        return pd.DataFrame(cells).add_prefix("x").assign(label=rng.choice(["yes", "no"], len(cells)))

    for n_rows in (100_000, 1_000_000):
        X, y, *_ = make_loans(n_rows)
        yield "loans", X.assign(label=y)
    yield "decimals", labelled(rng.normal(size=(100_000, 20)).round(4))
    yield "short and wide", labelled(rng.normal(size=(200, 5_000)).round(4))
    yield "short and wide, counts", labelled(rng.poisson(20, size=(500, 1_000)))
    for path in sorted(Path(folder).glob("*.parquet")) if folder else ():
        if len(frame := pd.read_parquet(path)) >= 100_000:
            yield path.stem, frame


def seconds(work):
    """Processor time and wall time."""
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    return time.process_time() - cpu, time.perf_counter() - wall


def measured(name, frame, path):
    frame.to_csv(path, index=False)
    readers = partial(read_table, path, frame.columns[-1]), partial(pd.read_csv, path, engine="pyarrow")
    ours, theirs = np.min([[seconds(read) for read in readers] for _ in range(REPEATS)], axis=0)
    return name, "{:,} × {:,}".format(*frame.shape), ours[0], theirs[0], *(f"{r:.2f}×" for r in theirs / ours)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Table", "Shape", "tabsift, CPU s", "pandas, CPU s", "Speed by CPU", "Speed by the clock"]
        folder = real_tables() if os.environ.get(DATA_VARIABLE) else None
        print_table(header, (measured(*table, Path(scratch, "table.csv")) for table in tables(folder)))
