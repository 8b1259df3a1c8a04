"""Methods that choose rows and columns together."""

from tabsift.joint.dasarathy import DS
from tabsift.joint.fusion import ROFS, SOFSA, TCCS
from tabsift.joint.selected_classifier import SelectedClassifier
from tabsift.joint.sift import Sift
from tabsift.joint.stochastic import AKHGA, INGA, KJGA, RMHC

__all__ = ["AKHGA", "DS", "INGA", "KJGA", "RMHC", "ROFS", "SOFSA", "TCCS", "SelectedClassifier", "Sift"]
