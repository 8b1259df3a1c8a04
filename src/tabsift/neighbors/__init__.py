"""Exact neighbours under the HEOM distance."""

from tabsift.neighbors.classifier import KNNClassifier
from tabsift.neighbors.distance import Metric
from tabsift.neighbors.search import Nearest, Neighbors, vote

__all__ = ["KNNClassifier", "Metric", "Nearest", "Neighbors", "vote"]
