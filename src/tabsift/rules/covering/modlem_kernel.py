"""The choice of one MODLEM condition, from histograms of the rows inside and outside the class."""

import math

from tabsift.runtime.arrays import Ints, Mask
from tabsift.runtime.jit import kernel

_SLACK = 1e-12


@kernel
def information(positives: int, negatives: int) -> float:
    """The rows times the entropy of the class against the rest."""
    if positives == 0 or negatives == 0:
        return 0.0
    rows = positives + negatives
    return positives * math.log2(rows / positives) + negatives * math.log2(rows / negatives)


@kernel
def score(
    kept: int, admitted: int, positives: int, negatives: int, by_entropy: bool, n_classes: int
) -> float:
    """The merit of keeping so many of the positives and admitting so many of the negatives."""
    if kept == 0 or admitted == negatives:
        return -math.inf
    if not by_entropy:
        return (kept + 1) / (kept + admitted + n_classes)
    if kept * negatives < admitted * positives:
        return -math.inf
    sides = information(kept, admitted) + information(positives - kept, negatives - admitted)
    return -sides / (positives + negatives)


@kernel
def best_condition(
    positives: Ints,
    negatives: Ints,
    starts: Ints,
    is_category: Mask,
    by_entropy: bool,
    n_classes: int,
    allowed: Mask,
) -> int:
    """Return the column of the best condition, or -1, and mark its bins in `allowed`."""
    n_positives = n_negatives = 0
    for held in range(starts[1]):
        n_positives, n_negatives = n_positives + positives[held], n_negatives + negatives[held]
    best, most, best_column, best_first, best_last = -math.inf, 0, -1, 0, 0

    for column in range(len(is_category)):
        start, missing = starts[column], starts[column + 1] - 1
        kept = admitted = 0
        if is_category[column]:
            found = -math.inf
            while True:
                purest, purity = -1, 0.0
                for held in range(start, missing):
                    share = positives[held] / max(1, positives[held] + negatives[held])
                    if share > purity and not allowed[held]:
                        purest, purity = held, share
                if purest < 0:
                    break
                more, others = kept + positives[purest], admitted + negatives[purest]
                wider = score(more, others, n_positives, n_negatives, by_entropy, n_classes)
                if wider <= found + _SLACK:
                    break
                found, kept, admitted, allowed[purest] = wider, more, others, True
            if kept and (found > best + _SLACK or (found >= best - _SLACK and kept > most)):
                best, most, best_column = found, kept, column
            continue

        previous = -1
        for held in range(start, missing):
            if positives[held] == 0 and negatives[held] == 0:
                continue
            # A cut inside a run of one class is never the best.
            if (
                previous >= 0
                and positives[previous] + positives[held]
                and negatives[previous] + negatives[held]
            ):
                cut = (previous + held - 1) // 2
                for side in range(2):
                    more = n_positives - positives[missing] - kept if side else kept
                    others = n_negatives - negatives[missing] - admitted if side else admitted
                    found = score(more, others, n_positives, n_negatives, by_entropy, n_classes)
                    if found > best + _SLACK or (
                        found > -math.inf and found >= best - _SLACK and more > most
                    ):
                        best, most, best_column = found, more, column
                        best_first, best_last = (cut + 1, missing - 1) if side else (start, cut)
            previous, kept, admitted = held, kept + positives[held], admitted + negatives[held]

    for column in range(len(is_category)):
        if column != best_column or not is_category[column]:
            for held in range(starts[column], starts[column + 1]):
                allowed[held] = column == best_column and best_first <= held <= best_last
    return best_column


@kernel
def narrow(
    cells: Ints, column: int, allowed: Mask, concept: Mask, rows: Ints, positives: Ints, negatives: Ints
) -> int:
    """Move the rows that satisfy the condition to the front, recount the histograms, and return how many."""
    for held in range(len(allowed)):
        positives[held] = negatives[held] = 0
    kept = 0
    for row in rows:
        if allowed[cells[row, column]]:
            rows[kept] = row
            kept += 1
            counts = positives if concept[row] else negatives
            for held in cells[row]:
                counts[held] += 1
    return kept
