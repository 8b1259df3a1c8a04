import json

import click
from click.testing import CliRunner

from tabsift.cli.main import main
from tabsift.cli.reading import open_source, reading_options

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
