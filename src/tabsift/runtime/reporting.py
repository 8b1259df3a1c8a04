"""The one way up from a result to `tabsift.report`.

Reports lie above the results that they show. They are imported here, by name and on first use, so the
layers stay one-way and a run without a report loads neither matplotlib nor Jinja.
"""

from importlib import import_module
from typing import Any


def reports() -> Any:
    """The package `tabsift.report`."""
    return import_module("tabsift.report")


class Displayed:
    """A result that a notebook shows as its report."""

    def _repr_html_(self) -> str:
        return reports().notebook_html(self)
