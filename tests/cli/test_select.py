"""``tabsift select`` and ``tabsift methods``."""

import json
from pathlib import Path

import pandas as pd
import pytest

import tabsift
from tabsift.io import read_cells
from tabsift.registry import METHODS


@pytest.fixture
def loans(run):
    run("example loans.csv --rows 200")
    return pd.read_csv("loans.csv", dtype=str, keep_default_na=False)


def test_json_agrees_with_python(run, loans):
    said = json.loads(run("select loans.csv --json").stdout)
    X, y = tabsift.read_table("loans.csv")
    sift = tabsift.Sift().fit(X, y)
    assert said["rows"] == sift.sample_indices_.tolist()
    assert said["columns"] == X.columns[sift.support_].tolist()
    assert (said["method"], said["target"], said["n_rows_before"]) == ("sift", "decision", 200)
    assert said["set_aside"] == {"application_id": "identifier"}
    assert sum(count["after"] for count in said["classes"].values()) == len(said["rows"])
    verdict = said["verdict"]
    assert (verdict["classifier"], verdict["metric"]) == ("gradient boosting", "log_loss")


@pytest.mark.parametrize("extension", ["csv", "tsv", "csv.gz", "xlsx", "parquet", "arff"])
def test_every_format_holds_the_cells_as_read(run, loans, extension):
    said = json.loads(run(f"select loans.csv --method cnn --no-check --json --output o.{extension}").stdout)
    names, columns = read_cells(f"o.{extension}")
    expected = loans.loc[said["rows"], ["application_id", *said["columns"], "decision"]]
    assert names == list(expected)
    for name, cells in zip(names, columns, strict=True):
        if extension == "parquet" and expected[name].str.fullmatch(r"[\d.]*").all():  # Typed as numbers.
            assert [cell and float(cell) for cell in cells] == [c and float(c) for c in expected[name]]
        else:
            assert cells == expected[name].tolist()


def test_a_saved_model_predicts_as_python_does(run, loans):
    assert "tabsift predict m.json" in run("select loans.csv --no-check --model m.json").stdout
    run("example new.csv --rows 50 --seed 1")
    model = tabsift.SelectedClassifier(tabsift.Sift(), tabsift.KNNClassifier())
    expected = model.fit(*tabsift.read_table("loans.csv")).predict(tabsift.read_table("new.csv")[0])
    assert json.loads(run("predict m.json new.csv --json").stdout)["predictions"] == expected.tolist()


def test_prototypes_come_with_advice_and_limits_hold(run, loans):
    shown = run("select loans.csv --no-check --for 1nn").stdout
    assert "--model" in shown and "--for" in shown
    assert "--model" not in run("select loans.csv --no-check --method enn").stdout
    said = json.loads(run("select loans.csv --no-check --max-rows 4 --max-columns 1 --json").stdout)
    assert len(said["rows"]) <= 4 and len(said["columns"]) == 1


def test_only_force_replaces_a_file(run, loans):
    Path("o.csv").write_text("earlier")
    assert "--force" in run("select loans.csv --output o.csv", 2).stderr
    assert Path("o.csv").read_text() == "earlier"
    run("select loans.csv --no-check --output o.csv --force")
    assert Path("o.csv").read_text().startswith("application_id,")


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (None, "--target decison", "Did you mean 'decision'"),
        (None, "--target debt_ratio --for 1nn", "Sift for 1-NN is for classes"),
        (None, "--only rows --max-columns 2", "only rows"),
        (None, "--method rof", "Did you mean 'rofs'"),
        (None, "--param max_row=3", "Did you mean 'max_rows'"),
        (None, "--for forest --model m.json", "1-NN"),
        (None, "--jobs 0", "--jobs"),
        ("", "", "empty"),
        ("a,class\n1,x\n2,x\n", "", "'class' has only one class"),
        ("a,b,class\n1,2,x\n3,4,y\n5,6,x,7\n8,9,y\n", "", "4 cells"),
        ("a,class\n1.5,x\ninf,y\n2.5,x\n", "", "infinit"),
    ],
)
def test_bad_input_gets_one_message(run, loans, text, options, cause):
    if text is not None:
        Path("loans.csv").write_text(text)
    result = run(f"select loans.csv --output o.csv {options}", 2)
    assert cause in result.stderr and result.stderr.count("Error") == 1
    assert not result.stdout and not Path("o.csv").exists()


def test_methods_lists_parameters_and_citations(run):
    listed = json.loads(run("methods --json").stdout)["methods"]
    assert [method["name"] for method in listed] == list(METHODS)
    shown = run("methods").stdout
    for method in listed:
        assert method["citation"] in shown and method["summary"] in shown
        assert all(f"{name}=" in shown for name in method["parameters"])


def test_help_lists_the_reading_options_apart(run):
    own, reading = run("select --help").stdout.split("Options:\n")[1].split("Reading the table:\n")
    assert own.split()[0] == "--method" and "--sheet" not in own
    assert reading.split()[0] == "--target" and "--force" not in reading
