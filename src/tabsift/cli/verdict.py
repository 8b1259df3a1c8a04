"""Printing a verdict."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tabsift.cli.terminal import show, show_table

if TYPE_CHECKING:
    from tabsift.evaluation import Verdict


def show_verdict(verdict: Verdict) -> None:
    """The four scores, then the sentence."""
    sides = {
        "A guess": verdict.guess,
        verdict.baseline.capitalize(): verdict.untouched,
        "Result": verdict.result,
        "Random, same size": verdict.random,
    }
    metrics = verdict.shown_metrics
    show()
    show(f"Held out: {verdict.protocol}. Margins are 95% intervals.")
    show_table(
        ["", *(words[0].upper() + words[1:] for words in metrics.values())],
        [
            (side, *(scores[name].shown_like(verdict.untouched[name]) for name in metrics))
            for side, scores in sides.items()
        ],
        align="<" + ">" * len(metrics),
    )
    show()
    show(verdict.sentence, bold=True)
