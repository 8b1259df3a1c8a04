"""Loading: every public table, and the time and memory of a large file in each fast format."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import ALL_TABLES, path_of, print_table
from tabsift.io import read_source

# A new process, so that its peak memory is the load's own.
LOAD = """
import re, sys, time
from tabsift.io import read_source
began = time.perf_counter()
read_source(sys.argv[1])
print(time.perf_counter() - began, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def public_tables():
    for name in ALL_TABLES:
        source = read_source(path_of(name))
        aside = source.table.schema.set_aside
        varying = [f"{column.name} ({column.kind})" for column in aside if column.kind != "constant"]
        yield (
            name,
            source.n_rows,
            source.table.n_columns,
            source.target,
            len(aside) - len(varying),
            ", ".join(varying),
        )


def large_files(n_rows):
    rng = np.random.default_rng(0)
    numbers = {f"n{j}": rng.normal(0, 100, n_rows).round(2 + j % 3 * 2) for j in range(10)}
    colours = ["red", "green", "blue", "dark grey", "other"]
    categories = {f"c{j}": pd.Categorical.from_codes(rng.integers(0, 5, n_rows), colours) for j in range(10)}
    frame = pd.DataFrame(numbers | categories).mask(rng.random((n_rows, 20)) < 0.03)
    frame["class"] = rng.choice(["yes", "no"], n_rows)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "large.csv"), index=False)
        frame.to_parquet(Path(folder, "large.parquet"))
        for path in sorted(Path(folder).iterdir()):
            seconds, peak = map(float, subprocess.check_output([sys.executable, "-c", LOAD, path]).split())
            yield (
                path.suffix,
                f"{n_rows:,}",
                path.stat().st_size // 10**6,
                seconds,
                round(peak * 1024 / 1e6),
                "under 1,000",
            )


if __name__ == "__main__":
    print_table(("Table", "Rows", "Features", "Target", "Constant", "Also set aside"), public_tables())
    print_table(("Format", "Rows", "File MB", "Seconds", "Peak MB", "Target MB"), large_files(1_000_000))
