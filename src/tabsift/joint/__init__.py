"""Methods that choose rows and columns together."""

from tabsift.runtime.lazy import lazy_exports

__getattr__, __all__ = lazy_exports(
    __name__,
    {
        "dasarathy": ["DS"],
        "fusion": ["ROFS", "SOFSA", "TCCS"],
        "selected": ["SelectedClassifier", "SelectedRegressor"],
        "stochastic": ["AKHGA", "INGA", "KJGA", "RMHC"],
    },
)
