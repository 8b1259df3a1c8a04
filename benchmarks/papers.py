"""Rerun both papers' experiments, and print our results beside the published ones.

Run ``python -m benchmarks.papers OUT``. The two studies are kept there, so a second run only prints.
"""

import sys
from pathlib import Path

from benchmarks.common import path_of, print_table
from tabsift import run_study

#: From the ROFS paper's Tables 3 to 5, as means over the noise levels: rows, columns and flips kept.
PUBLISHED_SHARES = {
    "none": (1.0, 1.0, 1.0),
    "rofs": (0.135, 0.614, 0.071),
    "ds": (0.128, 0.933, 0.094),
    "sofsa": (0.61, 0.806, 0.839),
    "tccs": (0.568, 0.773, 0.823),
    "rmhc": (0.497, 0.504, 0.498),
    "kj-ga": (0.487, 0.475, 0.505),
    "in-ga": (0.477, 0.451, 0.489),
    "akh-ga": (0.5, 0.51, 0.484),
}
#: Its Table 6 and its text, at 0, 5, 10 and 15% noise.
PUBLISHED_RANKS = {
    "none": (2.467, 2.9, 3.767, 3.567),
    "rofs": (3.633, 2.367, 1.933, 1.533),
    "ds": (4.433, 3.167, 2.667, 2.9),
    "sofsa": (4.167, 4.633, 4.9, 5.6),
    "tccs": (4.867, 5.067, 5.5, 5.667),
    "rmhc": (6.333, 6.933, 6.233, 5.867),
    "kj-ga": (7.067, 7.9, 7.567, 7.133),
    "in-ga": (7.633, 7.2, 7.867, 7.7),
    "akh-ga": (4.4, 4.833, 4.567, 5.033),
}
PUBLISHED_ERRORS = {"none": (0.211, 0.250, 0.291, 0.308), "rofs": (0.227, 0.249, 0.254, 0.268)}


def beside(ours, published, form):
    return format(ours, form) + ("" if published is None else f" ({published:{form}})")


def rofs(folder):
    study = run_study(path_of("iris").parent, plan="rofs", out=folder)
    levels = study.noise_levels
    means = study.results.groupby(["method", "noise"]).mean(numeric_only=True)
    ranks = [study.compare("error", noise).ranking["rank"] for noise in levels]

    def errors(method):
        published = PUBLISHED_ERRORS.get(method, [None] * 4)
        return [
            beside(ours, theirs, ".3f") for ours, theirs in zip(means.error[method], published, strict=True)
        ]

    def sizes(method):
        published = PUBLISHED_SHARES.get(method, [None] * 3)
        ours = means.loc[method, ["rows_kept", "columns_kept", "flips_kept"]].mean()
        return [
            beside(*pair, ".0%" if pair[0] > 0.2 else ".1%") for pair in zip(ours, published, strict=True)
        ]

    def ranked(method):
        published = PUBLISHED_RANKS.get(method, [None] * 4)
        return [beside(rank[method], theirs, ".2f") for rank, theirs in zip(ranks, published, strict=True)]

    print_table(
        ["Ours (published)", *(f"Error, {noise:.0%}" for noise in levels), "Rows", "Columns", "Flips kept"],
        ([method, *errors(method), *sizes(method)] for method in study.methods),
    )
    print_table(
        ["Friedman rank of error", *(f"{noise:.0%}" for noise in levels), "Dominated at"],
        (
            [
                method,
                *ranked(method),
                ", ".join(f"{n:.0%}" for n in levels if not study.pareto(n).on_front[method]),
            ]
            for method in study.methods
        ),
    )
    for noise in levels:
        ranking = study.compare("error", noise).ranking
        print(
            f"At {noise:.0%}, level with the best by Holm: {', '.join(ranking.index[ranking.p_holm > 0.05])}"
        )


def irbasir(folder):
    study = run_study(path_of("iris").parent, plan="irbasir", out=folder)
    means = study.results.groupby("method").mean(numeric_only=True)
    for group in study.groups:
        comparison = study.compare("error", 0, group)
        print_table(
            [group.capitalize(), "Accuracy", "Rank", "Holm p", "Columns", "Rules", "Conditions"],
            (
                [
                    method,
                    1 - means.error[method],
                    f"{row['rank']:.2f}",
                    row.p_holm if row.p_holm >= 0 else "",
                    f"{means.columns_kept[method]:.1%}",
                    *(
                        f"{size:.0f}" if size > 0 else ""
                        for size in means.loc[method, ["rules", "conditions"]]
                    ),
                ]
                for method, row in comparison.ranking.iterrows()
            ),
        )
        print(f"Iman-Davenport p = {comparison.iman_davenport.p:.3f}")


if __name__ == "__main__":
    rofs(Path(sys.argv[1]) / "rofs")
    irbasir(Path(sys.argv[1]) / "irbasir")
