"""Rough sets: discretising, partitions and approximations, and the similarity relation with its weights."""

from tabsift.roughsets.decision import DecisionSystem
from tabsift.roughsets.discretising import (
    DISCRETISERS,
    MISSING,
    cut_points,
    discretise,
    equal_width_cuts,
    mdl_cuts,
)
from tabsift.roughsets.partitions import (
    core,
    lower_approximation,
    partition,
    positive_region,
    quality_of_classification,
    upper_approximation,
)
from tabsift.roughsets.quality import SimilarityQuality
from tabsift.roughsets.similarity import SLACK, similarities

__all__ = [
    "DISCRETISERS",
    "MISSING",
    "SLACK",
    "DecisionSystem",
    "SimilarityQuality",
    "core",
    "cut_points",
    "discretise",
    "equal_width_cuts",
    "lower_approximation",
    "mdl_cuts",
    "partition",
    "positive_region",
    "quality_of_classification",
    "similarities",
    "upper_approximation",
]
