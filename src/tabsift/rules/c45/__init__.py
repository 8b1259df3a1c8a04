"""C4.5: growing a tree, pruning it, and the estimator."""

from tabsift.rules.c45.learner import C45

__all__ = ["C45"]
