"""Work out what a grid's text means."""

from tabsift.io.values.columns import interpret

__all__ = ["interpret"]
