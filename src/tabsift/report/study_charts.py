"""The charts of a study."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from tabsift.report.canvas import ACCENT, COLOURS, FAINT, INK, MUTED, chart, percent_axis
from tabsift.report.text import clip
from tabsift.runtime.arrays import Floats

_NAME_END = 9


@chart
def error_against_noise(axes: Axes, errors: pd.DataFrame) -> None:
    """A line for each column of `errors`, whose rows are noise levels. The first few have colours."""
    named = {}
    for place, (method, line) in enumerate(errors.items()):
        colour = COLOURS[place] if place < len(COLOURS) else FAINT
        marker = "osD^vP"[place] if place < len(COLOURS) else "."
        axes.plot(
            line.index, line, marker=marker, color=colour, ms=4.5, zorder=3 - place / 100, clip_on=False
        )
        named[str(method)] = (line.index[-1], line.iloc[-1], colour)
    axes.set(xlabel="Training labels flipped", ylabel="Test error")
    if len(errors) <= 7:
        axes.set_xticks(errors.index)
    axes.xaxis.set_major_formatter(lambda level, _: f"{100 * level:.3g}%")
    _name_in_margin(axes, named)


@chart
def pareto_plot(axes: Axes, sizes: pd.Series, points: pd.DataFrame, label: str, is_share: bool) -> None:
    """Error against size, with the methods on the front filled."""
    named = {}
    for method, point in points.iterrows():
        colour, fill = (ACCENT, ACCENT) if point["on_front"] else (MUTED, "white")
        axes.plot(sizes[method], point["error"], "o", color=colour, mfc=fill, ms=7, zorder=3, clip_on=False)
        named[str(method)] = (sizes[method], point["error"], colour)
    axes.set(xlabel=label, ylabel="Test error")
    axes.margins(0.08)
    axes.grid(False)  # It would pass for the lines to the names.
    if sizes.min() > 0 and sizes.max() > 30 * sizes.min():
        axes.set_xscale("log")
        axes.minorticks_off()
    axes.xaxis.set_major_formatter(lambda size, _: f"{100 * size:g}%" if is_share else f"{size:,g}")
    _name_in_margin(axes, named)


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
    axes.set_yticks(places, [f"{_short(name)} · {rank:.2f}" for name, rank in ranks.items()], color=INK)
    axes.set(xlim=(0.85, n_methods + 0.15), ylim=(len(ranks) - 0.4, -0.6))
    axes.set_xlabel(f"Mean rank (critical difference {difference:.2f})")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))


def alike_runs(ranks: Floats, difference: float) -> list[tuple[int, int]]:
    """The first and last place of each longest run of sorted ranks that span less than the difference.

    Examples
    --------
    >>> alike_runs(np.array([1.0, 1.5, 2.2, 2.4, 4.0]), 1.0)
    [(0, 1), (1, 3)]
    """
    lasts = (np.searchsorted(ranks, ranks + difference) - 1).tolist()
    return [(first, last) for first, last in enumerate(lasts) if last > first and lasts.index(last) == first]


def _name_in_margin(axes: Axes, named: dict[str, tuple[float, float, str]]) -> None:
    """Name points on the right, each as near to its own height as the others allow."""
    percent_axis(axes)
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
            _short(name),
            (x, y),
            (1.04, height),
            textcoords="axes fraction",
            va="center",
            arrowprops=leader,
        )


def _short(name: object) -> str:
    """A long name less its middle, since variants of one method differ at the end."""
    text = str(name)
    return clip(text if len(text) <= 2 * _NAME_END else f"{text[:_NAME_END]}…{text[1 - _NAME_END :]}")
