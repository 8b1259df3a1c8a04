"""Row selectors: editing drops the rows that look wrong, condensing those that are not needed."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
