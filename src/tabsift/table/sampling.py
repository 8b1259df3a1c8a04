"""Seeded samples and folds that respect the classes."""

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


def stratified_folds(labels: Ints, n_folds: int, rng: np.random.Generator) -> list[tuple[Ints, Ints]]:
    """Training and test positions. Classes smaller than `n_folds` are dealt out as far as they go."""
    order = rng.permutation(len(labels))
    fold_of = np.empty(len(labels), dtype=np.intp)
    fold_of[order[np.argsort(labels[order], kind="stable")]] = np.arange(len(labels)) % n_folds
    return [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in range(min(n_folds, len(labels)))
    ]


def validation_splits(
    labels: Ints, n_folds: int, rng: np.random.Generator, most_folded: int = 10_000
) -> list[tuple[Ints, Ints]]:
    """Stratified folds, or beyond `most_folded` rows one holdout of a fifth, at most 20,000 rows."""
    if len(labels) <= most_folded:
        return stratified_folds(labels, n_folds, rng)
    order = shuffled_by_class(labels, rng)
    cut = len(labels) - min(len(labels) // 5, 20_000)
    return [(np.sort(order[:cut]), np.sort(order[cut:]))]


def describe_splits(splits: list[tuple[Ints, Ints]]) -> str:
    """How `validation_splits` held rows out, in words."""
    return f"{len(splits)}-fold validation" if len(splits) > 1 else f"a holdout of {len(splits[0][1]):,} rows"
