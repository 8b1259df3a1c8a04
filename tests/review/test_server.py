"""``tabsift review`` as a process: whom it answers, and what a kill leaves."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from threading import Event

import psutil
import pytest

from tests.reviews import WRONG, decisions, read, run, serving, write_table

DROP = [[4, "drop", ""]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def served(folder):
    write_table(path=folder / "t.csv")
    with serving("t.csv --save r.csv", folder) as server:
        yield server


@pytest.fixture
def guarded(served, folder):
    """The server, in a test that must not change its review."""
    before = (folder / "r.csv").read_bytes()
    yield served
    assert (folder / "r.csv").read_bytes() == before


def test_it_listens_on_loopback_only(served):
    connections = psutil.Process(served.process.pid).net_connections()
    listening = [tuple(found.laddr) for found in connections if found.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", served.port)]


@pytest.mark.parametrize(("path", "body"), [("/", None), ("/queue", None), ("/decisions", DROP)])
def test_every_request_needs_the_token_and_its_own_host_and_origin(guarded, path, body):
    port = guarded.port
    for wrong in [
        *(
            {"query": query}
            for query in ("", "token=", guarded.query[:-1], guarded.query + "x", "token=%C3%A9")
        ),
        *(
            {"Host": host}
            for host in (f"other.test:{port}", f"localhost.other.test:{port}", "127.0.0.1:1", "")
        ),
        *({"Origin": origin} for origin in ("http://other.test", "null", "http://127.0.0.1:1")),
    ]:
        status, _, text = guarded.ask(path, body, **wrong)
        assert status == 403 and "dog" not in text and guarded.query not in text, wrong


def test_its_own_page_is_answered_and_kept_private(guarded):
    host = f"localhost:{guarded.port}"
    status, headers, text = guarded.ask(Host=host, Origin=f"http://{host}")
    assert status == 200 and "Review queue" in text and guarded.query not in text
    assert headers["Cache-Control"] == "no-store"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in headers


@pytest.mark.parametrize("path", ["/t.csv", "/r.csv", "/static/t.csv", "/../t.csv"])
def test_no_file_is_served(guarded, path):
    assert guarded.ask(path)[0] == 404


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("{", 400, ""),
        ({"4": "drop"}, 400, "a list of"),
        ([[True, "drop", ""]], 400, "a list of"),
        ([*DROP, [50, "drop", ""]], 409, "no labelled row 50"),
        ([[-1, "drop", ""]], 409, "no labelled row"),
        ([[10**30, "drop", ""]], 409, "no labelled row"),
        ([[4, "dorp", ""]], 409, "Did you mean 'drop'"),
        ([*DROP, [11, "relabel", "fox"]], 409, "not a class"),
    ],
)
def test_a_bad_request_saves_nothing(guarded, body, status, message):
    answer = guarded.ask("/decisions", body)
    assert answer[0] == status and message in answer[2]


def test_a_form_cannot_decide(guarded):
    assert guarded.ask("/decisions", DROP, Content_Type="text/plain")[0] == 415


def test_decisions_sent_at_once_are_all_saved_and_learned_from(served, folder):
    rows = range(60, 76)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda row: served.ask("/decisions", [[row, "keep", ""]])[0], rows)) == {204}
    assert decisions(folder / "r.csv") == dict.fromkeys(rows, "keep")
    answer = served.queue()
    assert {case["row"] for case in answer["cases"]}.isdisjoint(rows)
    assert "95% interval" in answer["facts"][1][2]


def test_one_review_has_one_server(guarded, folder):
    assert "Another `tabsift review`" in run(f"review {folder}/t.csv --save {folder}/r.csv", 2).stderr


def test_a_kill_loses_nothing_and_the_review_resumes():
    table = write_table(ssn=[f"secret-{n % 7}" for n in range(120)])
    confirmed, enough = {}, Event()

    def decide_on(server):
        with suppress(OSError, HTTPException):
            for row in range(61, 100):
                assert server.ask("/decisions", [[row, "keep", ""]])[0] == 204
                confirmed[row] = "keep"
                if row == 65:
                    enough.set()

    with serving("t.csv --save r.csv --ignore ssn") as first, ThreadPoolExecutor(1) as pool:
        ranked = [case["row"] for case in first.queue()["cases"] if case["kind"] != "spot"]
        assert set(ranked[:3]) == set(WRONG)
        first.ask("/decisions", [[4, "relabel", "cat"], [11, "drop", ""], [12, "drop", ""]])
        first.ask("/decisions", [[12, "", ""]])
        deciding = pool.submit(decide_on, first)
        assert enough.wait(60)
        first.process.kill()
        deciding.result()
    saved = decisions("r.csv")
    assert saved.items() >= {4: "cat", 11: "drop", **confirmed}.items() and 12 not in saved

    with serving(f"t.csv --save r.csv --port {first.port}") as second:
        assert second.port == first.port and second.ask(query=first.query)[0] == 403
        assert {row for row, *_ in second.queue()["decisions"]} == set(saved)
        second.ask("/decisions", [[100, "relabel", "dog"]])
        assert "secret-" not in second.ask()[2] + Path("r.csv").read_text()
        second.process.send_signal(signal.SIGINT)
        assert second.process.wait(60) == 0
        run(second.process.stderr.read().splitlines()[-1].strip().removeprefix("tabsift"))
    table.loc[[4, 100], "kind"] = ["cat", "dog"]
    assert read("t-corrected.csv").equals(table.drop(11).reset_index(drop=True))


def test_what_cannot_be_saved_to_is_refused_and_left_alone():
    write_table()
    run("audit t.csv --suspects r.csv")
    write_table(("ant", "bee"), path="other.csv")
    before = {path.name: path.read_bytes() for path in Path().iterdir()}
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, message in [
            ("t.csv --save t.csv", "would replace the table"),
            ("t.csv --save other.csv", "not a review"),
            ("other.csv --save r.csv", "another table"),
            ("t.csv --save r.xlsx", "ends in .csv"),
            ("t.csv --save absent/r.csv", "does not exist"),
            (f"t.csv --save r.csv --port {taken.getsockname()[1]}", "Cannot listen"),
        ]:
            assert message in run(f"review {arguments} --no-browser", 2).stderr
    assert before == {path.name: path.read_bytes() for path in Path().iterdir()}
