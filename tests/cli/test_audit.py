"""``tabsift audit``."""

import json
from pathlib import Path

import click
import numpy as np
import pandas as pd
import pytest

from tabsift.cli.options import parameters
from tests.reviews import UNLABELLED, WRONG, read, run, write_table


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_positions_count_data_rows_and_unlabelled_rows_are_kept():
    table = write_table()
    found = json.loads(run("audit t.csv --target kind --output o.csv --no-check --json").stdout)
    assert (found["flagged"], found["unlabelled"]) == (WRONG, UNLABELLED)
    assert found["suggested"] == ["cat", "cat", "dog"]
    assert (found["verdict"], found["dropped"]) == (None, WRONG)
    assert read("o.csv").equals(table.drop(WRONG).reset_index(drop=True))


def test_the_text_gives_reasons_and_a_verdict_only_for_an_output():
    write_table()
    text = run("audit t.csv --target kind").stdout
    assert "Flagged 3 of 118 labels" in text and "Row 100: 'cat' may be 'dog'" in text
    assert "Pointing to 'dog'" in text and "Untouched" not in text
    assert "For logistic regression" in run("audit t.csv --target kind --output a.csv --for logistic").stdout
    unchecked = run("audit t.csv --target kind --output b.csv --no-check --classifier logistic").stdout
    assert "Flagged 3" in unchecked and "Untouched" not in unchecked


def test_leaks_and_conflicts_are_shown():
    table = write_table()
    table.iloc[70, :5] = table.iloc[20, :5]
    table.assign(copy=table["kind"]).to_csv("t.csv", index=False)
    text = run("audit t.csv --target kind").stdout
    assert "Likely leaks: 'copy'" in text and "Rows 20, 70" in text


def test_with_no_flag_the_review_is_a_queue_that_changes_nothing_undecided():
    write_table().drop(WRONG).to_csv("t.csv", index=False)
    run("audit t.csv --target kind --suspects r.csv")
    assert len(read("r.csv")) == 50
    run("apply t.csv r.csv --output o.csv")
    assert read("o.csv").equals(read("t.csv"))


def test_a_table_that_cannot_be_judged_is_an_error():
    Path("t.csv").write_text("size,class\n1.5,a\n2.5,a\n3.5,b\n")
    assert (
        "No label can be judged"
        in run("audit t.csv --output o.csv --suspects r.csv --report r.html", 2).stderr
    )
    assert [path.name for path in Path().iterdir()] == ["t.csv"]


@pytest.mark.parametrize(("sizes", "wrong"), [((970, 30), [0, 1, 2, 970, 971]), ((22, 22, 2, 1), [0, 22])])
def test_well_separated_tables_are_conclusive_however_uneven(sizes, wrong):
    codes = np.repeat(np.arange(len(sizes)), sizes)
    cells = np.random.default_rng(0).normal(6 * np.eye(4)[codes])
    codes[wrong] = 1 - codes[wrong]
    pd.DataFrame(cells, columns=list("pqrs")).assign(label=codes).to_csv("t.csv", index=False)
    found = json.loads(run("audit t.csv --json").stdout)
    assert found["conclusive"] and found["flagged"] == wrong


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("None", None),
        ("[True, 1E3]", [True, 1000]),
        ("Balanced", "Balanced"),
        ('{"Yes": 2}', {"Yes": 2}),
        ('["Income", "none_left"]', ["Income", "none_left"]),
    ],
)
def test_a_parameter_keeps_the_spelling_of_its_text(typed, meant):
    command = click.command()(parameters()(lambda parameters: parameters))
    assert command(["--param", f"p={typed}"], standalone_mode=False) == {"p": meant}


def test_parameters_reach_the_classifier():
    write_table()
    line = "audit t.csv --target kind --json --classifier 1nn"
    scores = [json.loads(run(f"{line} --param n_neighbors={k}").stdout)["scores"] for k in (3, 15)]
    assert scores[0] != scores[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--param C=1", "--classifier"),
        ("--classifier logistic --param max_itr=5", "'max_iter'"),
        ("--classifier logistic --param C=-1", "'C'"),
        ("--classifier 1nn --param n_neighbors=0", "n_neighbors"),
    ],
)
def test_a_bad_parameter_is_explained(options, message):
    write_table()
    assert message in run(f"audit t.csv --target kind {options}", 2).stderr
