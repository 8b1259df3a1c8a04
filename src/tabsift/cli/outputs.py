"""The files that a command writes."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from tabsift.cli.provenance import this_command
from tabsift.cli.terminal import tell
from tabsift.io import check_output, check_table_output
from tabsift.io.dataset import would_hold
from tabsift.runtime.errors import InputError

if TYPE_CHECKING:
    from tabsift.report.page import Page

_TABLES = ("output", "suspects")


def check_outputs(inputs: Mapping[str, str | Path], force: bool, **outputs: Path | None) -> None:
    """Fail before the long work if an output, named after its option, cannot be written.

    Not even ``--force`` lets one replace an input: what was left out of it, down to a workbook's other
    sheets, would be gone for good.
    """
    taken = {f"the {what}": path for what, path in inputs.items()}
    for option, path in outputs.items():
        if path is None:
            continue
        for what, other in taken.items():
            if _same_file(path, other):
                raise InputError(f"--{option} would replace {what}, {other}. Give it a name of its own.")
            if would_hold(other, path):
                raise InputError(f"--{option} would become part of {what}, {other}. Write it elsewhere.")
        taken[f"the file of --{option}"] = path
    for option, path in outputs.items():
        if path is not None:
            (check_table_output if option in _TABLES else check_output)(path, force)


def save_report(page: Page, report: Path, force: bool) -> None:
    page.command = this_command()
    page.write(report, force)
    tell(f"Wrote the report to {report}.")


def _same_file(first: Path, second: str | Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:  # One of them does not exist yet.
        return os.path.realpath(first) == os.path.realpath(second)
