"""Time and peak memory of reducts and similarity rules on large tables, each in its own process."""

import resource
from concurrent.futures import ProcessPoolExecutor

import tabsift
from benchmarks.common import load, print_table, timed
from tabsift.runtime.context import Context
from tabsift.table import learn_table

REDUCTS, RULES = ("ReductSim", "QuickReduct", "AntReduct"), ("IRBASIR", "IRBASIRRED")
CASES = {"letter": REDUCTS + RULES, 50_000: REDUCTS + RULES, 1_000_000: REDUCTS}


def measure(source, name):
    table = load(source) if isinstance(source, str) else learn_table(*tabsift.make_loans(source)[:2])
    method = getattr(tabsift, name)()
    run = method.learn if name in RULES else method.select
    run(table.take(slice(200)), Context())  # Compiles.
    seconds, result = timed(lambda: run(table, Context(-1)))
    n_columns = len((result.rules_ if name in RULES else result).columns)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    shown, target = (source, "under 1,024") if source == "letter" else (f"{source:,} synthetic loans", "")
    return shown, name, n_columns, seconds, peak, target


if __name__ == "__main__":
    sources, names = zip(*((source, name) for source, names in CASES.items() for name in names), strict=True)
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        header = ["Table", "Method", "Columns used", "Seconds", "Peak MB", "Target MB"]
        print_table(header, pool.map(measure, sources, names))
