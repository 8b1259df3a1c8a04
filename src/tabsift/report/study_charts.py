"""The charts of a study."""

import textwrap
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from tabsift.report.canvas import ACCENT, COLOURS, FAINT, INK, MUTED, chart, percent_axis
from tabsift.report.study_tables import Measure, percent
from tabsift.report.text import clip, share
from tabsift.runtime.arrays import Floats

_NAME_END = 9
_MARKERS = "osD^vP"


@chart
def against_noise(axes: Axes, scores: pd.DataFrame, measure: Measure) -> None:
    """A line for each column of `scores`, whose rows are noise levels. The first few have colours."""
    named = {}
    for place, (method, line) in enumerate(scores.items()):
        colour = COLOURS[place] if place < len(COLOURS) else FAINT
        marker = _MARKERS[place] if place < len(COLOURS) else "."
        axes.plot(
            line.index, line, marker=marker, color=colour, ms=4.5, zorder=3 - place / 100, clip_on=False
        )
        named[str(method)] = (line.index[-1], line.iloc[-1], colour)
    axes.set(xlabel="Training labels flipped")
    if len(scores) <= 7:
        axes.set_xticks(scores.index)
    axes.xaxis.set_major_formatter(lambda level, _: f"{100 * level:.3g}%")
    _name_in_margin(axes, named, measure)


@chart
def pareto_plot(
    axes: Axes,
    sizes: pd.Series,
    scores: pd.Series,
    on_front: pd.Series,
    label: str,
    measure: Measure,
    is_share: bool,
) -> None:
    """Quality against size, with the methods on the front filled."""
    named = {}
    for method, score in scores.items():
        colour, fill = (ACCENT, ACCENT) if on_front[method] else (MUTED, "white")
        axes.plot(sizes[method], score, "o", color=colour, mfc=fill, ms=7, zorder=3, clip_on=False)
        named[str(method)] = (sizes[method], score, colour)
    axes.set(xlabel=label)
    axes.margins(0.08)
    axes.grid(False)  # It would pass for the lines to the names.
    if sizes.min() > 0 and sizes.max() > 30 * sizes.min():
        axes.set_xscale("log")
        axes.minorticks_off()
    axes.xaxis.set_major_formatter(lambda size, _: f"{100 * size:g}%" if is_share else f"{size:,g}")
    _name_in_margin(axes, named, measure)


@chart
def critical_difference(axes: Axes, ranks: pd.Series, difference: float, n_methods: int) -> None:
    """Mean ranks, best first, with a bar beside each run of methods that Nemenyi's test cannot part."""
    axes.figure.set_size_inches(5, 1.1 + 0.24 * len(ranks))  # type: ignore[union-attr]
    values, places = ranks.to_numpy(), np.arange(len(ranks))
    axes.axvspan(values[0], values[0] + difference, color=ACCENT, alpha=0.09, linewidth=0)
    axes.plot(values, places, "o", color=ACCENT, ms=6.5, clip_on=False)
    for number, (first, last) in enumerate(alike_runs(values, difference)):
        beside = ScaledTranslation((10 + 5 * number) / 72, 0, axes.figure.dpi_scale_trans)
        place = axes.get_yaxis_transform() + beside
        ends = [first - 0.2, last + 0.2]
        axes.add_artist(Line2D([1, 1], ends, lw=2.5, color=INK, transform=place, clip_on=False))
    names = short_names(ranks.index)
    axes.set_yticks(places, [f"{names[name]} · {rank:.2f}" for name, rank in ranks.items()], color=INK)
    axes.set(xlim=(0.85, n_methods + 0.15), ylim=(len(ranks) - 0.4, -0.6))
    axes.set_xlabel(f"Mean rank (critical difference {difference:.2f})")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))


@chart
def gaps_by_table(axes: Axes, gaps: pd.DataFrame, measure: Measure) -> None:
    """A row for each table and a mark for each noise level: how far one method is behind the best other."""
    axes.figure.set_size_inches(5, 1.5 + 0.22 * len(gaps))  # type: ignore[union-attr]
    places = np.arange(len(gaps))
    axes.axvline(0, color=MUTED, linewidth=0.8)
    for number, (noise, behind) in enumerate(gaps.items()):
        colour, marker = COLOURS[number % len(COLOURS)], _MARKERS[number % len(_MARKERS)]
        axes.plot(behind, places, marker, color=colour, ms=4.5, label=percent(float(noise)), clip_on=False)
    axes.set_yticks(places, list(short_names(gaps.index).values()), color=INK)
    axes.set(ylim=(len(gaps) - 0.4, -0.6), xlabel=f"Ahead ← {measure.words} → behind")
    axes.xaxis.set_major_locator(MaxNLocator(6))
    if measure.written is share:
        axes.xaxis.set_major_formatter(lambda gap, _: f"{round(100 * gap, 6):g}%")
    if len(gaps.columns) > 1:
        spacing = {"handletextpad": 0, "columnspacing": 0.8, "borderaxespad": 0}
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, title="Labels flipped", **spacing)


def alike_runs(ranks: Floats, difference: float) -> list[tuple[int, int]]:
    """The first and last place of each longest run of sorted ranks that span less than the difference.

    Examples
    --------
    >>> alike_runs(np.array([1.0, 1.5, 2.2, 2.4, 4.0]), 1.0)
    [(0, 1), (1, 3)]
    """
    lasts = (np.searchsorted(ranks, ranks + difference) - 1).tolist()
    return [(first, last) for first, last in enumerate(lasts) if last > first and lasts.index(last) == first]


def _name_in_margin(axes: Axes, named: dict[str, tuple[float, float, str]], measure: Measure) -> None:
    """Name points on the right, each as near to its own height as the others allow."""
    axes.set_ylabel(f"Test {measure.words}")
    if measure.written is share:
        percent_axis(axes)
    short = short_names(named)
    low, high = axes.get_ylim()
    names = sorted(named, key=lambda name: named[name][1])
    steps = np.arange(len(names)) * min(0.065, 1 / len(names))
    wanted = np.array([(named[name][1] - low) / (high - low) for name in names])
    heights = np.maximum.accumulate(wanted - steps).clip(max=1 - steps[-1]) + steps
    for name, height in zip(names, heights, strict=True):
        x, y, colour = named[name]
        leader = {
            "arrowstyle": "-",
            "color": colour,
            "linewidth": 0.6,
            "alpha": 0.55,
            "shrinkB": 5,
            "relpos": (0, 0.5),
        }
        axes.annotate(
            short[name],
            (x, y),
            (1.04, height),
            textcoords="axes fraction",
            va="center",
            arrowprops=leader,
        )


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Each name less its middle if it is long. Names that would then read alike stay whole."""
    short = {
        name: name if len(name) <= 2 * _NAME_END else f"{name[:_NAME_END]}…{name[1 - _NAME_END :]}"
        for name in names
    }
    counts = Counter(short.values())
    return {
        name: clip(text) if counts[text] == 1 else textwrap.fill(clip(name), 3 * _NAME_END)
        for name, text in short.items()
    }
