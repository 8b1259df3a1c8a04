"""Measure methods on held-out rows: one verdict, or a whole study with statistics."""

from tabsift.runtime.lazy import lazy_exports

__getattr__, __all__ = lazy_exports(__name__, {"results": ["Comparison", "Study"], "running": ["run_study"]})
