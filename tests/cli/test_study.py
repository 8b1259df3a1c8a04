import json

import pandas as pd
import pytest
from click.testing import CliRunner

from tabsift import run_study
from tabsift.cli.main import main
from tabsift.study import Study
from tests.studies import assert_same_results, write_tables


@pytest.fixture(autouse=True)
def in_a_folder_with_tables(tmp_path, monkeypatch):
    write_tables(tmp_path / "data")
    monkeypatch.chdir(tmp_path)


def study(line):
    return CliRunner().invoke(main, ["study", *line.split(), "--jobs", "1"])


def test_the_command_equals_python_and_resumes():
    line = (
        "data/first.csv data/second.csv --methods none,random,enn --noise 0,15% --folds 3 --seed 4 --out out"
    )
    line += " --flips one-way --for logistic --param random.rows=0.5"
    result = study(line)
    assert result.exit_code == 0, result.output
    for expected in ("Reductions for", "15% one-way flips", "Holm p", "Iman-Davenport", "Pareto front"):
        assert expected in result.stdout
    assert len(pd.read_csv("out/results.csv")) == 36
    options = {"flips": "one-way", "classifier": "logistic", "parameters": {"random": {"rows": 0.5}}}
    expected = run_study(
        "data", "none,random,enn", noise=[0, 0.15], folds=3, random_state=4, n_jobs=1, **options
    )
    assert_same_results(Study.load("out"), expected)
    again = study(line)
    assert "Reused 36 of 36 cells" in again.stderr
    assert again.stdout == result.stdout


def test_a_plan_and_options_that_override_it(tmp_path):
    (tmp_path / "data" / "plan.toml").write_text(
        'tables = ["second"]\nmethods = ["few-rows", "none"]\nnoise = 0.1\nfolds = 3\nseed = 7\n'
        '[parameters.few-rows]\nmethod = "random"\nrows = 0.2\n[reading.second]\ntarget = "shape"\n'
    )
    result = study("data/plan.toml --folds 5 --param few-rows.rows=0.5 --json")
    found = json.loads(result.stdout)
    assert "Target: 'shape'" in result.stderr
    assert (found["tables"], found["noise"], found["cells"], found["settings"]["seed"]) == (
        ["second"],
        [0.1],
        10,
        7,
    )
    assert found["means"][0]["rows_kept"] == 0.5
    assert found["comparisons"][0]["friedman"] == {"statistic": None, "p": None}
    assert json.loads(study("data/plan.toml --methods none --json").stdout)["methods"] == ["none"]


def test_classifiers_and_reductions_are_ranked_apart():
    result = study("data --methods c45,1nn,enn,none --folds 2")
    classifiers, reductions = result.stdout.split("Reductions for 1-NN")
    assert "c45" in classifiers and "Rules" in classifiers and "c45" not in reductions and "enn" in reductions


def test_a_failed_cell_is_named_and_exits_1(monkeypatch):
    def refuse(*_):
        raise MemoryError("no room \x1b[2J")

    monkeypatch.setattr("tabsift.study.baselines.RandomSubset.select", refuse)
    result = study("data --methods none,random --folds 2 --out out")
    assert result.exit_code == 1
    assert "random (4 failed)" in result.stdout
    assert r"random on first, second: MemoryError: no room \x1b[2J" in result.stderr
    assert pd.read_csv("out/results.csv")["status"].value_counts().to_dict() == {"ok": 4, "failed": 4}


@pytest.mark.parametrize(
    ("line", "plan", "message"),
    [
        ("data", "", "needs methods"),
        ("--methods none", "", "at least one table"),
        (". --methods none", "", "holds no table"),
        ("absent.csv --methods none", "", "absent.csv"),
        ("data --methods none --noise lots", "", "0,0.15"),
        ("data --methods random --param rows=1", "", "METHOD.rows"),
        ("data --methods none --out data/first.csv/out", "", "Cannot make the folder"),
        ("data --plan rofs", "", "lacks tables that the plan needs: autos"),
        ("--plan rofs", "", "needs a folder"),
        ("data --plan rof", "", "irbasir and rofs"),
        ("plan.toml --plan rofs", "", "only one plan"),
        ("plan.toml", "methods = [", "not valid TOML"),
        ("plan.toml", "format = 2", "format 2"),
        ("plan.toml", "method = []", "Did you mean 'methods'"),
        ("plan.toml", "folds = 'ten'", "folds must be a whole number"),
        ("plan.toml", "parameters = {rows = 1}", "section for each method"),
        ("data plan.toml", "methods = [1]", "must be a name"),
        ("data plan.toml", "methods = ['none']\nnoise = [[0], 1]", "noise level"),
        ("data plan.toml", "methods = ['none']\nreading.first.taget = 'x'", "Did you mean 'target'"),
        ("data plan.toml", "methods = ['none']\nreading.frist.target = 'x'", "Did you mean 'first'"),
    ],
)
def test_bad_usage_names_its_cause(tmp_path, line, plan, message):
    (tmp_path / "plan.toml").write_text(plan)
    result = study(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
