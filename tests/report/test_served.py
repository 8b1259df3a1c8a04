"""The queue of ``tabsift review``, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.reviews import decisions, read, run, serving


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def served(folder):
    run(f"example {folder}/loans.csv --rows 400")
    with serving("loans.csv --save r.csv", folder) as server:
        yield server


@pytest.fixture
def page(browser, served, folder):
    served.ask("/decisions", [[row, "", ""] for row in decisions(folder / "r.csv")])
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: served.query in request.url or errors.append(request.url))
    page.goto(served.address)
    yield page
    page.close()
    assert not errors


def listed(page):
    return [int(row) for row in page.locator("#suspects .row").all_text_contents()]


def held(page, path):
    """Keep requests for this path waiting, in the list that is returned."""
    routes = []
    page.route(f"**/{path}?*", lambda route: routes.append(route))
    return routes


def first(page, routes):
    """The first held request, once the browser has made it."""
    for _ in range(600):
        if routes:
            return routes[0]
        page.wait_for_timeout(50)
    pytest.fail("The page made no request.")


def test_decide_learn_and_reload(page, folder):
    assert "that the columns can reveal" in page.inner_text(".facts")
    expected = {}
    for key in "rkdrk":
        row = int(page.text_content('[aria-selected="true"] .row'))
        expected[row] = {"k": "keep", "d": "drop", "r": page.input_value("#label")}[key]
        page.keyboard.press(key)
    expect(page.locator("#saved")).to_have_text("Saved to r.csv")
    assert decisions(folder / "r.csv") == expected
    expect(page.locator(".facts")).to_contain_text("95% interval")

    with page.expect_response("**/decisions?*"):
        page.keyboard.press("u")
    expected.popitem()
    page.reload()
    assert listed(page)[:4] == list(expected) == list(decisions(folder / "r.csv"))
    assert page.text_content("#progress") == "4 decided: 1 keep, 2 relabel, 1 drop"
    assert all(
        fact in page.inner_text(".facts") for fact in ("Noise rate", "Errors probably left", "When to stop")
    )


def test_ranking_neither_blocks_a_key_nor_swaps_the_row_in_view(page, served, folder):
    rows, rankings = listed(page), held(page, "queue")
    for _ in range(3):
        page.keyboard.press("k")
        expect(page.locator("#saved")).to_have_text("Saved to r.csv")
    assert list(decisions(folder / "r.csv")) == rows[:3]

    other = next(
        label
        for label in page.locator("#label option").all_text_contents()
        if label != page.input_value("#label")
    )
    page.select_option("#label", other)
    before, answer = page.inner_text("#case"), served.queue()
    answer["cases"].reverse()
    first(page, rankings).fulfill(json=answer)
    expect(page.locator(".facts")).to_contain_text("95% interval")
    assert listed(page) == rows[:4] + [case["row"] for case in answer["cases"] if case["row"] != rows[3]]
    assert (page.inner_text("#case"), page.input_value("#label")) == (before, other)


def test_a_decision_shows_as_saved_only_once_it_is(page, folder):
    rows, saves = listed(page), held(page, "decisions")
    page.keyboard.type("dk")
    assert page.locator(".badge.saving").count() == 2
    assert page.text_content("#saved") == "2 decisions not saved yet"
    first(page, saves).abort()
    expect(page.locator("#unsaved")).to_contain_text("Not saved")
    assert decisions(folder / "r.csv") == {}

    page.unroute_all()
    expect(page.locator("#saved")).to_have_text("Saved to r.csv")
    assert decisions(folder / "r.csv") == {rows[0]: "drop", rows[1]: "keep"} and page.is_hidden("#unsaved")


def test_a_bulk_decision_and_a_loaded_review_reach_the_disk(page, folder):
    run(f"audit {folder}/loans.csv --top 400 --suspects earlier.csv")
    read("earlier.csv").tail(2).assign(decision="relabel").to_csv("earlier.csv", index=False)
    page.set_input_files("#picker", "earlier.csv")
    expect(page.locator("#said")).to_contain_text("Loaded 2 decisions")
    page.click("#all")
    ticked = [int(row) for row in page.locator("[aria-checked=true] .row").all_text_contents()]
    page.click("[data-bulk=keep]")
    expect(page.locator("#saved")).to_have_text("Saved to r.csv")
    assert decisions(folder / "r.csv") == decisions("earlier.csv") | dict.fromkeys(ticked, "keep")
    expect(page.locator("#case")).to_be_visible()
    page.click("#undo")
    expect(page.locator("#saved")).to_have_text("Saved to r.csv")
    assert decisions(folder / "r.csv") == decisions("earlier.csv")
