"""Results as self-contained HTML pages: a summary for each kind, charts, and escaped templates."""

from tabsift.report.audit import audit_page
from tabsift.report.results import notebook_html, write_report
from tabsift.report.rules import checked_rules_page
from tabsift.report.select import select_page
from tabsift.report.study import write_study_files
from tabsift.report.study_tables import latex_tables

__all__ = [
    "audit_page",
    "checked_rules_page",
    "latex_tables",
    "notebook_html",
    "select_page",
    "write_report",
    "write_study_files",
]
