"""The audit's queue, in a browser."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tabsift


@pytest.fixture
def page(run, visit):
    run("example loans.csv --rows 400")
    run("audit loans.csv --report audit.html --suspects blank.csv")
    return visit("audit.html")


def cells(file):
    return pd.read_csv(file, dtype=str, keep_default_na=False)


def download(page, name="review.csv"):
    with page.expect_download() as started:
        page.click("#download")
    started.value.save_as(name)
    return cells(name)


def listed(page):
    return [int(row) for row in page.locator("#suspects .row").all_text_contents()]


def selected(page):
    return int(page.text_content('[aria-selected="true"] .row'))


def test_an_untouched_queue_downloads_the_review_file_itself(page):
    download(page)
    assert Path("review.csv").read_bytes() == Path("blank.csv").read_bytes()


def test_review_reload_download_and_apply(page, run):
    table, blank = cells("loans.csv"), cells("blank.csv")
    rows = blank["row"].astype(int).tolist()
    assert listed(page) == rows
    (third_class,) = set(table["decision"]) - set(blank.loc[4, ["label", "suggested"]])

    for key in "krd":
        page.keyboard.press(key)
    page.click("[data-decision=drop]")
    page.select_option("#label", third_class)
    page.click("[data-decision=relabel]")
    page.click(f"#row-{rows[8]}")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("d")
    page.keyboard.press("d")
    page.keyboard.press("u")
    page.reload()
    assert page.text_content("#progress") == f"6 of {len(rows)} decided: 1 keep, 2 relabel, 3 drop"
    assert selected(page) == rows[5]

    download(page)
    run(page.text_content(".next code").removeprefix("tabsift").replace("loans-review", "review"))
    table.loc[[rows[1], rows[4]], "decision"] = [blank.loc[1, "suggested"], third_class]
    expected = table.drop([rows[2], rows[3], rows[9]]).reset_index(drop=True)
    pd.testing.assert_frame_equal(cells("loans-corrected.csv"), expected)


def test_a_label_can_be_picked_by_keyboard_alone(page):
    page.keyboard.press("l")
    wanted = "review" if page.input_value("#label") == "decline" else "decline"
    page.keyboard.press(wanted[0])  # Also the key of a decision, which must not fire here.
    page.keyboard.press("Enter")
    review = download(page)
    assert review.loc[review["decision"] != "", ["decision", "suggested"]].values.tolist() == [
        ["relabel", wanted]
    ]


def test_sorting_and_filtering(page):
    blank = cells("blank.csv").astype({"row": int})
    page.select_option("#order", "row")
    assert listed(page) == sorted(blank["row"])
    page.select_option("#given", "approve")
    approved = sorted(blank.loc[blank["label"] == "approve", "row"])
    assert listed(page) == approved

    page.select_option("#state", "undecided")
    page.press("#state", "k")  # Decides, rather than jumping to the filter "Kept".
    assert (listed(page), selected(page)) == (approved[1:], approved[1])

    page.keyboard.press("/")
    page.keyboard.type(f"syn-{approved[2] + 1:06}")
    assert listed(page) == [approved[2]]
    page.keyboard.type("kdr")
    assert page.is_visible("#nothing")
    review = download(page)
    assert (len(review), (review["decision"] != "").sum()) == (len(blank), 1)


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


def test_decisions_reach_other_tabs_but_no_other_table(page, run, visit):
    second = visit("audit.html")
    page.keyboard.press("d")
    second.wait_for_selector(".badge.drop")

    changed = cells("loans.csv")
    changed.loc[0, "age"] = "18"
    changed.to_csv("loans.csv", index=False)
    run("audit loans.csv --report audit.html --force")
    page.reload()
    assert page.text_content("#progress").startswith("0 of")


def test_awkward_labels_and_cells_come_back_whole(run, visit):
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
