"""Find wrong labels, keep the rows and columns that matter, and explain tables with rules."""

from importlib import import_module

import lazy_loader

# The names in __init__.pyi load on first use, so that the command line starts without scikit-learn or Numba.
_find, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    return _find(name)
