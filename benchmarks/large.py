"""`select` and `audit` on folders of Parquet files: peak memory, CPU time and quality.

    python -m benchmarks.large OUT [--rows 2000000 20000000] [--commands audit select] [--cluster]

The tables are generated under OUT, where they are kept for the next run. 20 million rows take 0.5 GB.
With --cluster, each command runs again on two Dask workers, of which one is killed during the work.
"""

import argparse
import json
import os
import resource
import shlex
import signal
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss

from benchmarks.common import print_table
from benchmarks.processes import TABSIFT, run_command
from tabsift import make_loans

FILE_ROWS = 250_000
FRESH_SEED = 10**6


def generate(folder, n_rows):
    """Write the table unless it is there, and give the rows whose label is wrong."""
    answers = folder / "_wrong.npy"
    if not answers.exists():
        folder.mkdir(parents=True, exist_ok=True)
        wrong = []
        for number, start in enumerate(range(0, n_rows, FILE_ROWS)):
            loans = make_loans(min(FILE_ROWS, n_rows - start), random_state=number)
            table = loans.X.drop(columns="application_id").assign(decision=loans.y)
            table.to_parquet(folder / f"part-{number:04}.parquet", row_group_size=FILE_ROWS // 2)
            wrong.append(start + np.flatnonzero(loans.wrong))
        np.save(answers, np.concatenate(wrong))
    return np.load(answers)


def measured(command, folder, *options):
    """The command's JSON, CPU seconds, wall seconds and peak megabytes."""
    output = folder.with_name(f"{folder.name}-{command}.parquet")
    words = [command, str(folder), "--target", "decision", "--json", *options]
    words += ["--output", str(output), "--force"] if command == "select" else []
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run = run_command([*TABSIFT, *words])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if run.trouble:
        raise SystemExit(run.messages)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return json.loads(run.output), round(cpu), round(run.seconds), run.peak_mb


def audit_quality(found, wrong):
    n_found = np.isin(found["flagged"], wrong).sum()
    precision, recall = n_found / len(found["flagged"]), n_found / len(wrong)
    return f"F1 {2 / (1 / precision + 1 / recall):.4f}, precision {precision:.4f}, recall {recall:.4f}"


def select_quality(found, folder):
    """Log loss on fresh rows, from the kept rows and from as many of the first ones, which are random."""
    fresh, names = make_loans(200_000, random_state=FRESH_SEED), found["columns"]
    kept = pd.read_parquet(folder.with_name(f"{folder.name}-select.parquet"))
    first = pd.concat(map(pd.read_parquet, sorted(folder.glob("part-*"))[: 2 + len(kept) // FILE_ROWS]))

    def loss(table, columns):
        model = HistGradientBoostingClassifier(random_state=0).fit(table[columns], table["decision"])
        return log_loss(fresh.y, model.predict_proba(fresh.X[columns]))

    return (
        f"{len(kept):,} rows by {len(names)} columns, which {found['verdict']['outcome']}: log loss "
        f"{loss(kept, names):.4f}; random rows {loss(first[: len(kept)], names):.4f}; "
        f"{len(first):,} whole rows {loss(first, first.columns[:-1]):.4f}"
    )


@contextmanager
def failing_cluster():
    """The address of two workers. One is killed as soon as both have finished some work."""
    from distributed import Client, LocalCluster

    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0}
    with LocalCluster(n_workers=2, silence_logs=50, **settings) as cluster, Client(cluster) as client:
        killed, over = threading.Event(), threading.Event()

        def kill():
            while not over.is_set():
                if min(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 3:
                    os.kill(cluster.workers[0].pid, signal.SIGKILL)
                    killed.set()
                    return
                time.sleep(0.2)

        threading.Thread(target=kill, daemon=True).start()
        yield cluster.scheduler_address, killed
        over.set()


def results(arguments):
    for n_rows in arguments.rows:
        folder = arguments.folder / f"loans-{n_rows}"
        wrong = generate(folder, n_rows)
        for command in arguments.commands:
            found, *costs = measured(command, folder, *arguments.options)
            quality = audit_quality(found, wrong) if command == "audit" else select_quality(found, folder)
            yield command, f"{n_rows:,}", *costs, quality
            if arguments.cluster:
                with failing_cluster() as (address, killed):
                    again, *costs = measured(command, folder, "--scheduler", address, *arguments.options)
                outcome = f"same result: {again == found}; a worker was killed: {killed.is_set()}"
                yield f"{command}, the client of a cluster", f"{n_rows:,}", *costs, outcome


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[2_000_000, 20_000_000])
    parser.add_argument("--commands", nargs="+", default=["audit", "select"], choices=["audit", "select"])
    parser.add_argument("--options", type=shlex.split, default=[], help="for the commands, in quotes")
    parser.add_argument("--cluster", action="store_true")
    header = ["Command", "Rows", "CPU seconds", "Wall seconds", "Peak MB", "Quality"]
    print_table(header, results(parser.parse_args()))
