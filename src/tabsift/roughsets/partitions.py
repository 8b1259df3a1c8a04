"""Pawlak's rough sets (1982), over a table of codes in which a missing cell is one more value."""

import numpy as np
import pandas as pd

from tabsift.runtime.arrays import Ints, Mask


def partition(codes: Ints) -> Ints:
    """Each row's block, numbered by first appearance. Rows that agree on every column share one.

    Examples
    --------
    >>> partition(np.array([[1, 0], [2, 0], [1, 0]])).tolist()
    [0, 1, 0]
    """
    keys, n_keys = np.zeros(len(codes), dtype=np.int64), 1
    for column in codes.T:
        width = int(column.max(initial=0)) + 2
        if n_keys * width >= 2**62:  # Columns are packed into one integer until it is full.
            keys, n_keys = pd.factorize(keys)[0], len(codes)
        keys, n_keys = keys * width + column + 1, n_keys * width
    return pd.factorize(keys)[0]


def meet(blocks: Ints, codes: Ints) -> Ints:
    """The partition in which rows share a block if they did before and also agree on one more column."""
    return pd.factorize(blocks.astype(np.int64) * (int(codes.max(initial=0)) + 2) + codes)[0]


def upper_approximation(blocks: Ints, members: Mask) -> Mask:
    """The rows that may be members: those whose block holds one."""
    return np.bincount(blocks[members], minlength=len(blocks))[blocks] > 0


def lower_approximation(blocks: Ints, members: Mask) -> Mask:
    """The rows that are certainly members: those whose block holds nothing else."""
    return ~upper_approximation(blocks, ~members)


def positive_region(blocks: Ints, labels: Ints) -> Mask:
    """The rows whose block holds one class: the union of the classes' lower approximations."""
    some_label = np.empty(len(blocks), dtype=labels.dtype)
    some_label[blocks] = labels
    return lower_approximation(blocks, labels == some_label[blocks])


def quality_of_classification(codes: Ints, labels: Ints) -> float:
    """γ, the share of rows in the positive region of these columns."""
    return float(positive_region(partition(codes), labels).mean())


def core(codes: Ints, labels: Ints, slack: int = 0) -> Ints:
    """The columns in every reduct: without any one, the positive region loses more than `slack` rows."""

    def needed(others: Ints, columns: range) -> list[int]:
        """Those of `columns` in the core, where `others` is the partition by all the rest."""
        if np.count_nonzero(positive_region(others, labels)) >= enough:
            return []
        if len(columns) == 1:
            return list(columns)
        halves = columns[: len(columns) // 2], columns[len(columns) // 2 :]
        return [
            column
            for half, rest in (halves, halves[::-1])
            for column in needed(meet(others, partition(codes[:, rest.start : rest.stop])), half)
        ]

    enough = np.count_nonzero(positive_region(partition(codes), labels)) - slack
    return np.array(needed(partition(codes[:, :0]), range(codes.shape[1])), dtype=np.intp)
