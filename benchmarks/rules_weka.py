"""C45 against Weka's J48: the example files' known trees, agreement on every table, and speed.

Needs Debian's ``weka`` package. Run ``python -m benchmarks.rules_weka [TABLE ...]``.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import ALL_TABLES, path_of, print_table, timed
from tabsift import C45, read_table
from tabsift.evaluation import partition
from tabsift.table import learn_table

WEKA = ["java", "-cp", "/usr/share/java/weka.jar", "weka.classifiers.trees.J48"]
EXAMPLES = Path("/usr/share/doc/weka/examples")
#: Leaves, nodes and training rows classified correctly, by Weka 3.6.14 at its defaults.
KNOWN_TREES = {
    "weather.numeric": (5, 8, 14),
    "weather.nominal": (5, 8, 14),
    "contact-lenses": (4, 7, 22),
    "iris": (5, 9, 147),
    "glass": (30, 59, 206),
    "diabetes": (20, 39, 646),
    "ionosphere": (18, 35, 350),
    "vote": (6, 11, 423),
    "labor": (3, 5, 50),
    "soybean": (61, 93, 658),
    "breast-cancer": (4, 6, 217),
}


def j48(*arguments):
    return subprocess.run([*WEKA, *map(str, arguments)], capture_output=True, text=True, check=True).stdout


def write_arff(path, frame):
    """With categories as their declared positions, so that nothing needs quoting."""
    header, cells = ["@relation table"], {}
    for at, (_, series) in enumerate(frame.items()):
        if isinstance(series.dtype, pd.CategoricalDtype):
            header.append(f"@attribute a{at} {{{','.join(map(str, range(len(series.cat.categories))))}}}")
            series = series.cat.codes.astype("Int64").mask(series.isna())
        else:
            header.append(f"@attribute a{at} numeric")
        cells[at] = series
    path.write_text(
        "\n".join([*header, "@data", pd.DataFrame(cells).to_csv(header=False, index=False, na_rep="?")])
    )


def compare(X, y, train, test, folder):
    """Both leaf counts, and the share of the test rows on which the two agree."""
    model = C45().fit(X.iloc[train], y.iloc[train])
    same_features = pd.concat([X[model.schema_.names], y], axis=1)
    known, held_out, saved = (folder / name for name in ("train.arff", "test.arff", "tree.model"))
    write_arff(known, same_features.iloc[train])
    write_arff(held_out, same_features.iloc[test])
    leaves = int(re.search(r"Number of Leaves\s*:\s*(\d+)", j48("-t", known, "-no-cv", "-v", "-d", saved))[1])
    codes = re.findall(r"^\s*\d+\s+\d+:\S*\s+(\d+):", j48("-l", saved, "-T", held_out, "-p", 0), re.MULTILINE)
    theirs = y.cat.categories.to_numpy()[np.array(codes, dtype=int) - 1]
    return model.n_leaves_, leaves, float(np.mean(model.predict(X.iloc[test]) == theirs))


def known_trees():
    for name, expected in KNOWN_TREES.items():
        X, y = read_table(EXAMPLES / f"{name}.arff")
        model = C45().fit(X, y)
        inner = len({branch.parent for branch in model.rules_.branches})
        found = (model.n_leaves_, model.n_leaves_ + inner, int((model.predict(X) == y).sum()))
        yield name, found, expected, found == expected


def agreement(names, folder):
    for name in names:
        X, y = read_table(path_of(name))
        everything = np.arange(len(X))
        split = partition(learn_table(X, y), 3, np.random.default_rng(0))[0]
        whole, part = compare(X, y, everything, everything, folder), compare(X, y, *split, folder)
        yield (
            name,
            *whole,
            *part,
            all(ours == theirs and share >= 0.99 for ours, theirs, share in (whole, part)),
        )


def speed(names):
    for name in names:
        X, y = read_table(path_of(name))
        reports = (j48("-t", path_of(name), "-no-cv") for _ in range(3))
        theirs = min(float(re.search(r"build model: ([\d.]+)", report)[1]) for report in reports)
        ours, _ = timed(lambda X=X, y=y: C45().fit(X, y), repeats=4)
        yield name, ours, theirs, theirs / ours, theirs / ours >= 2


def main(names):
    print_table(["Example", "Leaves, nodes, correct", "J48", "Same"], known_trees())
    measures = [
        f"{what}, {rows}"
        for rows in ("all rows", "a third held out")
        for what in ("Leaves", "J48", "Agreement")
    ]
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Table", *measures, "Same leaves and 0.99"], agreement(names, Path(folder)))
    timed_names = [name for name in ("letter", "spambase") if name in names]
    print_table(["Table", "C45 (s)", "J48's build (s)", "Speed-up", "At least 2"], speed(timed_names))


if __name__ == "__main__":
    main(sys.argv[1:] or ALL_TABLES)
