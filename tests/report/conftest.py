"""A headless browser that fails a test on any request, dialog or error."""

import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect, sync_playwright

from tabsift.cli.main import main


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run():
    def invoke(line, code=0):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke


# Playwright keeps an event loop running, which must end before the tests of Dask begin.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    context, mishaps = browser.new_context(offline=True), []
    context.set_default_timeout(20_000)

    def open_page(file, width=1200):
        address, page = Path(file).resolve().as_uri(), context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("request", lambda request: request.url == address or mishaps.append(request.url))
        page.on("console", lambda message: message.type == "error" and mishaps.append(message.text))
        page.on("pageerror", lambda error: mishaps.append(error))
        page.on("dialog", lambda dialog: (mishaps.append(dialog.message), dialog.dismiss()))
        page.goto(address)
        return page

    open_page.mishaps = mishaps
    yield open_page
    context.close()
    assert not mishaps
