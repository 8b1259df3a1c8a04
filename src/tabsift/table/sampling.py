"""Seeded samples that respect the classes."""

import numpy as np

from tabsift.runtime.arrays import Ints


def shuffled_by_class(labels: Ints, rng: np.random.Generator) -> Ints:
    """Rows in a random order of which every prefix is stratified, starting with one row of each class."""
    order = rng.permutation(len(labels))
    counts = np.bincount(labels)
    by_class = order[np.argsort(labels[order], kind="stable")]
    rank = np.arange(len(labels)) - np.repeat(np.cumsum(counts) - counts, counts)
    progress = np.empty(len(labels))
    progress[by_class] = rank / counts[labels[by_class]]
    return order[np.argsort(progress[order], kind="stable")]


def stratified_sample(labels: Ints, size: int, rng: np.random.Generator) -> Ints:
    """Sorted positions of at most `size` rows, with every class if there is room."""
    return np.arange(len(labels)) if size >= len(labels) else np.sort(shuffled_by_class(labels, rng)[:size])
