"""Neighbour search, AllKNN and CNN against faiss, scikit-learn and imbalanced-learn.

Run on a quiet machine: ``python -m benchmarks.neighbors_speed [--rows 50000] [--cnn-rows 3000]``.
"""

import argparse

import faiss
import numpy as np
import pandas as pd
from imblearn import under_sampling
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from benchmarks.common import for_peers, print_table, timed
from tabsift import CNN, AllKNN, KNNClassifier, make_loans

K, THREADS, LEVELS = 3, 2, 5


def uniform_table(n_rows, n_numbers, n_categories):
    """Independent uniform columns, the hardest case for skipping rows."""
    rng = np.random.default_rng(0)
    columns = {f"number{i}": rng.random(n_rows) for i in range(n_numbers)}
    columns |= {f"category{i}": pd.Categorical(rng.integers(0, LEVELS, n_rows)) for i in range(n_categories)}
    return pd.DataFrame(columns), rng.integers(0, 2, n_rows)


def loan_table(n_rows):
    """Ten numeric and ten categorical columns with 8% wrong labels; complete, as the peers need."""
    loans = make_loans(n_rows, missing=0)
    return loans.X.drop(columns="application_id"), pd.factorize(loans.y)[0]


def our_search(X, y, threads):
    return KNNClassifier(K, n_jobs=threads).fit(X, y).kneighbors()[0]


def faiss_search(matrix):
    index = faiss.IndexFlatL2(matrix.shape[1])
    index.add(matrix)
    return np.sqrt(index.search(matrix, K + 1)[0][:, 1:])


def sklearn_search(matrix):
    return NearestNeighbors(n_neighbors=K, algorithm="brute").fit(matrix).kneighbors()[0]


def compare_search(name, X, y, target):
    matrix = for_peers(X)
    single = matrix.astype(np.float32)
    our_search(X[:3000], y[:3000], THREADS)  # Compile.
    one_thread, _ = timed(lambda: our_search(X, y, 1), repeats=3)
    ours, distances = timed(lambda: our_search(X, y, THREADS), repeats=3)
    by_faiss, faiss_distances = timed(lambda: faiss_search(single), repeats=3)
    by_sklearn, sklearn_distances = timed(lambda: sklearn_search(matrix), repeats=3)
    np.testing.assert_allclose(distances, faiss_distances, atol=1e-3)
    np.testing.assert_allclose(distances, sklearn_distances, atol=1e-6)
    speedup = min(by_faiss, by_sklearn) / ours
    return (
        name,
        ours,
        by_faiss,
        by_sklearn,
        f"{speedup:.1f}×",
        target,
        one_thread,
        f"{one_thread / ours:.2f}×",
    )


def compare_selector(ours, theirs, n_rows, target):
    X, y = loan_table(n_rows)
    matrix = for_peers(X)
    ours.fit_resample(X[:3000], y[:3000])  # Compile.
    our_time, (_, our_rows) = timed(lambda: ours.fit_resample(X, y), repeats=3)
    their_time, (_, their_rows) = timed(lambda: theirs.fit_resample(matrix, y))
    speedup = f"{their_time / our_time:.1f}×"
    return type(ours).__name__, n_rows, our_time, their_time, speedup, target, len(our_rows), len(their_rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--cnn-rows", type=int, default=3_000)
    sizes = parser.parse_args()

    searches = [
        ("10 numeric + 10 categorical", *uniform_table(sizes.rows, 10, 10), "6× (aim 12×)"),
        ("20 numeric", *uniform_table(sizes.rows, 20, 0), "2× (aim 4×)"),
    ]
    # These settings are the nearest to Tomek's and Hart's rules. The rows kept still differ: the peer
    # edits what each round leaves, and condenses class by class.
    all_knn = under_sampling.AllKNN(
        sampling_strategy="all", kind_sel="mode", allow_minority=True, n_jobs=THREADS
    )
    cnn = under_sampling.CondensedNearestNeighbour(sampling_strategy="all", random_state=0)
    selectors = [
        (AllKNN(n_jobs=THREADS), all_knn, sizes.rows, "12×"),
        (CNN(n_jobs=THREADS), cnn, sizes.cnn_rows, "100×"),
    ]
    with threadpool_limits(THREADS):
        print(f"Exact {K} neighbours of each of {sizes.rows:,} rows: seconds on {THREADS} threads.")
        print_table(
            [
                "Columns",
                "tabsift",
                "faiss",
                "scikit-learn",
                "Speed-up",
                "Target",
                "One thread",
                "Second thread",
            ],
            (compare_search(*case) for case in searches),
        )
        print(f"\nRow selectors on mixed columns: seconds on {THREADS} threads.")
        print_table(
            [
                "Method",
                "Rows",
                "tabsift",
                "imbalanced-learn",
                "Speed-up",
                "Target",
                "Kept",
                "Kept by the peer",
            ],
            (compare_selector(*case) for case in selectors),
        )


if __name__ == "__main__":
    main()
