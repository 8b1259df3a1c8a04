"""What the commands do, as functions that return results. The command line and the pages only show them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
