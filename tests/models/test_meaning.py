"""A model means the same by every route, and holds no more than it needs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from tabsift import C45, InputError, KNNClassifier, load_model, read_table, save_model
from tabsift.cli.main import main
from tabsift.io import ReadOptions, read_for_schema, read_source
from tabsift.models.schemas import read_schema, write_schema

X = np.random.default_rng(0).permutation(120) % 60
LABELS = np.where(X < 30, "low", "high")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


def write(name, spell, **more):
    pd.DataFrame({"my  x ": [spell(x) for x in X], **more, "label": LABELS}).to_csv(name, index=False)


#: How training and then new rows spell a value, and the options of training.
SPELLINGS = {
    "case": (
        lambda x: "no" if x < 30 else "yes" if x % 3 else "Yes",
        lambda x: " NO" if x < 30 else "YES.",
        "",
    ),
    "codes": (lambda x: f"{x // 10:03}", lambda x: f"{x // 10:03}", ""),
    "gaps": (lambda x: "ab"[x // 30], lambda x: "ab"[x // 30] if x % 5 else "?", ""),
    "sentinel": (lambda x: x / 2 if x % 7 else -999, lambda x: x / 2 if x % 2 else -999, "--missing -999"),
    "units": (lambda x: f"{x} lb", lambda x: f"{x}lbs", ""),
    "money": (lambda x: f"${x * 100:,}", lambda x: f"{x * 100:,} USD", ""),
    "percent": (lambda x: f"{x}%", lambda x: f"{x} %", ""),
    "decimal": (lambda x: f"{x},5", lambda x: f"{x},500", ""),
    "dates": (lambda x: f"{1 + x % 30}/{3 + x // 30}/2024", lambda x: f"{1 + x % 9}/{3 + x // 30}/24", ""),
    "times": (lambda x: f"{8 + x // 6}:{x % 6}0", lambda x: f"{8 + x // 6:02}:{x % 6}0:00", ""),
}


@pytest.mark.parametrize("case", SPELLINGS)
def test_the_command_and_python_agree(case, run):
    trained, new, options = SPELLINGS[case]
    write("t.csv", trained)
    write("new.csv", new)
    assert run(f"rules t.csv --method c45 --model m.json {options}").exit_code == 0
    said = json.loads(run("predict m.json new.csv --json").stdout)
    assert said["accuracy"] >= (0.7 if case in ("gaps", "sentinel") else 1)
    for frame in (pd.read_csv("new.csv"), pd.read_csv("new.csv", dtype=str)):
        explained = load_model("m.json").explain(frame)
        assert explained["prediction"].tolist() == said["predictions"]
        np.testing.assert_allclose(explained["probability"], said["probabilities"])


@pytest.mark.parametrize(
    ("trained", "new", "message"),
    [
        ("{} kg", "{} lb", "in lb, but was written in kg"),
        ("${}", "£{}", r"in £, but was written in \$"),
        ("{} m", "{} ms", "in ms, but was written in m "),
        ("{}%", "{}", "without a unit, but was written in %"),
        ("1{:02}", "1{:02}%", "in %, but was written without a unit"),
    ],
)
def test_another_unit_is_refused_by_every_route(trained, new, message, run):
    write("t.csv", trained.format)
    write("new.csv", new.format)
    save_model(model := C45().fit(*read_table("t.csv")), "m.json")
    assert run("predict m.json new.csv").exit_code == 2
    for predictor, frame in [
        (model, read_table("new.csv")[0]),
        (load_model("m.json"), pd.read_csv("new.csv")),
    ]:
        with pytest.raises(InputError, match=message):
            predictor.predict(frame)


def test_a_column_that_the_user_has_converted_is_accepted(run):
    write("t.csv", "{} kg".format)
    write("new.csv", lambda x: f"{2 * (x + 100)} lb")
    model = C45().fit(*read_table("t.csv"))
    new = read_table("new.csv")[0]
    assert model.predict(new / 2 - 100).tolist() == LABELS.tolist()


def test_an_ordered_column_survives_the_file(run):
    sizes = pd.Categorical.from_codes(X // 15, ["S", "M", "L", "XL"], ordered=True)
    save_model(C45().fit(pd.DataFrame({"size": sizes}), LABELS), "m.json")
    Path("new.csv").write_text("size,other\nxl,1\nM,2\n")
    assert json.loads(run("predict m.json new.csv --json").stdout)["predictions"] == ["high", "low"]
    assert "size <= M" in str(load_model("m.json").rules_)


def test_a_model_holds_only_what_it_reads(run):
    write(
        "t.csv", str, doctor=np.resize(["Dr Hidden", "Dr Secret"], 120), pay=np.resize([7654.5, 7655.5], 120)
    )
    run("rules t.csv --method c45 --model m.json")
    assert not any(secret in Path("m.json").read_text() for secret in ("Dr ", "765"))

    model = KNNClassifier().fit(pd.DataFrame({"doctor": ["Dr Kept", "None", "Dr Left"]}), list("aba"))
    save_model(KNNClassifier().learn(model.table_.take([0]), model._context()), "p.json")
    assert load_model("p.json").schema_.columns[0].categories == ("Dr Kept", "None")


@pytest.mark.parametrize(
    "command",
    [
        "audit t.csv --report out.html --suspects out.csv",
        "reduct t.csv --output out.csv",
        "select t.csv --method cnn --no-check --output out.csv --model out.json --report out.html",
        "rules t.csv --model out.json --report out.html",
        "predict m.json t.csv --output out.csv",
    ],
)
def test_an_ignored_column_is_in_no_output(command, run):
    write(
        "t.csv", lambda x: 59 - x if x == 3 else x, insured_as=[f"000-00-{1000 + 37 * n}" for n in range(120)]
    )
    save_model(C45().fit(*read_table("t.csv", ignore="insured_as")), "m.json")
    result = run(f"{command} --ignore insured_as --json")
    outputs = [result.output, *(path.read_text() for path in Path().glob("out.*"))]
    assert (result.exit_code, len(outputs)) == (0, 1 + command.count("out."))
    assert not any(secret in text for text in outputs for secret in ("insured_as", "000-00-"))


def test_a_numeric_target_survives_the_file_and_reads_new_rows(run):
    Path("t.csv").write_text("x;price\n1;1,5\n3;2,25\n1;7\n")
    Path("new.csv").write_text("price;x\n1,250;3\n;1\n")
    schema = read_source("t.csv", ReadOptions(target="price")).table.schema
    loaded = read_schema(json.loads(json.dumps(write_schema(schema, {0}))))
    assert (loaded.target.name, loaded.target.task, loaded.columns) == ("price", "numbers", schema.columns)
    np.testing.assert_array_equal(read_for_schema("new.csv", loaded).table.y, [1.25, np.nan])
