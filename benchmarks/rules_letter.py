"""Time and peak memory of every rule learner and reduct on letter, at their defaults and on one thread.

Each runs in a process of its own, whose peak includes Python and the libraries.
Run ``python -m benchmarks.rules_letter [METHOD ...]``.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from benchmarks.common import path_of, print_table
from tabsift import read_table
from tabsift.registry import METHODS
from tabsift.study.rule_check import build_learner

NAMES = "default c45 lem2 modlem explore irbasir irbasirred reductsim quickreduct ant".split()


def measure(name):
    X, y = read_table(path_of("letter"))
    model = build_learner() if name == "default" else METHODS[name].build()
    model.fit(X[:100], y[:100])  # Loads the kernels.
    began = time.process_time()
    model.fit(X, y)
    seconds, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    result = repr(model.rules_).strip("<>") if hasattr(model, "rules_") else f"{model.support_.sum()} columns"
    return name, seconds, peak, peak < 1000, result, " ".join(model.notes_)


def main(names):
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        print_table(
            ["Method", "CPU (s)", "Peak (MB)", "Under 1 GB", "Result", "Notes"], pool.map(measure, names)
        )


if __name__ == "__main__":
    main(sys.argv[1:] or NAMES)
