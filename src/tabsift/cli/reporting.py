"""What ``--report`` does in every command that has it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from tabsift.cli.terminal import tell
from tabsift.io import check_output
from tabsift.runtime.errors import InputError

if TYPE_CHECKING:
    from tabsift.report.page import Page


def check_report(report: Path | None, force: bool, *other_files: str | Path | None) -> None:
    """Fail before the long work if the report could not be written, or would replace one of these files."""
    if report is None:
        return
    if report.resolve() in [Path(file).resolve() for file in other_files if file]:
        raise InputError(f"The report would replace {report}. Give --report a name of its own.")
    check_output(report, force)


def save_report(page: Page, report: Path, force: bool) -> None:
    page.write(report, force)
    tell(f"Wrote the report to {report}.")
