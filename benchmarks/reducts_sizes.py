"""The sizes of the three methods' reducts, side by side, on the whole tables of the rules suite."""

import numpy as np

from benchmarks.common import RULES_SUITE, load, print_table
from tabsift import AntReduct, QuickReduct, ReductSim
from tabsift.runtime.context import Context

METHODS = {
    "ReductSim": ReductSim(),
    "ReductSim, minimal=False": ReductSim(minimal=False),
    "QuickReduct": QuickReduct(),
    "QuickReduct, minimal=True": QuickReduct(minimal=True),
    "AntReduct": AntReduct(),
}


def sizes(table):
    return [table.n_columns, *(len(method.select(table, Context(-1)).columns) for method in METHODS.values())]


if __name__ == "__main__":
    found = {name: sizes(load(name)) for name in RULES_SUITE}
    found["mean"] = np.mean(list(found.values()), axis=0).tolist()
    print_table(["Table", "Columns", *METHODS], ([name, *row] for name, row in found.items()))
