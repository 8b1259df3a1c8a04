"""Methods that choose rows and columns together."""

from tabsift.joint.fusion import ROFS, SOFSA, TCCS

__all__ = ["ROFS", "SOFSA", "TCCS"]
