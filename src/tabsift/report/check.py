"""The report of a table's check."""

from typing import Any

import numpy as np

from tabsift.checks.kinds import KINDS, OF_A_SPLIT
from tabsift.checks.result import TableCheck
from tabsift.report.figures import bars
from tabsift.report.page import Fact, Page, subject_of
from tabsift.report.text import clip
from tabsift.runtime.errors import counted, listing
from tabsift.runtime.findings import Finding
from tabsift.table import Table

_MOST_FINDINGS, _MOST_COLUMNS, _MOST_ROWS, _MOST_EXAMPLES = 12, 12, 12, 4
_TITLES = {
    "leak": "Leaks",
    "copies": "Copies",
    "conflicts": "Conflicts",
    "groups": "Groups",
    "order": "Order",
    "odd-cells": "Odd cells",
    "overlap": "Overlap",
    "drift": "Drift",
}
#: The kinds that make a held-out score look better than it is.
_FLATTERING = ("leak", "overlap", "groups", "copies", "order")


def check_page(check: TableCheck, name: str = "") -> Page:
    table = check.table
    page = Page("check", subject_of(name, table.schema.target.name), notes=list(check.notes))
    by_kind = {kind: check.of_kind(kind) for kind in check.kinds}
    page.headline, page.is_bad_news = check.headline, bool(check)
    if flattering := [_TITLES[kind].lower() for kind in _FLATTERING if by_kind.get(kind)]:
        page.lead.append(f"A held-out score may look better than it is, because of: {listing(flattering)}.")
    if check.test is None:
        page.lead.append("No test table was given, so overlap and drift were not looked for.")
    page.facts = [
        Fact("Findings", f"{len(check):,}", f"from {counted(len(check.kinds), 'check')}"),
        Fact("Rows", f"{table.n_rows:,}", "with a target"),
        Fact("Features", f"{table.n_columns:,}", f"and {len(table.schema.set_aside):,} set aside"),
    ]
    if check.test is not None:
        page.facts.append(Fact("Test rows", f"{check.test.n_rows:,}"))
    page.method = "Scores come from small trees on a sample. They show the size of an effect."

    sections = []
    for kind, looks_for in KINDS.items():
        findings = by_kind.get(kind, [])
        shown = [_described(finding, table) for finding in findings[:_MOST_FINDINGS]]
        page.shows(f"The list of {_TITLES[kind].lower()}", len(shown), len(findings), "finding", "the first")
        status = counted(len(findings), "finding") if findings else "None" if kind in by_kind else "Not run"
        sections.append(
            {
                "kind": kind,
                "title": _TITLES[kind],
                "looks_for": looks_for,
                "status": status,
                "findings": shown,
            }
        )
    sizes = np.array([shift.size for shift in check.drift])
    moved = bars(page, "The chart of drift", "column", [shift.name for shift in check.drift], sizes)
    page.parts = {"sections": sections, "drift": list(zip(moved, check.drift, strict=False))}
    return page


def _described(finding: Finding, table: Table) -> dict[str, Any]:
    rows = f"{'Test rows' if finding.kind in OF_A_SPLIT else 'Rows'} {listing(finding.rows, _MOST_ROWS)}"
    columns = [] if finding.kind == "drift" else [clip(name) for name in finding.columns[:_MOST_COLUMNS]]
    return {
        "finding": finding,
        "columns": columns,
        "rows": f"{rows}, counted from 0." if finding.rows and finding.kind != "groups" else "",
        "examples": _examples(finding, table) if finding.kind in ("leak", "odd-cells") else [],
    }


def _examples(finding: Finding, table: Table) -> list[list[str]]:
    """A header, then the finding's cells and the target in a few rows."""
    names = table.schema.names
    columns = [names.index(name) for name in finding.columns[:_MOST_EXAMPLES] if name in names]
    if finding.kind == "leak":
        rows = np.unique(table.strata, return_index=True)[1]
    else:
        rows = np.flatnonzero(np.isin(table.rows.positions, finding.rows[:_MOST_EXAMPLES]))
    lines = [["Row", *(names[index] for index in columns), table.schema.target.name]]
    for row in rows[:_MOST_EXAMPLES]:
        cells = [table.schema.columns[index].show(table.cells[row, index]) for index in columns]
        target = f"{table.y[row]:.10g}" if table.is_numeric else table.schema.classes[table.y[row]]
        lines.append([table.rows.positions[row], *cells, target])
    return [[clip(cell, 40) for cell in line] for line in lines]
