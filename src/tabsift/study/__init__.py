"""Measure methods on held-out rows: one verdict, or a whole study with statistics."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that a verdict does not wait for SciPy's statistics.
_HOME = {"Comparison": "results", "Study": "results", "run_study": "running"}

__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
