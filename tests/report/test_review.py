"""The audit's queue as a file, in a browser."""

import csv
import json
import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import tabsift
from tests.reviews import decisions, read as cells, run, write_prices


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("audited")):
        run("example loans.csv --rows 400")
        run("audit loans.csv --report audit.html --suspects blank.csv")
        run("audit loans.csv --report top.html --top 200")
    return folder


@pytest.fixture
def files(audited, _in_empty_folder):
    shutil.copytree(audited, ".", dirs_exist_ok=True)


@pytest.fixture
def page(files, visit):
    return visit("audit.html")


def download(page, name="review.csv"):
    with page.expect_download() as started:
        page.click("#download")
    started.value.save_as(name)
    return cells(name)


def saved(page):
    download(page)
    return decisions("review.csv")


def listed(page):
    return [int(row) for row in page.locator("#suspects .row").all_text_contents()]


def selected(page):
    return int(page.text_content('[aria-selected="true"] .row'))


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def third_class(at):
    """The class that is neither the label nor the suggestion on this line."""
    (third,) = {"approve", "decline", "review"} - set(cells("blank.csv").loc[at, ["label", "suggested"]])
    return third


def test_an_untouched_queue_downloads_the_review_file_itself(page):
    download(page)
    assert Path("review.csv").read_bytes() == Path("blank.csv").read_bytes()


def test_review_reload_download_and_apply(page):
    table, blank = cells("loans.csv"), cells("blank.csv")
    rows = blank["row"].astype(int).tolist()
    assert listed(page) == rows

    press(page, "krd")
    page.click("[data-decision=drop]")
    page.select_option("#label", third_class(4))
    page.click("[data-decision=relabel]")
    page.click(f"#row-{rows[8]}")
    press(page, ["ArrowDown", *"ddu"])
    page.reload()
    assert page.text_content("#progress") == f"6 of {len(rows)} decided: 1 keep, 2 relabel, 3 drop"
    assert selected(page) == rows[5]

    download(page, "loans-review.csv")
    run(page.text_content("#apply").removeprefix("tabsift"))
    table.loc[[rows[1], rows[4]], "decision"] = [blank.loc[1, "suggested"], third_class(4)]
    expected = table.drop([rows[2], rows[3], rows[9]]).reset_index(drop=True)
    pd.testing.assert_frame_equal(cells("loans-corrected.csv"), expected)


def test_the_class_shown_is_the_class_saved(page):
    blank, rows = cells("blank.csv"), listed(page)
    page.focus("#label")
    page.select_option("#label", third_class(0))
    press(page, "r")  # Also the first letter of the class "review".
    assert saved(page) == {rows[0]: third_class(0)}

    page.click(f"#row-{rows[0]}")
    assert page.input_value("#label") == third_class(0)
    page.select_option("#label", blank.loc[0, "suggested"])
    assert (saved(page), selected(page)) == ({rows[0]: blank.loc[0, "suggested"]}, rows[0])

    page.select_option("#label", blank.loc[0, "label"])
    assert saved(page) == {rows[0]: "keep"}
    assert "1 keep, 0 relabel" in page.text_content("#progress")


def test_a_label_can_be_typed_by_keyboard_alone(page):
    expected = {}
    for row, label, wanted in zip(
        listed(page), cells("blank.csv")["label"], ["decline", "review", "approve"], strict=False
    ):
        press(page, ["l", *wanted, "Enter"])  # Their letters include the keys of decisions.
        expected[row] = "keep" if wanted == label else wanted
    assert saved(page) == expected


def test_keys_in_a_filter_decide_nothing_and_arrows_leave_it_alone(page):
    page.focus("#given")
    page.keyboard.type("decline")
    rows = listed(page)
    assert (page.input_value("#given"), selected(page)) == ("decline", rows[0])
    press(page, ["ArrowDown"])
    assert (page.input_value("#given"), selected(page)) == ("decline", rows[1])
    press(page, "/kdr")
    assert "No row passes" in page.inner_text("#end")
    assert saved(page) == {}


def test_no_row_is_decided_unseen(page):
    rows = listed(page)
    page.dblclick("[data-decision=drop]")
    press(page, ["Space", "Enter"])
    assert page.text_content("#said") == f"Dropped row {rows[0]}."
    for _ in range(4):
        page.keyboard.down("k")
    page.keyboard.up("k")
    assert page.text_content("#said").startswith(f"Kept row {rows[1]} as")
    assert saved(page) == {rows[0]: "drop", rows[1]: "keep"}


def test_undo_speaks_can_be_redone_and_spares_earlier_visits(page):
    rows = listed(page)
    press(page, "d")
    page.reload()
    page.click(f"#row-{rows[0]}")
    press(page, "u")
    assert "nothing to undo" in page.text_content("#said") and saved(page) == {rows[0]: "drop"}

    press(page, "k")
    page.fill("#search", "nothing holds this")
    page.click("#undo")
    assert page.text_content("#said").startswith(f"Undo: kept row {rows[0]}")
    assert saved(page) == {rows[0]: "drop"}
    page.click("#redo")
    assert saved(page) == {rows[0]: "keep"}
    page.fill("#search", str(rows[0]))
    page.click("#clear")
    assert saved(page) == {}


def test_decisions_from_a_longer_page_are_in_the_download(page, visit):
    longer = visit("top.html")
    row = listed(longer)[150]
    assert row not in listed(page)
    longer.click(f"#row-{row}")
    press(longer, "r")
    page.reload()
    assert saved(page) == saved(longer) != {}
    download(page)
    assert json.loads(run("apply loans.csv review.csv --output o.csv --json").stdout)["relabelled"] == [row]


def test_unflagged_rows_are_told_from_flagged_ones(files, visit):
    page, n_flagged = visit("top.html"), len(cells("blank.csv"))
    assert page.locator("#suspects .flagged").count() == n_flagged
    looks = "row => getComputedStyle(row.querySelector('.badge')).backgroundColor"
    items = page.locator("#suspects li")
    assert items.first.evaluate(looks) != items.last.evaluate(looks)
    assert page.inner_text("#standing").startswith("Flagged")
    page.locator("#suspects .unflagged").last.click()
    assert page.inner_text("#standing").startswith("Not flagged") and "point to" not in page.inner_text(
        "#title"
    )
    assert download(page)["reason"].all()
    for claim in ("probably wrong", "likely wrong", "likely to be wrong", "99%"):
        assert claim not in page.inner_text("body")
    assert "1.00" not in page.locator(".badge").all_text_contents()


def test_a_table_without_flags_still_has_a_queue(visit):
    rng = np.random.default_rng(0)
    tabsift.write_report(tabsift.audit(rng.random((200, 3)), rng.integers(0, 2, 200)), "audit.html")
    page = visit("audit.html")
    assert len(listed(page)) == 50 and page.locator("#suspects .flagged").count() == 0
    assert "most doubtful rows all the same" in page.inner_text("header")
    assert page.locator("#suspects .spot").count() > 0
    page.check("#all")
    assert page.locator(".spot[aria-checked=true]").count() == 0


def test_a_search_finds_a_row_by_number_and_shows_a_matching_cell(files, visit):
    page, table = visit("top.html"), cells("loans.csv")
    row = next(row for row in listed(page)[100:] if str(row) in table.loc[listed(page)[:100], "age"].values)
    page.fill("#search", str(row))
    assert selected(page) == row and len(listed(page)) > 1
    assert all(other == row or str(row) in table.loc[other].values for other in listed(page))

    compared = page.locator("#comparison tbody th").all_text_contents()
    name = next(
        name for name in table.columns[1:-1] if name not in compared and len(table.loc[row, name]) > 3
    )
    page.fill("#search", table.loc[row, name])
    expect(page.locator("#cells div", has_text=name).locator("mark").first).to_be_visible()
    assert dict(
        zip(*(page.locator(f"#cells {tag}").all_text_contents() for tag in ("dt", "dd")), strict=True)
    ) == {name: cell or "–" for name, cell in table.loc[row].drop("decision").items()}


def test_sorting_keeps_the_selected_row_and_filters_narrow_the_queue(page):
    blank = cells("blank.csv").astype({"row": int})
    page.click(f"#row-{blank.loc[5, 'row']}")
    page.select_option("#order", "row")
    assert (listed(page), selected(page)) == (sorted(blank["row"]), blank.loc[5, "row"])
    page.select_option("#given", "approve")
    approved = sorted(blank.loc[blank["label"] == "approve", "row"])
    page.select_option("#state", "undecided")
    page.click(f"#row-{approved[0]}")
    press(page, "k")
    assert (listed(page), selected(page)) == (approved[1:], approved[1])
    assert len(download(page)) == len(blank)


def test_the_queue_has_an_end(page):
    rows = listed(page)
    page.click(f"#row-{rows[-1]}")
    press(page, "kd")
    assert saved(page) == {rows[-1]: "keep"}
    assert f"{len(rows) - 1} rows above are still undecided" in page.inner_text("#end")
    page.click("#back")
    assert selected(page) == rows[0]


def test_a_file_says_when_review_stops_paying(files, visit):
    page = visit("top.html")
    press(page, "rr" + "k" * 18)
    assert "2 proved wrong. Reviewing still pays" in page.inner_text("#yield")
    press(page, "k")
    assert "unlikely to pay" in page.inner_text("#yield")


def test_equal_rows_are_shown_with_their_labels(visit):
    loans = tabsift.make_loans(200, noise=0)
    X, y = pd.concat([loans.X, loans.X[3:4]]), [*loans.y, other := min(set(loans.y) - {loans.y[3]})]
    tabsift.write_report(tabsift.audit(X.drop(columns=X.columns[0]), y), "audit.html")
    text = " ".join(visit("audit.html").inner_text("#conflicts li").split())
    assert text.startswith(f"{loans.y[3]} in row 3 {other} in row 200") and " = " in text


def test_on_a_phone_a_tapped_row_and_the_column_names_stay_in_view(files, visit):
    page = visit("audit.html", width=375)
    page.set_viewport_size({"width": 375, "height": 667})
    page.click(f"#row-{listed(page)[3]}")
    for part in ("#title", "[data-decision=drop]"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    name = page.locator("#comparison tbody th").first
    left = name.bounding_box()["x"]
    assert page.eval_on_selector("#case .scroll", "box => ((box.scrollLeft = 999), box.scrollLeft)") > 50
    assert name.bounding_box()["x"] == pytest.approx(left, abs=1)


def test_rows_are_accepted_or_rejected_in_bulk_with_one_undo(page):
    blank, rows = cells("blank.csv").astype({"row": int}), listed(page)
    page.click(f"#row-{rows[1]} .tick")
    page.click(f"#row-{rows[3]} .tick", modifiers=["Shift"])
    page.click("[data-bulk=keep]")
    kept = dict.fromkeys(rows[1:4], "keep")
    page.select_option("#given", "approve")
    page.check("#all")
    page.click("[data-bulk=relabel]")
    assert saved(page) == dict(blank.loc[blank["label"] == "approve", ["row", "suggested"]].values) | kept
    press(page, "u")
    assert saved(page) == kept


@pytest.mark.parametrize(
    "options", [{}, {"sep": ";", "encoding": "utf-8-sig"}, {"sep": "\t", "encoding": "utf-16"}]
)
def test_a_review_is_loaded_as_one_step(page, options):
    blank, rows = cells("blank.csv"), listed(page)
    blank.loc[:2, "decision"] = [" Relabel", "DROP", "keep"]
    blank.loc[0, "suggested"] = third_class(0).title()
    blank[::-1].iloc[:, ::-1].to_csv("earlier.csv", index=False, lineterminator="\r\n", **options)
    press(page, "k")
    page.set_input_files("#picker", "earlier.csv")
    expect(page.locator("#said")).to_contain_text(
        f"3 decisions from earlier.csv, replacing yours on row {rows[0]}"
    )
    assert (saved(page), selected(page)) == (
        {rows[0]: third_class(0), rows[1]: "drop", rows[2]: "keep"},
        rows[3],
    )
    press(page, "u")
    assert saved(page) == {rows[0]: "keep"}


def test_a_foreign_or_damaged_review_is_not_loaded(page):
    review = cells("blank.csv").assign(decision="relabel")
    for damaged, message in [
        (cells("loans.csv"), "not a review"),
        (review.rename(columns=lambda name: name.replace("-v2:", "-v2:0")), "another table"),
        (review.assign(row=np.roll(review["row"], 1)), "parted from its row"),
        (review.assign(suggested="maybe"), "not a label of the table"),
        (review.assign(decision="dorp"), "has the decision"),
    ]:
        damaged.to_csv("damaged.csv", index=False)
        page.set_input_files("#picker", "damaged.csv")
        expect(page.locator("#said")).to_contain_text(message)
    assert saved(page) == {}


def test_an_audit_that_has_learned_shows_its_estimates_and_keeps_its_answers(page, visit):
    press(page, "krd")
    earlier = saved(page)
    page.evaluate("localStorage.clear()")
    run("audit loans.csv --reviewed review.csv --report later.html")
    later = visit("later.html")
    assert "95% interval" in later.inner_text(".facts") and saved(later) == earlier


def test_a_number_is_corrected(visit):
    table = write_prices()
    run("audit p.csv --target price --report audit.html --top 5")
    page = visit("audit.html")
    assert selected(page) == 7
    assert page.locator("#cells dd").all_text_contents() == table.loc[7, ["area", "rooms"]].tolist()
    press(page, ["l", *"1,234", "Enter"])
    assert "may mean 1234 or 1.234" in page.text_content("#said") and selected(page) == 7
    page.fill("#label", "1234,5")
    press(page, "r")
    page.click("#row-7")
    page.fill("#label", "soon")
    page.click("#title")
    assert (page.input_value("#label"), saved(page)) == ("1234.5", {7: "1234.5"})
    run("apply p.csv review.csv --output o.csv")
    table.loc[7, "price"] = "1234.5"
    pd.testing.assert_frame_equal(cells("o.csv"), table)


def test_a_suspect_stands_beside_its_similar_rows(page):
    table = cells("loans.csv")
    heads, labels, *features = (
        row.locator("th, td").all_text_contents() for row in page.locator("#comparison tr").all()
    )
    rows = [int(head.removeprefix("Row ")) for head in heads[1:]]
    assert labels[1:] == table.loc[rows, "decision"].tolist()
    assert labels[1] != labels[2]
    assert len(features) >= 8
    for name, *shown in features:
        assert shown == [cell or "–" for cell in table.loc[rows, name]]


def test_decisions_reach_other_tabs_but_no_other_table(page, visit):
    second = visit("audit.html")
    page.keyboard.press("d")
    second.wait_for_selector(".badge.drop")

    changed = cells("loans.csv")
    changed.loc[0, "age"] = "18"
    changed.to_csv("loans.csv", index=False)
    run("audit loans.csv --report audit.html --force")
    page.reload()
    assert page.text_content("#progress").startswith("0 of")


def test_awkward_labels_and_cells_come_back_whole(visit):
    labels = ["=1+1", "007", 'a,"b"\nñ', "</script><script>alert(1)</script>"]
    rng = np.random.default_rng(0)
    truth = np.arange(200) % 4
    given = np.where(np.arange(200) < 12, (truth + 1) % 4, truth)
    table = pd.DataFrame(
        {
            "x": (truth + rng.normal(0, 0.1, 200)).round(3),
            "@note": rng.choice(["=cmd()", "<!--", "y" * 2000], 200),
            "class": np.array(labels)[given],
        }
    )
    table.loc[3, "class"] = ""  # An unlabelled row shifts the audit's positions against the file's.
    table.to_csv("odd.csv", index=False)
    flagged = json.loads(run("audit odd.csv --report audit.html --json").stdout)["flagged"]
    assert flagged == [row for row in range(12) if row != 3]

    page = visit("audit.html")
    for _ in flagged:
        page.keyboard.press("r")
    download(page)
    with Path("review.csv").open(encoding="utf-8", newline="") as review:
        assert not [cell for line in csv.reader(review) for cell in line if cell.startswith(("=", "@"))]
    run("apply odd.csv review.csv --output mended.csv")
    expected = cells("odd.csv")
    expected.loc[flagged, "class"] = np.array(labels)[truth[flagged]]
    pd.testing.assert_frame_equal(cells("mended.csv"), expected)


def test_the_queue_works_in_a_notebook_and_says_that_it_cannot_save(visit):
    loans = tabsift.make_loans(400)
    found = tabsift.audit(loans.X, loans.y)
    Path("notebook.html").write_text(f"<meta charset=utf-8>{found._repr_html_()}", encoding="utf-8")
    page = visit("notebook.html")
    frame = page.frames[1]
    frame.click("[data-decision=drop]")
    assert frame.is_visible("#unsaved")
    with page.expect_download() as started:
        frame.click("#download")
    review = cells(started.value.path())
    assert review.loc[review["decision"] == "drop", "row"].tolist() == [str(found.suspects[0])]
