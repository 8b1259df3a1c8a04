"""The examples of README.md and docs/, run as a reader would: a page at a time, from top to bottom.

Python blocks run, and so do the ``tabsift`` lines of shell blocks. A block with a ``title`` is saved under
that name. Output, and sessions on tables that the reader does not have, belong in ``text`` blocks.
"""

import re
import shlex
import shutil
import subprocess
import webbrowser
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import tabsift
from tabsift.cli.main import main
from tabsift.review.server import Server

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^(?:\$ )?(?:(\w.*) \| )?tabsift (.*)", re.MULTILINE)
SCHEDULER = "tcp://127.0.0.1:8786"


def examples(text):
    return [
        (language, title, code)
        for language, title, code in BLOCK.findall(text)
        if title or language == "python" or (language in ("sh", "console") and COMMAND.search(code))
    ]


PAGES = {
    path.relative_to(ROOT).as_posix(): text
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if examples(text := path.read_text("utf-8"))
}


def accept_suggestions(path):
    """Do the reader's part of a review."""
    is_workbook = path.endswith(".xlsx")
    review = (pd.read_excel if is_workbook else pd.read_csv)(path, dtype=str, keep_default_na=False)
    review["decision"] = "relabel"
    (review.to_excel if is_workbook else review.to_csv)(path, index=False)


def run_command(feeder, line):
    words = shlex.split(line, comments=True)
    piped = subprocess.check_output(shlex.split(feeder)) if feeder else None
    result = CliRunner().invoke(main, words, input=piped, catch_exceptions=False)
    assert result.exit_code == 0, f"tabsift {line}\n{result.output}"
    if "--suspects" in words:
        accept_suggestions(words[words.index("--suspects") + 1])


def check_walkthrough():
    truth = tabsift.make_loans().truth
    given, corrected = (tabsift.read_table(name)[1] for name in ("loans.xlsx", "corrected.xlsx"))
    assert (len(corrected), corrected.isna().sum()) == (1000, 5)
    wrong_before, wrong_after = ((y.notna() & (y.astype(object) != truth)).sum() for y in (given, corrected))
    assert wrong_after < 0.75 * wrong_before
    assert pd.read_excel("small.xlsx").shape[1] < len(tabsift.make_loans().X.columns)
    predicted = pd.read_excel("predicted.xlsx")["prediction"]
    assert (predicted == tabsift.make_loans(20, random_state=1).truth).mean() > 0.6


@pytest.fixture
def scheduler():
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, scheduler_kwargs=http, **local) as cluster:
        yield cluster.scheduler_address


@pytest.mark.parametrize("page", PAGES)
def test_the_page_runs_as_written(page, request, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    # `tabsift review` gets as far as serving, where it would wait for Ctrl-C.
    monkeypatch.setattr(Server, "serve", lambda *_: None)
    monkeypatch.setattr(webbrowser, "open", lambda *_: None)
    # No result depends on the cores, and a study would start a process for each.
    monkeypatch.setattr("tabsift.runtime.context._cores", lambda: 1)
    text, names = PAGES[page], {"__name__": "__main__"}
    if SCHEDULER in text:
        text = text.replace(SCHEDULER, request.getfixturevalue("scheduler"))

    for language, title, code in examples(text):
        if title:
            Path(title).write_text(code, "utf-8")
        elif language == "python":
            exec(compile(code, f"<an example in {page}>", "exec"), names)
        else:
            for feeder, line in COMMAND.findall(code.replace("\\\n", "")):
                run_command(feeder, line)
    if page == "docs/walkthrough.md":
        check_walkthrough()


def test_the_reference_has_every_public_name():
    text = "".join(path.read_text("utf-8") for path in (ROOT / "docs/api").glob("*.md"))
    assert sorted(re.findall(r"^::: tabsift\.(\w+)", text, re.MULTILINE)) == sorted(tabsift.__all__)
