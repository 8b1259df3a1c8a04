"""Compare methods over tables, noise levels and folds, with statistics."""

from tabsift.runtime.lazy import lazy_exports

__getattr__, __all__ = lazy_exports(__name__, {"results": ["Comparison", "Study"]})
