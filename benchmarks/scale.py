"""Time and memory on large tables, and how quickly the commands start.

Run on a quiet machine: ``python -m benchmarks.scale [million] [sift] [start] [compile]``. The tables are
synthetic loans: 20 mixed columns with missing cells and 10% wrong labels. Error is measured against the
true labels of fresh rows.
"""

import json
import os
import statistics
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import tabsift
from benchmarks.common import find, for_peers, path_of, print_table, timed
from benchmarks.processes import TABSIFT, in_own_process, run_command

SEED, FRESH_ROWS = 4409, 50_000


def loans(n_rows, seed=SEED):
    made = tabsift.make_loans(n_rows, noise=0.1, random_state=seed)
    return made._replace(X=made.X.drop(columns="application_id"))


def succeed(*words, **options):
    run = run_command(words, **options)
    if run.trouble:
        sys.exit(run.messages)
    return run


def write_loans(n_rows, folder):
    """Write a table and fresh rows, and give the positions of the table's wrong labels."""
    known, fresh = loans(n_rows), loans(FRESH_ROWS, SEED + 1)
    known.X.assign(decision=known.y).to_csv(Path(folder, "loans.csv"), index=False)
    fresh.X.assign(decision=fresh.truth).to_csv(Path(folder, "fresh.csv"), index=False)
    return np.flatnonzero(known.wrong)


def commands_at(n_rows):
    """Each command's run, and the quality of its result."""
    with tempfile.TemporaryDirectory() as folder:
        wrong = in_own_process(write_loans, n_rows, folder)
        audit = succeed(*TABSIFT, "audit", "loans.csv", "--json", cwd=folder)
        select = succeed(*TABSIFT, "select", "loans.csv", "--json", cwd=folder)
        nearest = succeed(*TABSIFT, "select", "loans.csv", "--for=1nn", "--model=model.json", cwd=folder)
        predict = succeed(*TABSIFT, "predict", "model.json", "fresh.csv", "--json", cwd=folder)
    flagged = json.loads(audit.output)["flagged"]
    f1 = 2 * len(np.intersect1d(flagged, wrong)) / (len(flagged) + len(wrong))
    log_loss = json.loads(select.output)["verdict"]["result"]["log_loss"]["value"]
    return {
        "audit": (audit, "F1", f1),
        "select": (select, "held-out log loss", log_loss),
        "select --for 1nn": (nearest, "error", 1 - json.loads(predict.output)["accuracy"]),
    }


def million():
    commands_at(5_000)  # Compiles.
    smaller, larger = commands_at(100_000), commands_at(1_000_000)
    for name in larger:
        (small, score, before), (large, _, after) = smaller[name], larger[name]
        ratio, what = large.seconds / small.seconds, f"`{name}`, 1,000,000 rows against 100,000"
        yield f"{what}: time", f"{large.seconds:.1f} s against {small.seconds:.1f} s: {ratio:.1f}×"
        yield f"{what}: peak memory", f"{large.peak_mb:,} MB against {small.peak_mb:,} MB"
        yield f"{what}: {score}", f"{after:.4f} against {before:.4f}"


def _lead(what, ours, theirs):
    return what, f"{ours:.3f} s against {theirs:.2f} s: {theirs / ours:.1f}× as fast"


def sift():
    from imblearn.under_sampling import AllKNN
    from sklearn.neighbors import KNeighborsClassifier

    known, fresh = loans(50_000), loans(FRESH_ROWS, SEED + 1)
    # The peers get all cores too, and their times leave out the encoding.
    matrix, fresh_matrix = np.split(for_peers(pd.concat([known.X, fresh.X])), [len(known.X)])
    codes, classes = pd.factorize(known.y)
    model = tabsift.SelectedClassifier(tabsift.Sift(n_jobs=-1), tabsift.KNNClassifier(n_jobs=-1))
    model.fit(known.X, known.y)
    fitting, _ = timed(lambda: tabsift.Sift("1nn", n_jobs=-1).fit(known.X, known.y))
    editing, _ = timed(lambda: AllKNN(n_jobs=-1).fit_resample(matrix, codes))
    tomek = AllKNN(sampling_strategy="all", kind_sel="mode", allow_minority=True, n_jobs=-1)
    editing_all, _ = timed(lambda: tomek.fit_resample(matrix, codes))
    peer = KNeighborsClassifier(1, n_jobs=-1).fit(matrix, codes)
    ours, our_answers = timed(lambda: model.predict(fresh.X), repeats=3)
    theirs, their_answers = timed(lambda: peer.predict(fresh_matrix), repeats=2)
    right, peer_right = (np.mean(fresh.truth.to_numpy() == a) for a in (our_answers, classes[their_answers]))
    return [
        _lead("Sift for 1-NN against imbalanced-learn's default AllKNN, 50,000 rows", fitting, editing),
        _lead("The same, with AllKNN editing every class by majority", fitting, editing_all),
        _lead(f"Predicting {FRESH_ROWS:,} rows against scikit-learn's 1-NN on all rows", ours, theirs),
        ("Their accuracy", f"{right:.4f} against {peer_right:.4f}"),
    ]


def start():
    commands = {
        "import": (sys.executable, "-c", "import sklearn.base"),
        "--help": (*TABSIFT, "--help"),
        "select credit-a.arff": (*TABSIFT, "select", path_of("credit-a")),
    }
    # In turns, so that a change in the machine's load meets all alike. The first round compiles.
    rounds = [{name: succeed(*words).seconds for name, words in commands.items()} for _ in range(8)][1:]
    median = {name: statistics.median(times[name] for times in rounds) for name in commands}
    for name in ("--help", "select credit-a.arff"):
        ratio = median[name] / median["import"]
        measured = f"{median[name]:.2f} s against {median['import']:.2f} s: {ratio:.2f}×"
        yield f"`tabsift {name}` against importing sklearn.base", measured


def compiling():
    """A run with an empty cache of compiled code, against the quicker of the next two."""
    with tempfile.TemporaryDirectory() as folder:
        telco = Path(folder, "telco_churn.csv")
        pd.read_parquet(find("telco_churn.parquet")).to_csv(telco, index=False)
        for path, command in product((telco, path_of("credit-a")), ("select", "audit", "rules")):
            env = os.environ | {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
            first, *later = (succeed(*TABSIFT, command, path, env=env).seconds for _ in range(3))
            measured = f"{first:.1f} s against {min(later):.1f} s: {first / min(later):.1f}×"
            yield f"`tabsift {command} {path.name}`, a first run against a later one", measured


PARTS = {"million": million, "sift": sift, "start": start, "compile": compiling}

if __name__ == "__main__":
    if set(sys.argv[1:]) - set(PARTS):
        sys.exit(__doc__)
    chosen = [PARTS[name] for name in sys.argv[1:] or PARTS]
    print_table(("What", "Measured"), (row for part in chosen for row in part()))
