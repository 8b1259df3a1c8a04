"""Random searches over chromosomes: a bit for each column, then a bit for each row."""

from tabsift.joint.stochastic.genetic import AKHGA, INGA, KJGA
from tabsift.joint.stochastic.hill_climbing import RMHC

__all__ = ["AKHGA", "INGA", "KJGA", "RMHC"]
