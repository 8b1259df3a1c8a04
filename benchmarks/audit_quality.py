"""The audit beside cleanlab at 10% flips, what each of its ingredients adds, and what sampling costs.

Run ``python -m benchmarks.audit_quality [PART...]``. The audit's settings were chosen on the ROFS suite
with seeds from 100 up, so the seeds here are fresh, and so are the tables of the part "others".
"""

import argparse
import zlib
from unittest.mock import patch

import joblib
import numpy as np

from benchmarks.audit_peer import PEERS, average_precision, cleanlab_with, f1
from benchmarks.common import LARGE, OTHERS, ROFS_SUITE, load, print_table, timed
from tabsift import make_loans
from tabsift.labels import FLIP_KINDS, assessment, audit_table, classes, flip_labels, noise, panel, pooling
from tabsift.runtime.context import Context
from tabsift.table import learn_table

SUITES = {"rofs": ROFS_SUITE, "others": OTHERS, "large": LARGE}
FIGURES = ["F1, uniform", "AP, uniform", "F1, one-way", "AP, one-way", "Flagged, no flips"]


def cases(names, n_seeds):
    """Tables and masks of their flipped rows, by name, kind of flips and seed."""
    found = {}
    for name in names:
        table = load(name)
        found[name, "none", 0] = table, None
        for kind in FLIP_KINDS:
            for seed in range(n_seeds):
                labels = flip_labels(
                    table.labels, 0.1, kind, np.random.default_rng([seed, zlib.crc32(name.encode())])
                )
                found[name, kind, seed] = table.relabelled(labels), labels != table.labels
    return found


def figures(suite, method):
    """`FIGURES` as means over tables. `method(case, table)` gives flags and scores."""
    by_kind = {kind: [] for kind in (*FLIP_KINDS, "none")}
    for case, (table, wrong) in suite.items():
        flagged, scores = method(case, table)
        measured = (
            [flagged.mean()] if wrong is None else [f1(wrong, flagged), average_precision(wrong, scores)]
        )
        by_kind[case[1]].append(measured)
    return np.concatenate([np.mean(measured, axis=0) for measured in by_kind.values()])


def peer_answer(peer, case, table):
    return cleanlab_with(peer, table)


def compare(suite, peer_answer):
    def ours(case, table):
        found = audit_table(table, Context())
        return found.flagged, found.scores

    peers = np.array([figures(suite, lambda *given, peer=peer: peer_answer(peer, *given)) for peer in PEERS])
    audit = figures(suite, ours)
    lead = [
        *(f"{gap:+.3f}" for gap in audit[:4] - peers[:, :4].max(axis=0)),
        f"{audit[4] / peers[:, 4].min():.2f}×",
    ]
    print_table(
        ["", *FIGURES],
        [
            *([f"cleanlab, {peer}", *row] for peer, row in zip(PEERS, peers, strict=True)),
            ["tabsift", *audit],
            ["Against cleanlab's best", *lead],
        ],
    )
    overlaps = []
    for table, wrong in suite.values():
        if wrong is not None:
            one, other = (audit_table(table, Context(), seed).flagged for seed in (0, 1))
            overlaps.append((one & other).sum() / (one | other).sum() if (one | other).any() else 1.0)
    print(f"\nFlagged under both of two seeds, of those flagged under either: {np.mean(overlaps):.1%}")


def ablate(suite):
    fitted = {
        case: panel.fit_members(table, Context(), np.random.default_rng(0)).out_of_fold
        for case, (table, _) in suite.items()
    }

    def measured(left_out=None):
        def method(case, table):
            members = {name: shares for name, shares in fitted[case].items() if name != left_out}
            predicted = pooling.pool(pooling.fit_weights(members, table), members)
            model = classes.ClassModel(
                None, noise.fit_noise(predicted, table), classes.judged_classes(table), None
            )
            found = model.weigh(predicted, table.labels)
            return found.flagged, found.scores

        return figures(suite, method)

    changes = {
        "fitted pooling weights": (pooling, "_PENALTY", 1e6),
        "directed mistakes": (noise, "_MOST_DIRECTIONS", 0),
        "sharpening": (noise, "_FIRM", noise._FIRM._replace(power=1.0)),
        "class shifts": (noise, "_FIRM", noise._FIRM._replace(on_shifts=1e4)),
        "test that a class prevails": (noise, "_PURITY", 0.0),
        "test against a guess": (noise, "_LEAST_LEAD", -np.inf),
        "weighing of chance": (noise, "_PRIOR_LOG_ODDS", (99, 99)),
        "cut under one half": (assessment, "FLAGGED_BEYOND", 0.5),
    }
    rows = [["Everything", *measured()]]
    rows += [[f"No {name}", *measured(name)] for name in sorted(set().union(*fitted.values()))]
    for name, change in changes.items():
        with patch.object(*change):
            rows.append([f"No {name}", *measured()])
    print_table(["Ablation", *FIGURES], rows)


def sampling(n_rows):
    loans = make_loans(n_rows, noise=0.1, random_state=7)
    table = learn_table(loans.X, loans.y)

    def row(size):
        with patch.object(panel, "MOST_ROWS", size):
            seconds, found = timed(lambda: audit_table(table, Context(-1)))
        return (
            f"{size:,}",
            f1(loans.wrong, found.flagged),
            average_precision(loans.wrong, found.scores),
            seconds,
        )

    header = [f"Rows learned from, of {n_rows:,}", "F1", "AP", "Seconds"]
    print_table(header, map(row, (panel.MOST_ROWS, n_rows)))


def main():
    parts = [*SUITES, "ablation", "ablation-large", "sampling"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; the default is all"
    )
    parser.add_argument("--seeds", type=int, default=3, help="flip seeds for the small tables")
    parser.add_argument("--cache", help="a folder in which to keep cleanlab's answers")
    options = parser.parse_args()
    cached = joblib.Memory(options.cache, verbose=0).cache(peer_answer, ignore=["table"])
    for part in options.parts or parts:
        print(f"\n## {part}")
        n_seeds = 1 if part.endswith("large") else options.seeds
        if part == "sampling":
            sampling(1_000_000)
        elif part.startswith("ablation"):
            ablate(cases(LARGE if part.endswith("large") else ROFS_SUITE + OTHERS, n_seeds))
        else:
            compare(cases(SUITES[part], n_seeds), cached)


if __name__ == "__main__":
    main()
