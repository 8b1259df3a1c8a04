"""A study folder as the first release wrote it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from tabsift import run_study, write_report
from tabsift.study import Study

STORED = Path(__file__).parent / "version1"


def test_it_opens_whole_and_shows_its_page(tmp_path):
    study, written = Study.load(STORED), pd.read_csv(STORED / "results.csv").dropna(axis=1, how="all")
    pd.testing.assert_frame_equal(study.results[written.columns], written, check_dtype=False)
    write_report(study, tmp_path / "page.html")
    assert "sides" in (tmp_path / "page.html").read_text()


def test_running_it_again_gives_the_same_folds_and_loses_no_cell(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "study")
    with closing(sqlite3.connect(folder / "cells.sqlite")) as database:
        database.executescript((STORED / "cells.sql").read_text())
        before = set(database.execute("SELECT * FROM cells"))
        X = np.random.default_rng(0).random((30, 2))
        again = run_study({"sides": (X, X[:, 0] > 0.5)}, ["none", "random"], folds=2, n_jobs=1, out=folder)
        assert len(before) == 4 and before <= set(database.execute("SELECT * FROM cells"))
    np.testing.assert_allclose(again.results["error"], Study.load(STORED).results["error"])
