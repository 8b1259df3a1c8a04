import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tabsift.cli.main import main

ROWS = [
    f"r{row},{'xy'[row % 2]},{'pq'[row // 2 % 2]},{row // 4 % 3}.50,{'nyyn'[row % 4]}" for row in range(24)
]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("\n".join(["id,left,right,spare,class", *ROWS, "r24,x,p,0.50,", ""]))


def reduct(*arguments):
    return CliRunner().invoke(main, ["reduct", "in.csv", *arguments])


@pytest.mark.parametrize("method", ["reductsim", "quickreduct", "ant", "testors"])
def test_each_method_finds_the_columns_and_the_core(method):
    result = json.loads(reduct("--method", method, "--json").stdout)
    assert result["columns"] == result["core"] == ["left", "right"]
    assert (result["weights"] is not None) == (method == "reductsim")
    shown = reduct("--method", method).stdout
    assert "Kept 2 of 3 columns" in shown
    assert "every reduct needs: left, right" in shown
    assert ("Weight" in shown) == (method == "reductsim")


def test_output_keeps_every_row_as_it_was_read_and_is_not_replaced_unasked():
    assert reduct("--output", "out.csv").exit_code == 0
    lines = Path("out.csv").read_text().splitlines()
    assert (len(lines), lines[0], lines[2], lines[-1]) == (26, "id,left,right,class", "r1,y,p,y", "r24,x,p,")
    assert reduct("--output", "out.csv").exit_code == 2
    assert reduct("--output", "out.csv", "--force").exit_code == 0


def test_alternatives_are_shown():
    Path("in.csv").write_text("a,b,class\n" + "x,p,no\ny,q,yes\n" * 5)
    assert "1 column: b" in reduct("--method", "ant").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["--method", "c45"], "c45"), (["--param", "tolerance=5"], "tolerance")]
)
def test_bad_usage_names_its_cause(arguments, cause):
    result = reduct(*arguments)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_it_points_to_select_for_the_columns_that_a_model_needs(run):
    run("example few.csv --rows 100")
    assert "tabsift select FILE --only columns" in run("reduct few.csv --method quickreduct").stdout
