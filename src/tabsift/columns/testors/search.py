"""List a table's typical testors, or a varied and promising part of them."""

from typing import NamedTuple, TypeAlias

import numpy as np

from tabsift.columns.testors.cases import Cases
from tabsift.columns.testors.mmcs import basic_matrix, minimal_hitting_sets
from tabsift.columns.testors.relevance import relevance
from tabsift.runtime.arrays import Floats
from tabsift.runtime.bitsets import as_records, n_words, unpacked
from tabsift.runtime.context import Context, blocks
from tabsift.runtime.errors import counted
from tabsift.table import Table

Testor: TypeAlias = tuple[int, ...]

#: Word operations allowed for listing: a base, and so many more for each testor wanted.
BASE_WORK, WORK_PER_TESTOR = 1 << 31, 1 << 17
#: Drawing ends with so many testors, or after so many repeats in a row.
_MOST_DRAWN, _MOST_REPEATS = 128, 12


class Testors(NamedTuple):
    """Typical testors, shortest first and then most relevant first, and whether there are no others."""

    found: list[Testor]
    complete: bool


def find_testors(table: Table, limit: int, context: Context) -> Testors:
    """At most `limit` typical testors. With no two classes to tell apart, the one set of all columns."""
    cases = Cases.of(table)
    if cases.n_conflicting:
        context.note(
            f"{counted(cases.n_conflicting, 'row')} conflict: each is identical to a row of another class. "
            "No columns can tell those apart, so testors need not."
        )
    if (cases.labels == cases.labels[0]).all():
        return Testors([tuple(range(table.n_columns))], True)
    weights = relevance(table)
    found, complete = _draw(cases, weights, min(limit + 1, _MOST_DRAWN), context), False
    if len(found) <= limit:
        listed, complete = _enumerate(cases, limit, context)
        found = list(dict.fromkeys(found + listed))
    worth = weights.tolist()
    ranked = sorted(found[:limit], key=lambda t: (len(t), -sum([worth[column] for column in t]), t))
    return Testors(ranked, complete)


def _draw(cases: Cases, weights: Floats, count: int, context: Context) -> list[Testor]:
    """Distinct testors from orders of the columns that start by relevance and grow ever more random."""
    rng = np.random.default_rng(0)
    drawn: dict[Testor, None] = {}
    repeats, disorder = 0, 0.0
    while len(drawn) < count and repeats < _MOST_REPEATS:
        order = np.argsort(-np.log(weights) - disorder * rng.gumbel(size=len(weights)), kind="stable")
        [testor] = context.map(cases.testor_favouring, [order])
        repeats = repeats + 1 if testor in drawn else 0
        disorder += 0.05 if repeats else 0.01
        drawn[testor] = None
    return list(drawn)


def _enumerate(cases: Cases, limit: int, context: Context) -> tuple[list[Testor], bool]:
    """Testors until there are more than `limit` or the work is spent, and whether that is all of them.

    The basic matrix starts with one pair of rows. Each of its minimal hitting sets either passes on
    the whole table, and is then a typical testor, or shows a pair to add. Once all pass, no other
    typical testor can exist, since it would contain one of them.
    """
    work_left = BASE_WORK + WORK_PER_TESTOR * limit
    proven: dict[bytes, None] = {}
    _, matrix = cases.check(np.zeros((1, n_words(cases.n_columns)), dtype=np.uint64), context)
    while True:
        missed, n_failed = [matrix], 0
        for sets, work in minimal_hitting_sets(matrix, cases.n_columns):
            fresh = sets[np.array([key not in proven for key in as_records(sets).tolist()], dtype=bool)]
            passed, differences = cases.check(fresh, context)
            proven.update(dict.fromkeys(as_records(fresh[passed]).tolist()))
            missed.append(differences)
            n_failed += len(differences)
            work_left -= work + 8 * len(fresh) * (cases.n_cases + cases.n_columns)
            if len(proven) > limit or work_left < 0:
                return _positions(list(proven), cases.n_columns), False
            # Starting over repeats the search so far, so wait until the failures have cost as much.
            if n_failed > (len(proven) + len(matrix)) // 4:
                break
        if not n_failed:
            return _positions(list(proven), cases.n_columns), True
        matrix = basic_matrix(np.concatenate(missed))
        work_left -= len(matrix) * (len(matrix) + cases.n_columns)


def _positions(bitsets: list[bytes], n_columns: int) -> list[Testor]:
    testors = []
    for part in blocks(len(bitsets), 1024):
        words = np.frombuffer(b"".join(bitsets[part]), dtype=np.uint64).reshape(-1, n_words(n_columns))
        testors += [tuple(members.nonzero()[0].tolist()) for members in unpacked(words, n_columns)]
    return testors
