"""The commands of docs/walkthrough.md, and the examples that it and ``make demo`` start from."""

import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

from tabsift import make_loans, read_table

ROOT = Path(__file__).parents[2]


def accept_every_suggestion(path):
    book = openpyxl.load_workbook(path)
    header, *rows = book.active.iter_rows()
    for row in rows:
        row[[cell.value for cell in header].index("decision")].value = "relabel"
    book.save(path)


def test_the_page_runs_as_written(run):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/walkthrough.md").read_text("utf-8"), re.DOTALL)
    lines = [line.removeprefix("tabsift ") for line in "".join(blocks).splitlines()]
    assert {line.split()[0] for line in lines} >= {"inspect", "audit", "apply", "select", "rules", "predict"}
    for line in lines:
        if line.startswith("apply"):
            accept_every_suggestion("review.xlsx")
        run(line)

    truth, corrected = make_loans().truth, pd.read_excel("corrected.xlsx")["decision"].str.strip().str.lower()
    assert (len(corrected), corrected.isna().sum()) == (1000, 5)
    assert (corrected.notna() & (corrected != truth)).sum() < 60
    assert len(pd.read_excel("small.xlsx")) < 200
    predicted = pd.read_excel("predicted.xlsx")["prediction"]
    assert (predicted == make_loans(20, random_state=1).truth).mean() > 0.6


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
