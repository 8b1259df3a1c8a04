"""Printing a verdict."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tabsift.cli.terminal import show, show_table

if TYPE_CHECKING:
    from tabsift.study.verdict import Verdict


def show_verdict(verdict: Verdict) -> None:
    """The three scores, then the sentence."""
    scores = {
        "Untouched table": verdict.untouched,
        "Result": verdict.result,
        "Random, same size": verdict.random,
    }
    show()
    show_table(
        [f"By {verdict.protocol}", "Accuracy", "Balanced accuracy"],
        [(name, score.accuracy, score.balanced_accuracy) for name, score in scores.items()],
        align="<>>",
    )
    show()
    show(verdict.sentence, bold=True)
