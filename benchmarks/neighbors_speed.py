"""Neighbour search, AllKNN and CNN against faiss, scikit-learn and imbalanced-learn.

Run ``python -m benchmarks.neighbors_speed [search] [selectors]`` on a quiet machine. On a busy one, add
``--threads 1``, which counts processor time.
"""

import argparse
import time

import faiss
import numpy as np
import pandas as pd
from imblearn import under_sampling
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from benchmarks.common import for_peers, print_table
from tabsift import CNN, AllKNN, KNNClassifier, make_loans

K, LEVELS = 3, 8
#: Rows, numeric columns and categorical columns.
SHAPES = [
    (50_000, 10, 10),
    (20_000, 20, 0),
    (20_000, 64, 0),
    (20_000, 128, 0),
    (20_000, 384, 0),
    (5000, 384, 0),
    (2000, 384, 0),
    (1000, 500, 0),
]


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


def timed(work, threads, repeats=2):
    """The shortest time of `work()`, by the wall clock unless there is one thread, and its result."""
    clock, best = time.process_time if threads == 1 else time.perf_counter, np.inf
    for _ in range(repeats):
        began = clock()
        result = work()
        best = min(best, clock() - began)
    return best, result


def faiss_search(matrix):
    index = faiss.IndexFlatL2(matrix.shape[1])
    index.add(matrix)
    return np.sqrt(index.search(matrix, K + 1)[0][:, 1:])


def compare_search(shape, threads):
    X, y = uniform_table(*shape)
    matrix, model = for_peers(X).astype(np.float32), KNNClassifier(K, n_jobs=threads)
    model.fit(X[:3000], y[:3000]).kneighbors()  # Compile.
    reading, _ = timed(lambda: model.fit(X, y), threads)
    ours, distances = timed(lambda: model.fit(X, y).kneighbors()[0], threads)
    by_faiss, faiss_distances = timed(lambda: faiss_search(matrix), threads)
    brute = NearestNeighbors(n_neighbors=K, algorithm="brute")
    by_sklearn, _ = timed(lambda: brute.fit(matrix).kneighbors(), threads, repeats=1)
    np.testing.assert_allclose(distances, faiss_distances, atol=1e-3)
    return *(f"{count:,}" for count in shape), ours, reading, by_faiss, by_sklearn, f"{by_faiss / ours:.1f}×"


def compare_selector(ours, theirs, n_rows, threads):
    X, y = loan_table(n_rows)
    matrix = for_peers(X)
    ours.fit_resample(X[:3000], y[:3000])  # Compile.
    our_time, (_, our_rows) = timed(lambda: ours.fit_resample(X, y), threads)
    their_time, (_, their_rows) = timed(lambda: theirs.fit_resample(matrix, y), threads, repeats=1)
    speedup = f"{their_time / our_time:.0f}×"
    return type(ours).__name__, f"{n_rows:,}", our_time, their_time, speedup, len(our_rows), len(their_rows)


def search(threads):
    print_table(
        [
            "Rows",
            "Numbers",
            "Categories",
            "tabsift",
            "Of which `fit`",
            "faiss",
            "scikit-learn",
            "Against faiss",
        ],
        (compare_search(shape, threads) for shape in SHAPES),
    )


def selectors(threads):
    # These settings are the nearest to Tomek's and Hart's rules. The rows kept still differ: the peer
    # edits what each round leaves, and condenses class by class.
    all_knn = under_sampling.AllKNN(
        sampling_strategy="all", kind_sel="mode", allow_minority=True, n_jobs=threads
    )
    cnn = under_sampling.CondensedNearestNeighbour(sampling_strategy="all", random_state=0)
    cases = [(AllKNN(n_jobs=threads), all_knn, 50_000), (CNN(n_jobs=threads), cnn, 3000)]
    print_table(
        ["Method", "Rows", "tabsift", "imbalanced-learn", "Speed-up", "Kept", "Kept by the peer"],
        (compare_selector(*case, threads) for case in cases),
    )


if __name__ == "__main__":
    parts = {"search": search, "selectors": selectors}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    with threadpool_limits(arguments.threads):
        for part in arguments.parts:
            parts[part](arguments.threads)
