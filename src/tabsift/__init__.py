"""Find wrong labels, keep the rows and columns that matter, and explain tables with rules."""

from importlib import import_module
from typing import Any

from tabsift.runtime.lazy import lazy_exports

# Loaded on first use, so that the command line starts without scikit-learn or Numba.
_EXPORTS = {
    "columns": ("AntReduct", "QuickReduct", "ReductSim", "TypicalTestors", "typical_testors"),
    "evaluation": ("Verdict",),
    "io": ("read_table",),
    "joint": (
        "AKHGA",
        "DS",
        "INGA",
        "KJGA",
        "RMHC",
        "ROFS",
        "SOFSA",
        "TCCS",
        "SelectedClassifier",
        "SelectedRegressor",
    ),
    "labels": ("audit",),
    "models": ("load_model", "save_model"),
    "neighbors": ("KNNClassifier",),
    "report": ("write_report",),
    "rows": ("CNN", "CSE", "ENN", "FCNN", "MCS", "AdaptiveAllKNN", "AllKNN", "RNGEdit"),
    "rules": ("C45", "EXPLORE", "IRBASIR", "IRBASIRRED", "LEM2", "MODLEM", "RuleList", "RuleListRegressor"),
    "runtime.errors": ("InputError",),
    "runtime.findings": ("Finding",),
    "sift": ("ColumnSift", "Sift"),
    "studying": ("run_study",),
    "workflows": ("check_table", "select"),
    "synthetic": ("make_loans",),
}
_find, __all__ = lazy_exports(__name__, _EXPORTS)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    return _find(name)


def __dir__() -> list[str]:
    return __all__
