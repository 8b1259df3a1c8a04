"""Fusion: condense the table on several candidate sets of columns, then unite the best pieces."""

from tabsift.joint.fusion.rofs import ROFS
from tabsift.joint.fusion.sofsa import SOFSA
from tabsift.joint.fusion.tccs import TCCS

__all__ = ["ROFS", "SOFSA", "TCCS"]
