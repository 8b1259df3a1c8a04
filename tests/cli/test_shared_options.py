"""Options that mean the same in every command, and what a model remembers of them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tabsift import InputError, load_model
from tabsift.io import ReadOptions, read_for_schema, read_source
from tabsift.models.files import checksum

TRAINERS = ["rules", "select --method cnn"]


def write_table(low, high, **more):
    """Twenty rows of each class, whose `x` cycles through these spellings."""
    x = [*np.resize(low, 20), *np.resize(high, 20)]
    table = pd.DataFrame({**more, "x": x, "label": ["low"] * 20 + ["high"] * 20})
    table.to_csv("t.csv", index=False)


def new_cell(text, **options):
    Path("new.csv").write_text(f'x,other\n"{text}",z\n')
    schema = load_model("m.json").schema_
    return schema.columns[0].show(
        read_for_schema("new.csv", schema, ReadOptions(**options)).table.cells[0, 0]
    )


@pytest.mark.parametrize("trainer", TRAINERS)
def test_a_model_remembers_missing_markers(run, trainer):
    write_table([1, 2, 3, -999], [7, 8, 9])
    run(f"{trainer} t.csv --missing -999 --model m.json --no-check")
    assert (new_cell("-999"), new_cell("-999", missing="?")) == ("missing", "-999")
    assert "Empty in every row: 'x'" in run("predict m.json new.csv").stderr
    assert "no longer marked '-999'" in run("predict m.json new.csv --missing ?").stderr


@pytest.mark.parametrize(("option", "read"), [("", "Red"), ("--keep-case", "unseen")])
def test_a_model_remembers_that_case_matters(run, option, read):
    write_table(["Red"], ["Blue"])
    run(f"rules t.csv {option} --model m.json --no-check")
    assert new_cell("RED") == read


@pytest.mark.parametrize(
    ("low", "high", "option"), [(["0,5", "1,5"], ["7,5"], ""), (["1,125", "1,375"], ["7,125"], "--decimal ,")]
)
def test_the_trained_decimal_mark_is_a_fallback(run, low, high, option):
    write_table(low, high)
    run(f"rules t.csv {option} --model m.json --no-check")
    assert (new_cell("1,234", decimal="."), new_cell("1.5"), new_cell("1,234")) == ("1234", "1.5", "1.234")
    assert "as in training" in run("predict m.json new.csv").stderr


def test_the_trained_date_order_is_a_fallback(run):
    write_table(["01/13/2024"], ["11/20/2024"])
    run("rules t.csv --model m.json --no-check")
    assert new_cell("01/02/2024") == "2024-01-02"
    assert new_cell("01/02/2024", date_order="dmy") == "2024-02-01"
    assert new_cell("13/02/2024") == "2024-02-13"


def test_a_model_remembers_that_the_year_comes_first(run):
    write_table(["24/01/13"], ["24/11/20"])
    run("rules t.csv --date-order ymd --model m.json --no-check")
    assert (new_cell("24/01/02"), new_cell("31/01/2024")) == ("2024-01-02", "2024-01-31")


@pytest.mark.parametrize("damage", [{"missing": [5]}, {"keep_case": "yes"}, {"decimal": ";"}])
def test_unsound_reading_options_are_damage(run, damage):
    write_table([1, 2], [8, 9])
    run("rules t.csv --keep-case --model m.json --no-check")
    document = json.loads(Path("m.json").read_text())
    del document["checksum"]
    document["schema"]["reading"] |= damage
    Path("m.json").write_text(json.dumps(document | {"checksum": checksum(document)}))
    with pytest.raises(InputError, match="damaged"):
        load_model("m.json")


def test_every_command_takes_the_shared_options(run):
    write_table([1, 2, 3], [7, 8, 9])
    for line in (
        "inspect t.csv",
        "audit t.csv --suspects r.csv",
        "apply t.csv r.csv --output o.csv",
        "select t.csv --method cnn --no-check",
        "reduct t.csv",
        "rules t.csv --model m.json --no-check",
        "predict m.json t.csv",
        "study t.csv --methods none --folds 2",
    ):
        assert json.loads(run(f"{line} --seed 3 --jobs 1 --force --json").stdout)


@pytest.mark.parametrize("line", ["rules t.csv", "predict m.json t.csv"])
def test_the_scheduler_is_connected_to(run, monkeypatch, line):
    def refuse(address):
        raise InputError(f"Asked for {address}.")

    write_table([1, 2, 3], [7, 8, 9])
    run("rules t.csv --model m.json --no-check")
    monkeypatch.setattr("tabsift.runtime.cluster.connect", refuse)
    assert "Asked for somewhere." in run(f"{line} --scheduler somewhere", 2).stderr


@pytest.mark.parametrize("command", ["reduct", "select --method cnn --no-check"])
def test_identifiers_travel_with_their_rows_unless_ignored(run, command):
    more = {"id": range(100, 140), "name": [f"n{n}" for n in range(40)], "age": np.resize([30, 41, 52], 40)}
    write_table([1, 2, 3], [7, 8, 9], **more)
    said = json.loads(run(f"{command} t.csv --ignore name,age --output o.csv --json").stdout)
    expected = pd.read_csv("t.csv").drop(columns=["name", "age"]).iloc[said.get("rows", slice(None))]
    assert said["columns"] == ["x"] and pd.read_csv("o.csv").equals(expected.reset_index(drop=True))


def test_select_says_that_it_leaves_out_unlabelled_rows(run):
    write_table([1, 2, 3], [7, 8, 9])
    Path("t.csv").write_text(Path("t.csv").read_text() + "5,\n")
    assert "leaves out the 1 row with no label" in run("select t.csv --method cnn --output o.csv").stderr
    assert pd.read_csv("o.csv")["label"].notna().all()


def test_percentages_print_as_such_in_every_command(run):
    write_table(["0", "11%", "12%", "13%"], ["71%", "72%", "73%"], plain=np.resize([0.5, 0.25], 40))
    Path("t.csv").write_text(Path("t.csv").read_text() + "0.5,72%,low\n")
    assert [column.is_percentage for column in read_source("t.csv").table.schema.columns] == [False, True]
    assert "x = 72%" in run("audit t.csv").stdout
    assert "x > 13%" in run("rules t.csv --method c45 --no-check").stdout
    run("select t.csv --method cnn --ignore plain --model m.json --no-check")
    assert new_cell("12%") == "12%"
