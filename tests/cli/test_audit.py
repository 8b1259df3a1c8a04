"""``tabsift audit`` and ``tabsift apply``, with the review that passes between them."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

from tabsift.cli.main import main

UNLABELLED, WRONG = [0, 50], [4, 11, 100]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command, code=0):
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def write_table(classes=("cat", "dog"), **more):
    rng, codes = np.random.default_rng(0), (np.arange(120) >= 60).astype(int)
    table = pd.DataFrame(
        rng.normal(2.5 * codes[:, None], 1, (120, 5)), columns=["p", "q", "r", "Decision", "row"]
    )
    codes[WRONG] = 1 - codes[WRONG]
    table = table.map("{:.3f}".format).assign(
        kind=np.array(classes)[codes], id=[f"n{n}" for n in range(120)], **more
    )
    table.loc[UNLABELLED, "kind"] = ""
    table.to_csv("t.csv", index=False)
    return read("t.csv")


def reviewed(decisions, options=""):
    run(f"audit t.csv --target kind --suspects r.csv {options}")
    review = read("r.csv")
    return review.assign(decision=[decisions.get(int(row), "") for row in review["row"]])


def refused(review):
    review.to_csv("r.csv", index=False)
    message = run("apply t.csv r.csv --output o.csv", 2).stderr
    assert not Path("o.csv").exists()
    return message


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


@pytest.mark.parametrize("saved", ["comma", "semicolon", "workbook"])
def test_decisions_survive_a_spreadsheet(saved):
    table = write_table()
    review = reviewed({4: " Relabel", 11: "DROP", 100: "keep"}, "--top 5").sort_values("row").iloc[:, ::-1]
    name = "r.xlsx" if saved == "workbook" else "r.csv"
    if saved == "workbook":
        book = openpyxl.Workbook()
        for line in [list(review), *review.astype({"row": float, "score": float}).to_numpy().tolist()]:
            book.active.append(line)
        book.save(name)
    else:
        separator = ";" if saved == "semicolon" else ","
        review.to_csv(name, index=False, sep=separator, encoding="utf-8-sig", lineterminator="\r\n")
    done = json.loads(run(f"apply t.csv {name} --output o.csv --json").stdout)
    assert (done["relabelled"], done["dropped"], done["kept"], len(done["undecided"])) == (
        [4],
        [11],
        [100],
        2,
    )
    table.loc[4, "kind"] = "cat"
    assert read("o.csv").equals(table.drop(11).reset_index(drop=True))


@pytest.mark.parametrize(
    "classes", [("=1+1", "@home"), ("'a", "a"), ("1-2", "3/4"), ("01", "02"), ("-1", "1")]
)
def test_users_text_stays_text_and_comes_back(classes):
    table = write_table(classes, **{"=sum(A1)": [f" =cmd|{n % 3}" for n in range(120)]})
    review = reviewed(dict.fromkeys(WRONG, "relabel"))
    for cell in [*review, *review.to_numpy().ravel()]:
        assert cell.strip()[:1] not in ("=", "@") and cell not in ("1-2", "3/4", "01")
    review.to_csv("r.csv", index=False)
    run("apply t.csv r.csv --output o.csv")
    table.loc[WRONG, "kind"] = [classes[0], classes[0], classes[1]]
    assert read("o.csv").equals(table)


@pytest.mark.parametrize("first", ["=1+1", "'a"])
def test_a_workbook_review_holds_no_formula(first):
    write_table((first, "a"))
    run("audit t.csv --target kind --suspects r.xlsx")
    book = openpyxl.load_workbook("r.xlsx")
    assert all(cell.data_type != "f" for line in book.active for cell in line)
    for line in list(book.active)[1:]:
        line[1].value = "relabel"
    book.save("r.xlsx")
    run("apply t.csv r.xlsx --output o.csv")
    assert read("o.csv")["kind"][WRONG].tolist() == [first, first, "a"]


@pytest.mark.parametrize("change", ["cell", "order", "shorter"])
def test_a_review_of_another_table_is_refused(change):
    table = write_table()
    review = reviewed({11: "drop"})
    changed = {"cell": table.replace("n77", "n777"), "order": table[::-1], "shorter": table[:-1]}[change]
    changed.to_csv("t.csv", index=False)
    assert "another table" in refused(review)


def test_the_same_table_saved_differently_is_accepted():
    table = write_table()
    reviewed({11: "drop"}).to_csv("r.csv", index=False)
    table.to_csv("t.csv", index=False, sep="\t", encoding="utf-8-sig", lineterminator="\r\n")
    assert "dropped 1" in run("apply t.csv r.csv --output o.csv").stdout


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda review: review.assign(decision="dorp"), "Did you mean 'drop'"),
        (lambda review: review.assign(suggested="dgo"), "--new-classes"),
        (lambda review: review.assign(suggested=""), "cell is empty"),
        (lambda review: review.assign(row=np.roll(review["row"], 1)), "some of the columns sorted"),
        (lambda review: pd.concat([review, review.assign(decision="drop")]), "appears twice"),
        (lambda review: review.drop(columns="decision"), "lost its column 'decision'"),
        (lambda review: review.iloc[:, :-1], "not a review"),
        (lambda review: review.replace(r"^(r\d+)-.*", r"\1-00000000", regex=True), "does not belong"),
        (lambda review: review.rename(columns=lambda name: name.replace("-v2:", "-v3:")), "version 3"),
    ],
)
def test_a_damaged_review_is_explained(damage, message):
    write_table()
    assert message in refused(damage(reviewed({4: "relabel"})))


def test_a_new_class_can_be_allowed():
    write_table()
    reviewed({4: "relabel"}).assign(suggested="fox").to_csv("r.csv", index=False)
    run("apply t.csv r.csv --output o.csv --new-classes")
    assert read("o.csv")["kind"][4] == "fox"


def test_with_no_flag_the_review_is_a_queue_that_changes_nothing_undecided():
    write_table().drop(WRONG).to_csv("t.csv", index=False)
    run("audit t.csv --target kind --suspects r.csv")
    assert len(read("r.csv")) == 50
    run("apply t.csv r.csv --output o.csv")
    assert read("o.csv").equals(read("t.csv"))


def test_no_file_is_lost():
    write_table()
    reviewed({})
    before = {name: Path(name).read_bytes() for name in ("t.csv", "r.csv")}
    assert "--force" in run("audit t.csv --target kind --suspects r.csv", 2).stderr
    run("audit t.csv --target kind --suspects t.csv --force", 2)
    run("audit t.csv --target kind --suspects o.csv --output o.csv", 2)
    run("apply t.csv r.csv --output r.csv --force", 2)
    run("apply t.csv r.csv --output t.csv", 2)
    assert before == {path.name: path.read_bytes() for path in Path().iterdir()}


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


@pytest.mark.parametrize("decision", ["", "keep", "relabel"])
def test_a_class_typed_under_label_is_not_passed_over(decision):
    write_table()
    review = reviewed({4: decision})
    review.loc[review["row"] == "4", ["label", "suggested"]] = ["cat", "dog"]
    review.to_csv("r.csv", index=False)
    assert "'label' changed to 'cat'" in run("apply t.csv r.csv --output o.csv", 2).stderr
    assert not Path("o.csv").exists()
