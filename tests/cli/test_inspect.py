import json

import click
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from tabsift.cli.main import main
from tabsift.cli.reading import open_source, reading_options
from tests.checks.shops import shops

ROWS = "".join(
    f"L{n};{n * n},5;{['Oslo', 'Rome', 'Oslo', 'oslo '][n % 4]};{'ab'[n % 2]}\n" for n in range(20)
)
MESSY = f"Loans\n\nid;amount;city;outcome\n{ROWS}L20;;Rome;\nTotal;99,5;;\n"


def inspect(text, *options):
    return CliRunner().invoke(main, ["inspect", "-", *options], input=text.encode("utf-16"))


def test_json_gives_columns_classes_and_decisions():
    found = json.loads(inspect(MESSY, "--json").stdout)
    assert (found["n_rows"], found["target"], found["unlabelled"]) == (21, "outcome", [20])
    assert found["classes"] == {"a": 10, "b": 10}
    assert [(c["kind"], c["role"], c["missing"]) for c in found["columns"]] == [
        ("identifier", "set aside", 0),
        ("number", "feature", 1),
        ("category", "feature", 0),
        ("category", "target", 1),
    ]
    choices = {decision["option"]: decision["choice"] for decision in found["decisions"]}
    assert (choices["--encoding"], choices["--separator"]) == ("utf-16", "';'")
    assert choices["--header-row"].startswith("row 3") and choices["--decimal"].startswith("comma")
    assert choices["--keep-case"] == "'oslo' as 'Oslo' in 'city'"
    assert all(option.split()[0] in inspect("", "--help").stdout for option in choices)


def test_options_override_decisions():
    options = ["--keep-case", "--totals", "keep", "--ignore", "ID,amount", "--target", "Outcome", "--json"]
    found = json.loads(inspect(MESSY, *options).stdout)
    assert found["n_rows"] == 22
    assert [column["kind"] for column in found["columns"][:2]] == ["ignored", "ignored"]
    assert found["columns"][2]["summary"].startswith("3 values")


def test_cells_cannot_rewrite_the_screen():
    result = inspect(MESSY.replace("Rome", "\x1b[2J[bold]Rome"))
    assert result.exit_code == 0
    assert r"\x1b[2J[bold]Rome" in result.stdout and "0.5 to 361.5" in result.stdout


def test_columns_are_shown_even_without_a_usable_target():
    result = inspect(MESSY, "--target", "amount", "--task", "classes")
    assert result.exit_code == 2
    assert "city" in result.stdout and "measurements" in result.stderr


def test_every_command_says_what_was_chosen_and_left_out():
    @click.command()
    @reading_options
    def command(reading):
        open_source("-", reading)

    result = CliRunner().invoke(command, input=MESSY)
    assert result.stdout == ""
    for said in ("Target: 'outcome'", "'id' (identifier)", "1 row with no label: 20", "row 25 left out"):
        assert said in result.stderr


def test_leaks_and_conflicts_are_named():
    rows = "".join(f"{n * 37 % 61 / 4},{n % 3},{'xy'[n % 2]},{'ab'[n % 2]}\n" for n in range(60))
    text = f"size,rooms,copy,class\n1,1,x,\n{rows}0,0,x,b\n"
    found = json.loads(inspect(text, "--json").stdout)
    assert (found["leaks"], found["conflicts"]) == (["copy"], [[1, 61]])
    assert "'copy' gives the label away" in inspect(text).stdout


@pytest.fixture
def split(tmp_path):
    """A table with a leak and a placeholder, and a test table without labels that repeats 20 of its rows."""
    (X, y), (new, labels) = shops(), shops(1)
    X.loc[[3, 4], "rent"] = -999
    X = X.assign(secret="Ann Lee", **{"<b>shut</b>": y * 1})
    new = new.assign(secret="Bo Kim", **{"<b>shut</b>": labels * 1})
    X.assign(label=np.where(y, "good", "bad")).to_csv(tmp_path / "train.csv", index=False)
    pd.concat([X[100:120], new]).to_parquet(tmp_path / "test.parquet", index=False)

    def run(*options):
        given = [str(tmp_path / "train.csv"), "--target", "label", "--ignore", "secret", *options]
        return CliRunner().invoke(main, ["inspect", *given])

    return run, str(tmp_path / "test.parquet")


def test_the_gate_fails_after_printing_everything(split, tmp_path):
    run, test = split
    result = run("--test", test, "--json", "--fail-on", "drift,overlap", "--report", str(tmp_path / "r.html"))
    found = json.loads(result.stdout)
    assert (result.exit_code, found["failed"], found["leaks"]) == (1, ["overlap"], ["<b>shut</b>"])
    assert [(f["kind"], f["columns"], f["rows"]) for f in found["findings"]] == [
        ("leak", ["<b>shut</b>"], []),
        ("odd-cells", ["rent"], [3, 4]),
        ("overlap", [], list(range(20))),
    ]
    page = (tmp_path / "r.html").read_text()
    assert "&lt;b&gt;shut" in page and "<b>shut" not in page and "secret" not in page and "Ann" not in page


def test_the_gate_passes_on_other_kinds_and_on_a_declared_column(split):
    run, _ = split
    assert run("--fail-on", "leak", "--fail-on", "groups", "--no-leak", "<b>shut</b>").exit_code == 0
    assert run("--fail-on", "any").exit_code == 1


@pytest.mark.parametrize("options", [("--fail-on", "leek"), ("--fail-on", "drift"), ("--metric", "rmse")])
def test_a_gate_that_could_never_fail_is_refused(split, options):
    assert split[0](*options).exit_code == 2
