"""``tabsift rules`` and ``tabsift predict``."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from tabsift import CNN, SelectedClassifier, load_model, make_loans, read_table, save_model
from tabsift.cli.main import main
from tests.databases import select


def run(line, code=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


@pytest.fixture(autouse=True)
def new(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans = make_loans(200)
    loans.X.assign(decision=loans.y.mask(loans.y.index < 3)).to_csv("loans.csv", index=False)
    rows = make_loans(30, missing=0.3, random_state=1).X.iloc[:, ::-1]
    rows["credit_history"] = rows["credit_history"].astype(object).mask(rows.index < 2, "abroad")
    rows.to_csv("new.csv", index=False)
    return rows


@pytest.mark.parametrize(
    "method", ["", "c45", "lem2", "modlem", "explore", "irbasirred --param n_iterations=1"]
)
def test_rules_then_predict_and_sql_agree(method, new):
    found = json.loads(
        run(
            f"rules loans.csv --model m.json --sql m.sql --no-check --json {method and '--method'} {method}"
        ).stdout
    )
    assert found["n_rules"] == len(found["rules"]) > 1 and found["held_out"] is None
    result = run("predict m.json new.csv --json --output out.csv")
    answers, written = json.loads(result.stdout), pd.read_csv("out.csv")
    assert ("'credit_history' (2 rows)" in result.stderr) == ("credit_history" in found["columns"])
    assert list(written.columns) == [*new.columns, "prediction", "probability", "rule", "match", "reason"]
    assert written["prediction"].tolist() == answers["predictions"]
    for number, label in zip(answers["rules"], answers["predictions"], strict=True):
        assert number is None or found["rules"][number - 1]["class"] == label
    with closing(sqlite3.connect(":memory:")) as database:
        new.to_sql("t", database)
        assert [
            label for (label,) in database.execute(f"SELECT {Path('m.sql').read_text()} FROM t")
        ] == answers["predictions"]


def test_printed_rules_are_aligned_and_measured():
    header, *lines = run("rules loans.csv --model m.json").stdout.splitlines()
    rules = lines[: lines.index("")]
    assert " ".join(header.split()) == "Rule decision Rows Stands out Its rate 95% interval Lift When"
    assert {line.rindex("%") for line in rules} == {header.index("Lift") - 3}
    assert any("a guess gets" in line and "gradient boosting" in line for line in lines)
    assert rules[-1].endswith("otherwise") and any("credit_score" in line for line in rules)
    assert any(line.startswith("Held-out accuracy: ") for line in lines)
    shown = run("predict m.json loans.csv")
    assert "SYN-000200" in shown.stdout and "rule 1: if " in shown.stdout and "of 197 rows" in shown.stderr


def test_dropped_rows_are_positions_in_the_file():
    found = json.loads(run("rules loans.csv --clean --no-check --json").stdout)
    assert sum(rule["covered"] for rule in found["rules"]) == 197 - len(found["dropped"])
    assert make_loans(200).wrong[found["dropped"]].mean() > 0.2


def test_predict_names_prototypes():
    X, y = read_table("loans.csv")
    save_model(SelectedClassifier(CNN()).fit(X[3:], y[3:]), "m.json")
    answers = json.loads(run("predict m.json new.csv --json").stdout)
    assert y[3:].iloc[answers["prototypes"]].tolist() == answers["predictions"]
    assert "like training row" in run("predict m.json new.csv").stdout


@pytest.fixture
def export():
    """Writes a spreadsheet's export, and gives the same rows as a database would hold them."""
    rng = np.random.default_rng(0)
    days, points, paid = rng.integers(0, 20, 300), rng.integers(0, 20, 300), rng.random(300) < 0.7
    rows = pd.DataFrame({"since": np.datetime64("2024-03-01") + days, "rate": points / 100, "paid": paid})
    written = rows.assign(rate=[f"{n}%" for n in points], paid=np.where(paid, "TRUE", "FALSE"))
    labels = np.where((days > 4) & (points > 7) & paid, "yes", "no")
    written.assign(spare=rng.choice(["a", "b"], 300), label=labels).to_csv("export.csv", index=False)
    return rows, labels.tolist()


@pytest.mark.parametrize(("method", "rate"), [("c45", "7%"), ("modlem", "7.5%")])
def test_rules_and_sql_speak_the_users_units(export, method, rate):
    rows, labels = export
    printed = run(f"rules export.csv --method {method} --no-check --model m.json --sql m.sql").stdout
    assert f"rate > {rate}" in printed and "since > 2024-03-05" in printed and "12:00" not in printed
    assert f"rate > {rate}" in str(load_model("m.json").rules_)
    assert load_model("m.json").predict(rows).tolist() == labels
    assert "julianday('2024-03-05')" in (sql := Path("m.sql").read_text())
    for held in (rows, rows.assign(paid=rows["paid"].map({True: "TRUE", False: "FALSE"}))):
        with closing(sqlite3.connect(":memory:")) as database:
            held.to_sql("t", database)
            assert [label for (label,) in database.execute(f"SELECT {sql} FROM t")] == labels


def test_predict_needs_only_the_columns_read_and_doubts_other_units(export):
    rows, labels = export
    run("rules export.csv --no-check --model m.json")
    rows.to_csv("same.csv", index=False)
    result = run("predict m.json same.csv --json")
    assert json.loads(result.stdout)["predictions"] == labels and "units" not in result.stderr
    rows.assign(rate=100 * rows["rate"]).to_csv("points.csv", index=False)
    assert "'rate' is written without a unit" in run("predict m.json points.csv", code=2).stderr
    rows[["since", "paid"]].to_csv("few.csv", index=False)
    assert "1 column that the model needs: 'rate'." in run("predict m.json few.csv", code=2).stderr


def test_a_model_that_reads_no_column_predicts():
    Path("coin.csv").write_text("a,class\n" + "p,x\nq,x\np,y\nq,y\n" * 2 + "p,x\n")
    run("rules coin.csv --no-check --model m.json")
    assert json.loads(run("predict m.json new.csv --json").stdout)["predictions"] == ["x"] * 30


def test_control_characters_stay_text():
    pd.DataFrame({"a": ["\x1b[2Jp", "q"] * 4, "class": ["\x07x", "y"] * 4}).to_csv("odd.csv", index=False)
    printed = run("rules odd.csv --method c45 --model m.json").output + run("predict m.json odd.csv").output
    assert r"\x1b[2Jp" in printed and "\x07" not in printed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rules loans.csv --method lem", "Did you mean 'lem2'"),
        ("rules loans.csv --method c45 --param confidence=2", "confidence must be"),
        ("rules loans.csv --param condition_cost=2", "--method c45 --param simplify=true"),
        ("rules loans.csv --method c45 --max-rules 3", "no parameter 'max_rules'"),
        ("rules loans.csv --model m.json", "already exists"),
        ("rules loans.csv --model x --sql x", "name of its own"),
        ("rules loans.csv --sql loans.csv --force", "name of its own"),
        ("predict new.csv m.json", "not a tabsift model"),
        ("predict m.json narrow.csv", "'credit_score'"),
        ("predict m.json new.csv --output loans.csv", "already exists"),
    ],
)
def test_mistakes_are_named(line, message, new):
    run("rules loans.csv --model m.json --no-check")
    new.drop(columns="credit_score").to_csv("narrow.csv", index=False)
    assert message in run(line, code=2).stderr


def test_a_numeric_target_has_rules_sql_a_model_and_a_page():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"area": rng.uniform(20, 200, 300).round(1), "town": rng.choice(["a", "b"], 300)})
    prices = (1000 * rows["area"] + 50_000 * (rows["town"] == "a") + rng.normal(0, 9000, 300)).round(2)
    rows.assign(price=prices).to_csv("homes.csv", index=False)
    line = "rules homes.csv --target price --max-rules 5"
    found = json.loads(run(f"{line} --metric mae --model m.json --sql m.sql --report r.html --json").stdout)
    held_out = found["held_out"]
    assert (found["method"], found["n_rules"], held_out["metric"]) == ("list", 5, "mae")
    assert held_out["boosting"]["mae"]["value"] < held_out["mae"]["value"] < held_out["guess"]["mae"]["value"]
    answers = json.loads(run("predict m.json homes.csv --json").stdout)
    assert answers["predictions"] == [found["rules"][number - 1]["mean"] for number in answers["rules"]]
    assert select("sqlite", Path("m.sql").read_text(), rows) == answers["predictions"]
    assert "in MAE on held-out rows" in Path("r.html").read_text()
    assert "Mean price" in run(f"{line} --no-check").stdout
    assert "for classes only" in run("rules homes.csv --target price --method c45", code=2).stderr


def test_a_test_table_scores_the_very_rules_shown_and_weights_set_their_rates():
    X, y, *_ = make_loans(300, random_state=2)
    X.assign(decision=y, cost=np.where(y == "review", 5, 1)).to_csv("test.csv", index=False)
    found = json.loads(run("rules loans.csv --test test.csv --model m.json --json").stdout)
    said = json.loads(run("predict m.json test.csv --json").stdout)
    assert found["accuracy"] == pytest.approx(said["accuracy"])
    found = json.loads(run("rules test.csv --weight cost --max-rules 1 --no-check --json").stdout)
    assert found["rules"][0]["class"] == "review" and y.mode()[0] != "review"


def test_no_output_may_replace_the_test_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("train.csv", "test.csv"):
        (tmp_path / name).write_text("x,label\n1,a\n2,b\n")
    result = CliRunner().invoke(main, "rules train.csv --test test.csv --sql test.csv --force".split())
    assert result.exit_code == 2 and "would replace the test table" in result.stderr


def test_a_class_that_stands_out_without_being_the_answer_gets_a_column():
    lines = [
        f"{ward},{label}"
        for ward, counts in {"a": (240, 0, 160), "b": (600, 590, 10)}.items()
        for label, count in zip(("never", "late", "soon"), counts, strict=True)
        for _ in range(count)
    ]
    Path("wards.csv").write_text("\n".join(["ward,back", *lines]))
    header, *rules = run("rules wards.csv --target back --no-check --no-copies").stdout.splitlines()[:3]
    assert header.split()[:7] == ["Rule", "back", "Rows", "Stands", "out", "Its", "rate"]
    assert ["never", "25.0%", "soon"] in [rule.split()[1:4] for rule in rules]
