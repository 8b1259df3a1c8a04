"""The review file, from ``tabsift audit`` through a spreadsheet to ``tabsift apply``."""

import json
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.reviews import WRONG, read, run, write_prices, write_table

VERSION_1 = Path(__file__).with_name("version1")


def reviewed(decisions, options=""):
    run(f"audit t.csv --target kind --suspects r.csv --force {options}")
    review = read("r.csv")
    return review.assign(decision=[decisions.get(int(row), "") for row in review["row"]])


def refused(review, table="t.csv"):
    review.to_csv("r.csv", index=False)
    message = run(f"apply {table} r.csv --output o.csv", 2).stderr
    assert not Path("o.csv").exists()
    return message


def applied(arguments):
    return json.loads(run(f"apply {arguments} --output o.csv --force --json").stdout)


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


def test_an_empty_review_applies_to_its_own_table():
    write_table()
    reviewed({}).head(0).to_csv("r.csv", index=False)
    run("apply t.csv r.csv --output o.csv")
    assert Path("o.csv").read_bytes() == Path("t.csv").read_bytes()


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


@pytest.mark.parametrize("decision", ["", "keep", "relabel"])
def test_a_class_typed_under_label_is_not_passed_over(decision):
    write_table()
    review = reviewed({4: decision})
    review.loc[review["row"] == "4", ["label", "suggested"]] = ["cat", "dog"]
    review.to_csv("r.csv", index=False)
    assert "'label' changed to 'cat'" in run("apply t.csv r.csv --output o.csv", 2).stderr
    assert not Path("o.csv").exists()


def test_a_relabel_to_the_given_label_is_no_change():
    write_table()
    review = reviewed({4: "relabel"})
    review.assign(suggested=review["label"].str.upper()).to_csv("r.csv", index=False)
    done = applied("t.csv r.csv")
    assert (done["kept"], done["relabelled"]) == ([4], [])
    assert Path("o.csv").read_bytes() == Path("t.csv").read_bytes()


def test_several_reviews_are_joined_and_their_disagreements_named():
    table = write_table()
    blank = reviewed({}).set_index("row", drop=False)
    for name, decided in {
        "ana": {"4": "relabel", "11": "drop"},
        "ben": {"4": "relabel", "100": "drop"},
    }.items():
        blank.assign(decision=pd.Series(decided)).to_csv(f"{name}.csv", index=False)
    done = applied("t.csv ana.csv ben.csv")
    assert (done["relabelled"], done["dropped"], done["undecided"]) == ([4], [11, 100], [])

    blank.assign(decision=pd.Series({"4": "keep", "11": "drop"})).to_csv("cy.csv", index=False)
    message = run("apply t.csv ana.csv ben.csv cy.csv --output new.csv", 2).stderr
    assert "Row 4: ana.csv says relabel to 'cat'; ben.csv says relabel to 'cat'; cy.csv says keep" in message
    assert "Row 11" not in message and not Path("new.csv").exists()
    assert applied("t.csv ana.csv ben.csv cy.csv --skip-disputed")["disputed"] == [4]
    assert read("o.csv").equals(table.drop([11, 100]).reset_index(drop=True))
    assert "would replace" in run("apply t.csv ana.csv ben.csv --output ben.csv --force", 2).stderr


def test_a_review_carries_its_reading_options():
    table = write_table(("yes", "no"))
    table.loc[[20, 21, 22], "kind"] = "Yes"
    table.to_csv("t.csv", index=False, header=False)
    run("audit t.csv --header-row 0 --keep-case --top 118 --suspects r.csv")
    review = read("r.csv").query("row == '4'").assign(decision="relabel", suggested="Yes")
    review.rename(columns=str.upper).to_csv("r.csv", index=False)
    applied("t.csv r.csv")
    table.loc[4, "kind"] = "Yes"
    assert Path("o.csv").read_text() == table.to_csv(index=False, header=False)


def test_an_ignored_column_is_only_in_the_corrected_table():
    write_table(ssn=[f"secret-{n % 7}" for n in range(120)])
    reviewed({11: "drop"}, "--ignore ssn --report r.html").to_csv("r.csv", index=False)
    for name in ("r.csv", "r.html"):
        assert "secret-" not in (text := Path(name).read_text(encoding="utf-8")) and "ssn" not in text
    applied("t.csv r.csv")
    assert read("o.csv").equals(read("t.csv").drop(11).reset_index(drop=True))


@pytest.mark.parametrize(
    ("review", "changed", "dropped"),
    [
        ("vowels-keep-case", {1: "hId", 0: "hid"}, 39),
        ("vowels-merged", {35: "hId", 31: "had"}, 14),
        ("answers-keep-case", {1: "no", 3: "yes"}, 6),
        ("sizes", {1: "2.5", 0: "1.5"}, 24),
    ],
)
def test_a_review_of_version_1_applies_without_its_options(review, changed, dropped):
    shutil.copy(VERSION_1 / f"{review.partition('-')[0]}.csv", "t.csv")
    shutil.copy(VERSION_1 / f"{review}-review.csv", "r.csv")
    applied("t.csv r.csv")
    expected = read("t.csv")
    expected.loc[list(changed), "kind"] = list(changed.values())
    assert read("o.csv").equals(expected.drop(dropped).reset_index(drop=True))


@pytest.mark.parametrize("name", ["spaces", "sparse", "sums"])
def test_a_review_of_version_1_reaches_rows_that_now_read_differently(name):
    """Its lines decide, in turn, to relabel, drop and keep, and quote each row's id."""
    shutil.copy(VERSION_1 / f"{name}.csv", "t.csv")
    shutil.copy(VERSION_1 / f"{name}-review.csv", "r.csv")
    review, lines = read("r.csv"), Path("t.csv").read_text().splitlines()
    relabelled, dropped = (next(x for x in lines if x.startswith(f"{case},")) for case in review["id"][:2])
    lines.remove(dropped)
    lines[lines.index(relabelled)] = relabelled.removesuffix(review["label"][0]) + review["suggested"][0]
    applied("t.csv r.csv")
    assert Path("o.csv").read_text().splitlines() == lines

    Path("t.csv").write_text(Path("t.csv").read_text().replace("P20,", "P99,"))
    Path("o.csv").unlink()
    assert "another table" in refused(review)


def test_a_review_of_version_1_fits_sparse_rows_that_leave_out_a_date():
    shutil.copy(VERSION_1 / "dates.arff", "t.arff")
    read(VERSION_1 / "dates-review.csv").assign(decision=["drop", "", "keep"]).to_csv("r.csv", index=False)
    run("apply t.arff r.csv --output o.arff")
    lines = Path("t.arff").read_text().splitlines()
    lines.remove("{0 2020-01-01,1 2.8,2 large}")
    assert Path("o.arff").read_text().splitlines() == lines


def test_an_undone_slip_keeps_every_digit():
    area = np.random.default_rng(0).uniform(50, 200, 300)
    price = (area * np.random.default_rng(1).normal(200, 5, 300)).round(2)
    meant, price[7] = price[7], round(10 * price[7], 2)
    pd.DataFrame({"area": area, "price": price}).to_csv("p.csv", index=False)
    run("audit p.csv --target price --top 1 --suspects r.csv")
    assert float(read("r.csv").loc[0, "suggested"]) == meant


def test_a_corrected_number_is_read_as_its_spreadsheet_wrote_it():
    table = write_prices()
    run("audit p.csv --target price --top 1 --suspects r.csv")
    review = read("r.csv").assign(decision="relabel")
    assert review[["row", "label"]].values.tolist() == [["7", table.loc[7, "price"]]]
    assert float(review.loc[0, "low"]) < float(review.loc[0, "expected"]) < float(review.loc[0, "high"])
    assert review.loc[0, "slip"] == "decimal point"
    with_commas = review.replace(r"^(\d+)\.(\d+)$", r"\1,\2", regex=True)
    for saved, typed, meant in [
        (review, "1.234", 1.234),
        (review, "$1,234.50", 1234.5),
        (review, "12,5", 12.5),
        (review, "-3", -3),
        (review.assign(label=f"{float(review.loc[0, 'label']):,}"), "1,234", 1234),
        (with_commas, "1,234", 1.234),
        (with_commas, "1.234,5", 1234.5),
    ]:
        saved.assign(suggested=typed).to_csv("r.csv", index=False, sep=";")
        applied("p.csv r.csv")
        assert float(read("o.csv").loc[7, "price"]) == meant
        assert read("o.csv").drop(7).equals(table.drop(7))

    Path("o.csv").unlink()
    assert "may mean 1234 or 1.234" in refused(review.assign(suggested="1,234"), "p.csv")
    assert "may mean" in refused(with_commas.assign(suggested="1.234"), "p.csv")
    assert "not a number" in refused(review.assign(suggested="inf"), "p.csv")
    assert "'label' changed" in refused(review.assign(label="2000", decision=""), "p.csv")
