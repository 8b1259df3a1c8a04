"""A review in progress, and its file."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import numpy as np
import pytest

from tabsift.io import ReadOptions
from tabsift.labels import Audit, audit_table
from tabsift.review import open_reviewed
from tabsift.review.session import Session
from tabsift.runtime.context import Context
from tabsift.runtime.errors import InputError
from tests.reviews import decisions, read, run, write_prices, write_table


def start(table="t.csv", **options):
    path = Path("r.csv")
    source, _ = open_reviewed(table, ReadOptions(**options), [path] if path.exists() else [])
    return Session(path, source, audit_table(source.table, Context()))


def test_the_file_always_holds_the_latest_decisions():
    write_table(("=a", "007"))
    session, rng, expected = start(), np.random.default_rng(0), {}
    for _ in range(25):
        row, action = int(rng.integers(20, 26)), str(rng.choice(["keep", "relabel", "drop", ""]))
        session.decide([(row, action, "'007")])
        expected[row] = "'007" if action == "relabel" else action
        assert decisions("r.csv") == {row: said for row, said in expected.items() if said}
    assert open_reviewed("t.csv", ReadOptions(), ["r.csv"])[1].decided == session.decided()


def test_what_a_person_adds_in_a_spreadsheet_is_kept():
    write_table()
    session = start()
    session.decide([(4, "keep", ""), (11, "keep", "")])
    edited = read("r.csv").assign(decision=["Drop", "keep"], note=["asked Ana", "=1+1"])
    edited.to_csv("r.csv", index=False, sep=";", encoding="utf-8-sig")
    session.decide([(100, "relabel", "dog")])
    assert decisions("r.csv") == {4: "drop", 11: "keep", 100: "dog"}
    assert read("r.csv")["note"].tolist() == ["asked Ana", "'=1+1", ""]

    Path("r.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="not a review"):
        session.decide([(12, "drop", "")])
    assert Path("r.csv").read_text() == "a,b\n1,2\n"
    Path("r.csv").unlink()
    session.decide([(12, "drop", "")])
    assert len(decisions("r.csv")) == 4


def test_an_older_copy_saved_over_the_file_loses_no_later_decision():
    write_table()
    session = start()
    session.decide([(4, "keep", ""), (12, "drop", "")])
    older = read("r.csv")
    session.decide([(11, "relabel", "cat")])
    older.assign(decision=["drop", ""]).to_csv("r.csv", index=False)
    assert list(session.decided()) == [4, 11]
    assert decisions("r.csv") == {4: "drop", 11: "cat"}


def test_a_column_ignored_later_leaves_the_file():
    write_table(ssn=["secret-a"] * 60 + ["secret-b"] * 50 + ["secret-c"] * 10)
    run("audit t.csv --suspects r.csv --top 5")
    assert "secret-" in Path("r.csv").read_text()
    start(ignore="ssn").decide([(4, "drop", "")])
    assert "secret-" not in (text := Path("r.csv").read_text()) and "ssn" not in text


def test_numbers_keep_their_meaning_after_a_save_with_decimal_commas():
    write_prices()
    start("p.csv", target="price").decide([(7, "relabel", "1.234")])
    read("r.csv").replace(r"^(\d+)\.(\d+)$", r"\1,\2", regex=True).to_csv("r.csv", index=False, sep=";")
    start("p.csv").decide([(8, "relabel", "2.345")])
    assert open_reviewed("p.csv", ReadOptions(), ["r.csv"])[1].relabel == {7: 1.234, 8: 2.345}


def test_a_full_disk_is_reported_and_loses_nothing(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_table()
    session = start()
    session.decide([(4, "drop", "")])
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        session.decide([(11, "drop", "")])
    assert list(session.decided()) == list(decisions("r.csv")) == [4]


def test_a_decision_is_saved_while_the_audit_is_learning(monkeypatch):
    write_table()
    session, learning, released, reviewed = start(), Event(), Event(), Audit.reviewed

    def slowly(self, answers):
        learning.set()
        assert released.wait(60)
        return reviewed(self, answers)

    monkeypatch.setattr(Audit, "reviewed", slowly)
    session.decide([(4, "relabel", "cat")])
    with ThreadPoolExecutor(1) as pool:
        learned = pool.submit(session.learned)
        assert learning.wait(60)
        session.decide([(11, "keep", ""), (100, "drop", "")])
        released.set()
    assert learned.result()[1].answers == {4: "cat"}
    assert session.learned()[1].answers == {4: "cat", 11: "dog", 100: None}
