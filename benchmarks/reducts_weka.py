"""Check positive regions, cores and reduct sizes on Weka's example files, from Debian's ``weka`` package."""

import os
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from benchmarks.common import print_table
from tabsift import QuickReduct, read_table
from tabsift.runtime.context import Context
from tabsift.table import learn_table

EXAMPLES = Path(os.environ.get("WEKA_EXAMPLES", "/usr/share/doc/weka/examples"))

EXPECTED = {
    ("iris", "width"): {"certain rows": 146, "QuickReduct": 3, "smallest": 3},
    ("iris", "mdl"): {"certain rows": 126, "QuickReduct": 4, "smallest": 4},
    ("glass", "width"): {"certain rows": 188, "QuickReduct": 9, "smallest": 8},
    ("glass", "mdl"): {"certain rows": 81, "QuickReduct": 7, "smallest": 7},
    ("diabetes", "width"): {"certain rows": 764, "QuickReduct": 8, "smallest": 8},
    ("diabetes", "mdl"): {"certain rows": 246, "QuickReduct": 6, "smallest": 6},
    ("ionosphere", "width"): {"certain rows": 351, "QuickReduct": 5},
    ("ionosphere", "mdl"): {"certain rows": 351, "QuickReduct": 8},
    ("vote", "width"): {"certain rows": 435, "core": 7, "QuickReduct": 10, "smallest": 9},
}


def smallest_size(system):
    """By trying every superset of the core, smallest first."""
    others = [column for column in range(system.n_columns) if column not in system.core]
    for size in range(len(others) + 1):
        if any(system.boundary([*system.core, *more]).suffices for more in combinations(others, size)):
            return len(system.core) + size
    raise AssertionError("All the columns together always suffice.")


def checks():
    for (name, discretiser), expected in EXPECTED.items():
        table = learn_table(*read_table(EXAMPLES / f"{name}.arff"))
        # Weka's bins divide the plain range, however heavy a column's tail.
        columns = tuple(replace(column, stretch=()) for column in table.schema.columns)
        table = replace(table, schema=replace(table.schema, columns=columns))
        system, sets, _ = QuickReduct(discretiser=discretiser).search(table, Context())
        found = {"certain rows": system.n_certain, "core": len(system.core), "QuickReduct": len(sets[0])}
        for figure, target in expected.items():
            yield (
                name,
                discretiser,
                figure,
                target,
                found[figure] if figure in found else smallest_size(system),
            )


if __name__ == "__main__":
    rows = list(checks())
    print_table(["Table", "Bins", "Figure", "Expected", "Measured"], rows)
    wrong = sum(expected != measured for *_, expected, measured in rows)
    print(f"\n{len(rows) - wrong} of {len(rows)} agree.")
    sys.exit(wrong > 0)
