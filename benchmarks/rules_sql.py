"""Whether SQL answers as Python does, for every rule learner, table and database.

Run ``tests/with_postgres.sh python -m benchmarks.rules_sql [LEARNER ...]``. Each model learns from at most
``--rows`` rows of a table, and answers as many others, or all that the table has.
"""

import argparse

from sklearn.base import clone

from benchmarks.common import ALL_TABLES, path_of, print_table
from tabsift import read_table
from tabsift.rules.sql.dialects import DIALECTS
from tests.databases import select
from tests.rule_cases import LEARNERS


def disagreements(learner, tables, n_rows):
    """The rows answered, and how many of them each database answers otherwise."""
    n_answered, wrong = 0, dict.fromkeys(DIALECTS, 0)
    for X, y in tables:
        known, new = (X.sample(min(n_rows, len(X)), random_state=seed) for seed in (0, 1))
        model = clone(learner).fit(known, y[known.index])
        n_answered += len(new)
        for dialect in DIALECTS:
            wrong[dialect] += int((model.predict(new) != select(dialect, model.to_sql(dialect), new)).sum())
    return n_answered, *wrong.values()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learners", nargs="*", default=list(LEARNERS))
    parser.add_argument("--rows", type=int, default=100)
    given = parser.parse_args()
    tables = [read_table(path_of(name)) for name in ALL_TABLES]
    found = ((name, *disagreements(LEARNERS[name], tables, given.rows)) for name in given.learners)
    print_table(["Learner", "Rows", *DIALECTS], found)


if __name__ == "__main__":
    main()
