"""Tables cut into folders of Parquet files."""

from pathlib import Path

import numpy as np
import pandas as pd


def customers(n_rows=3000, seed=0):
    """An easy table, and the rows whose label was flipped."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 3)).round(5), columns=["a", "b", "idle"])
    frame.insert(0, "ticket", [f"T{row:06}" for row in range(n_rows)])
    frame["plan"] = rng.choice(["basic", "plus", "pro"], n_rows)
    leaves = frame["a"] + frame["b"] + (frame["plan"] == "pro") > 0.3
    wrong = rng.random(n_rows) < 0.05
    frame["label"] = np.where(leaves ^ wrong, "left", "stayed")
    return frame, np.flatnonzero(wrong)


def write_folder(frame, path="data", n_files=5):
    """With the litter that Spark leaves, and several row groups in a file."""
    folder = Path(path)
    folder.mkdir(parents=True)
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), n_files)):
        frame.iloc[rows].to_parquet(folder / f"part-{number:03}.parquet", row_group_size=250)
    (folder / "_SUCCESS").touch()
    (folder / ".part-000.parquet.crc").write_bytes(b"crc")
    return folder
