"""ColumnSift on real tables, beside RFECV and Boruta. Times are processor times on one thread."""

import numpy as np
import pandas as pd
from boruta import BorutaPy
from sklearn.feature_selection import RFECV

from benchmarks.sift_tables import cpu_timed, run
from tabsift import ColumnSift

SHUFFLED = 40


def as_numbers(X):
    """The peers take a matrix, and Boruta one without gaps."""
    coded = X.apply(lambda column: column.cat.codes if column.dtype == "category" else column)
    return coded.fillna(coded.median()).to_numpy(float)


def by_sift(split):
    return ColumnSift(split.lightgbm(), random_state=split.seed).fit(split.X, split.y).support_


def by_rfecv(split):
    search = RFECV(split.lightgbm(), step=0.1, cv=3, scoring="neg_log_loss")
    return search.fit(as_numbers(split.X), split.y).support_


def by_boruta(split):
    learner = split.lightgbm().set_params(importance_type="gain")
    search = BorutaPy(learner, n_estimators=60, max_iter=25, random_state=split.seed)
    return search.fit(as_numbers(split.X), split.y).support_


def peers(split):
    """Columns kept, LightGBM's log loss on them as a multiple of that on all, and seconds."""
    ColumnSift(split.lightgbm()).fit(split.X[:60], np.arange(60) % 2)  # Compiles.
    figures = {"Columns": split.X.shape[1]}
    for name, choose in (("Sift", by_sift), ("RFECV", by_rfecv), ("Boruta", by_boruta)):
        seconds, kept = cpu_timed(lambda choose=choose: choose(split))
        loss = split.scores(columns=kept)["loss"] / split.whole["loss"]
        figures |= {f"{name}: kept": kept.sum(), f"{name}: loss": loss, f"{name}: seconds": seconds}
    return figures


def shuffled(split):
    """With 40 shuffled copies of the columns added: those kept, and the loss against the plain table's."""
    rng, width, whole = np.random.default_rng(split.seed), split.X.shape[1], split.whole["loss"]

    def padded(X):
        copies = {f"shuffled_{n}": X.iloc[rng.permutation(len(X)), n % width].array for n in range(SHUFFLED)}
        return pd.concat([X, pd.DataFrame(copies, X.index)], axis=1)

    split.X, split.X_test = padded(split.X), padded(split.X_test)
    kept = by_sift(split)
    return {
        "Real kept": kept[:width].sum(),
        "Shuffled kept": kept[width:].sum(),
        "Loss": split.scores(columns=kept)["loss"] / whole,
        "Loss with every column": split.scores()["loss"] / whole,
    }


if __name__ == "__main__":
    run({"peers": (peers, ["business"]), "shuffled": (shuffled, ["business"])}, __doc__)
