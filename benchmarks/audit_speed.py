"""The audit beside cleanlab with histogram boosting, on synthetic loans with 10% flips and every core.

Run ``python -m benchmarks.audit_speed [ROWS...]``. Both start from the same frame of 20 mixed columns.
"""

import sys
import time

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_predict

from benchmarks.audit_peer import cleanlab_on, f1
from benchmarks.common import print_table, timed
from tabsift import audit, make_loans


def with_tabsift(X, y):
    return audit(X, y, n_jobs=-1).flagged


def with_cleanlab(X, y):
    labels = pd.factorize(y)[0]
    model = HistGradientBoostingClassifier(random_state=0)
    return cleanlab_on(labels, cross_val_predict(model, X, labels, cv=5, method="predict_proba"))[0]


def rows_for(n_rows):
    loans = make_loans(n_rows, noise=0.1, random_state=11)
    X, baseline = loans.X.drop(columns="application_id"), None
    for name, method in (("cleanlab", with_cleanlab), ("tabsift", with_tabsift)):
        began = time.process_time()
        seconds, flagged = timed(lambda method=method: method(X, loans.y))
        baseline = baseline or seconds
        lead = f"{baseline / seconds:.1f}×"
        yield f"{n_rows:,}", name, seconds, time.process_time() - began, lead, f1(loans.wrong, flagged)


def reranking(n_rows):
    """CPU seconds until the next queue is known, as a share of the audit's."""
    loans = make_loans(n_rows, noise=0.1, random_state=11)
    began = time.process_time()
    found = audit(loans.X, loans.y)
    whole = time.process_time() - began
    for size in (20, 20, 160, 800):
        answers = {row: loans.truth[row] for row in found.queue(size).rows}
        began = time.process_time()
        found = found.reviewed(answers)
        found.queue(20)
        seconds = time.process_time() - began
        yield f"{len(found.answers):,}", whole, seconds, f"{seconds / whole:.1%}"


def main():
    with_tabsift(*make_loans(2_000)[:2])  # Compile first.
    sizes = [int(size) for size in sys.argv[1:]] or [50_000, 500_000]
    print_table(
        ["Rows", "Method", "Seconds", "CPU seconds", "Speed", "F1"],
        (row for size in sizes for row in rows_for(size)),
    )
    print_table(["Answers, of 100,000 rows", "Audit, CPU seconds", "Re-ranking", "Share"], reranking(100_000))


if __name__ == "__main__":
    main()
