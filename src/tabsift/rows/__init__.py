"""Row selectors: editing drops the rows that look wrong, condensing those that are not needed."""

from tabsift.runtime.lazy import lazy_exports

__getattr__, __all__ = lazy_exports(
    __name__,
    {
        "cnn": ["CNN"],
        "cse": ["CSE"],
        "editing": ["ENN", "AdaptiveAllKNN", "AllKNN"],
        "fcnn": ["FCNN"],
        "mcs": ["MCS"],
        "rng": ["RNGEdit"],
    },
)
