"""The tables of ``tabsift example``, which the manual and ``make demo`` start from."""

from pathlib import Path

import numpy as np
import openpyxl

from tabsift import read_table

ROOT = Path(__file__).parents[2]


def test_the_bundled_example_is_the_generators(run):
    run("example loans.csv")
    assert (
        Path("loans.csv").read_text().splitlines() == (ROOT / "examples/loans.csv").read_text().splitlines()
    )


def test_the_messy_workbook_reads_as_the_clean_table(run):
    run("example clean.csv --rows 200 --seed 3")
    run("example messy.xlsx --rows 200 --seed 3 --messy")
    book = openpyxl.load_workbook("messy.xlsx")
    rows = list(book["Applications"].values)
    assert (book.sheetnames[0], rows[2][0], rows[-1][0], rows[3][4][0]) == (
        "Notes",
        "application_id",
        "Total",
        "$",
    )
    assert {"APPROVE", "approve "} <= {row[-1] for row in rows if row}

    (X, y), (clean_X, clean_y) = read_table("messy.xlsx"), read_table("clean.csv")
    known = y.index[y.notna()]
    assert len(known) == 195
    assert y[known].tolist() == clean_y[known].tolist()
    for name in clean_X:
        assert np.array_equal(*(frame.loc[known, name].astype(object).fillna("") for frame in (X, clean_X)))


def test_example_options(run):
    assert "30 have a wrong decision" in run("example a.parquet --rows 60 --noise 0.5").stderr
    assert read_table("a.parquet")[0].shape == (60, 21)
    assert "--force" in run("example a.parquet", 2).stderr
    assert ".xlsx" in run("example a.csv --messy", 2).stderr
