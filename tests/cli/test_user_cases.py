"""Awkward tables and slips of the hand, through every command and method that they concern."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning

from tabsift import make_loans
from tabsift.cli.running import running
from tabsift.registry import METHODS, Family
from tests.tables import awkward_frame

COMMANDS = {Family.COLUMNS: "reduct", Family.RULES: "rules --no-check"}
every_method = pytest.mark.parametrize(
    "command", [f"{COMMANDS.get(m.family, 'select --no-check')} --method {m.name}" for m in METHODS.values()]
)


def small_loans():
    X, y, _, _ = make_loans(120)
    return X[["application_id", "credit_score", "debt_ratio", "credit_history"]].assign(decision=y)


@every_method
def test_a_leak_is_named(run, command):
    table = small_loans()
    table.assign(code=table["decision"].factorize()[0]).to_csv("t.csv", index=False)
    result = run(f"{command} t.csv --target decision --json")
    assert result.stderr.count("'code' gives the label away") == 1
    assert any("'code'" in note and "leak" in note for note in json.loads(result.stdout)["notes"])


@every_method
def test_unlabelled_rows_conflicts_and_idle_columns(run, command):
    table = small_loans().assign(same="yes")
    table.loc[[0, 7], "decision"] = None
    table.iloc[[3, 9], 1:5] = [[700, 0.5, "thin", "approve"], [700, 0.5, "thin", "decline"]]
    table.to_csv("t.csv", index=False)
    result = run(f"{command} t.csv --target decision --json")
    said = json.loads(result.stdout)
    assert "2 rows with no label: 0, 7" in result.stderr
    assert "different labels, such as rows 3, 9." in result.stderr
    assert "'application_id' (identifier), 'same' (constant)" in result.stderr
    assert not {"application_id", "same"} & set(said["columns"])
    assert not {0, 7} & set(said.get("rows", ()))


@pytest.mark.parametrize("command", ["select", "audit"])
@pytest.mark.parametrize(("n_rows", "n_classes"), [(47, 3), (150, 20)])
def test_no_rare_class_disappears(run, command, n_rows, n_classes):
    X, y = awkward_frame(5, n_rows, n_classes)
    X.assign(label=y).to_csv("t.csv", index=False)
    run(f"{command} t.csv --output o.csv")
    assert set(pd.read_csv("o.csv")["label"]) == set(y)


def test_an_inconclusive_audit_succeeds_and_says_so(run):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((400, 3)), columns=list("abc"))
    table.assign(label=np.where(rng.random(400) < 0.15, "left", "stayed")).to_csv("t.csv", index=False)
    result = run("audit t.csv --top 5 --suspects r.csv --output o.csv --no-check --json")
    assert json.loads(result.stdout)["conclusive"] is False and "inconclusive" in result.stderr
    assert (len(pd.read_csv("r.csv")), len(pd.read_csv("o.csv"))) == (5, 400)
    text = run("audit t.csv").stdout
    assert text.startswith("Inconclusive") and "Flagged 0" not in text


@pytest.mark.parametrize(
    "line",
    [
        "select t.csv --output ./t.csv",
        "select t.csv --output link.csv",
        "select t.csv --model t.csv",
        "select t.csv --output o.csv --model o.csv",
        "audit t.csv --output t.csv",
        "audit t.csv --output o.csv --suspects o.csv",
        "apply t.csv r.csv --output t.csv",
        "apply t.csv r.csv --output r.csv",
        "reduct t.csv --output t.csv",
        "rules t.csv --report t.csv",
        "predict m.json t.csv --output t.csv",
    ],
)
def test_no_output_replaces_an_input_or_another_output(run, line):
    Path("t.csv").write_text("precious")
    Path("link.csv").symlink_to("t.csv")
    assert "name of its own" in run(f"{line} --force", 2).stderr
    assert Path("t.csv").read_text() == "precious"


def test_convergence_warnings_become_one_note(capsys):
    with warnings.catch_warnings(record=True, action="always") as spilled, running(1):
        for category in (ConvergenceWarning, ConvergenceWarning, FutureWarning):
            warnings.warn("from a library", category, stacklevel=1)
    assert [warning.category for warning in spilled] == [FutureWarning]
    assert capsys.readouterr().err.count("converge") == 1
