"""The gain and gain ratio of each column's best test, from cases kept sorted by every column."""

import math

import numpy as np

from tabsift.rules.c45.cases_kernel import SLACK
from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.jit import inlined, kernel


@inlined
def _n_log_n(weight: float) -> float:
    return weight * math.log2(weight) if weight >= SLACK else 0.0


@kernel
def score_columns(
    values: Floats,
    order: Ints,
    is_category: Mask,
    discounted: Mask,
    gaps: Floats,
    labels: Ints,
    weights: Floats,
    counts: Floats,
    min_leaf: float,
    n_declared: int,
    scores: Floats,
) -> None:
    """Write each column's gain, gain ratio and midpoint into `scores`, or leave it if it has no valid test.

    `values` holds each column's sorted cells, missing last, and `order` the case of each.
    A `discounted` category loses the gain that chance alone would give so many branches (Miller, 1955).
    """
    n_classes = len(counts)
    known, left, terms = np.empty(n_classes), np.empty(n_classes), np.empty(n_classes)
    moved, waits = np.empty(n_classes, np.intp), np.empty(n_classes, np.intp)
    total, n_present = 0.0, 0
    for count in counts:
        total, n_present = total + count, n_present + (count > SLACK)

    for column in range(len(values)):
        cells, cases = values[column], order[column]
        for label in range(n_classes):
            known[label], left[label], waits[label] = counts[label], 0.0, 0
        n_known, known_total = len(cells), total
        while n_known > 0 and cells[n_known - 1] != cells[n_known - 1]:
            n_known -= 1
            known[labels[cases[n_known]]] -= weights[cases[n_known]]
            known_total -= weights[cases[n_known]]
        if n_known == 0 or cells[0] == cells[n_known - 1]:
            continue
        class_terms = 0.0
        for label in range(n_classes):
            terms[label] = _n_log_n(known[label])
            class_terms += terms[label]
        before = _n_log_n(known_total) - class_terms

        least = min_leaf if is_category[column] else max(min_leaf, min(0.1 * known_total / n_declared, 25.0))
        if not is_category[column] and n_known < 2 * least - SLACK:
            continue
        gain = midpoint = branch_terms = after = left_total = 0.0
        n_found = n_moved = n_branches = 0
        for at in range(n_known):
            label, weight = labels[cases[at]], weights[cases[at]]
            left[label] += weight
            left_total += weight
            if not waits[label]:
                waits[label], moved[n_moved] = 1, label
                n_moved += 1
            if at + 1 < n_known and cells[at] + gaps[column] >= cells[at + 1]:
                continue

            if is_category[column]:  # One branch is complete.
                branch_terms += _n_log_n(left_total)
                after += _n_log_n(left_total)
                for index in range(n_moved):
                    after -= _n_log_n(left[moved[index]])
                    left[moved[index]], waits[moved[index]] = 0.0, 0
                n_found += left_total >= least - SLACK
                left_total, n_moved, n_branches = 0.0, 0, n_branches + 1
            elif min(left_total, known_total - left_total) >= least - SLACK:  # A cut may fall here.
                for index in range(n_moved):
                    label = moved[index]
                    term = _n_log_n(left[label]) + _n_log_n(known[label] - left[label])
                    class_terms += term - terms[label]
                    terms[label], waits[label] = term, 0
                n_found, n_moved = n_found + 1, 0
                sides = _n_log_n(left_total) + _n_log_n(known_total - left_total)
                if (before - sides + class_terms) / total > gain + SLACK:
                    gain, branch_terms = (before - sides + class_terms) / total, sides
                    midpoint = (cells[at] + cells[at + 1]) / 2
                    midpoint = midpoint if midpoint < cells[at + 1] else cells[at]

        if is_category[column]:
            gain, valid = (before - after) / total, n_found >= 2
            if discounted[column]:
                gain -= (n_branches - 1) * (n_present - 1) / (2 * math.log(2) * total)
                valid = valid and gain > SLACK
        else:
            gain -= math.log2(max(n_found, 1)) / total
            valid = gain > SLACK
        if valid:
            information = _n_log_n(total) - branch_terms - _n_log_n(total - known_total)
            scores[column, 0] = gain
            scores[column, 1] = gain * total / information if information > SLACK else 0.0
            scores[column, 2] = midpoint


@kernel
def choose_column(scores: Floats, averaged: Mask) -> int:
    """The first column of highest gain ratio among those of at least average gain, or -1."""
    total, count = 0.0, 0
    for column in range(len(scores)):
        if averaged[column] and scores[column, 0] == scores[column, 0]:
            total, count = total + scores[column, 0], count + 1
    best, best_ratio = -1, 0.0
    for column in range(len(scores) if count else 0):
        if scores[column, 0] >= total / count - 1e-3 and scores[column, 1] > best_ratio + SLACK:
            best, best_ratio = column, scores[column, 1]
    return best


@kernel
def keep_sorted(values: Floats, order: Ints, renumbered: Ints, new_values: Floats, new_order: Ints) -> None:
    """Copy the cases that have a new number, in each column's order."""
    for column in range(len(values)):
        at = kept = 0
        while kept < new_values.shape[1]:
            case = renumbered[order[column, at]]
            new_values[column, kept], new_order[column, kept] = values[column, at], case
            kept += case >= 0
            at += 1
