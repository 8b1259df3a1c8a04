"""The charts of a selection."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from tabsift.evaluation import Metric
from tabsift.report.canvas import ACCENT, COLOURS, FAINT, INK, MUTED, chart, percent_axis
from tabsift.runtime.arrays import Floats, Mask


@chart
def size_against_score(axes: Axes, path: pd.DataFrame, metric: Metric | None, sample: int | None) -> None:
    """Every selection that Sift weighed, by the cells that it keeps, beside random rows where measured."""
    axes.figure.set_size_inches(5, 3.8)  # type: ignore[union-attr]
    steps = path.assign(cells=path["n_rows"] * path["n_columns"]).sort_values("cells", kind="stable")
    untouched, by_chance = steps.iloc[-1], steps.dropna(subset="random")
    baseline = f"{sample:,} random rows" if sample else "Whole table"
    axes.axhline(untouched["score"], color=MUTED, linewidth=0.9, dashes=(4, 3), label=baseline)
    axes.plot(steps["cells"], steps["score"], "o", color=FAINT, label="Tried")
    if len(by_chance):
        axes.plot(
            by_chance["cells"], by_chance["random"], "x", color=COLOURS[1], mew=1.6, label="Random rows"
        )
    for _, chosen in steps[steps["chosen"]].iterrows():
        size = f"Chosen: {chosen['n_rows']:,} × {chosen['n_columns']:,}"
        axes.plot(chosen["cells"], chosen["score"], "o", color=ACCENT, markersize=10, mec="white", label=size)
    better = "higher" if metric is None or metric.higher_is_better else "lower"
    words = metric.words if metric else "score"
    axes.set(xscale="log", xlabel="Cells kept (rows × columns)")
    axes.set_ylabel(f"{words[0].upper()}{words[1:]} ({better} is better)")
    span = untouched["cells"] / steps["cells"].min()
    by_powers = LogLocator(subs=(1, 3) if span < 100 else (1,), numticks=6)
    axes.xaxis.set_major_locator(by_powers if span > 10 else MaxNLocator(3, integer=True))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter("{x:,.0f}")
    if metric and metric.is_share:
        percent_axis(axes)
    axes.figure.legend(loc="outside upper center", ncols=2, handletextpad=0.3, columnspacing=1.2)


@chart
def scatter_rows(axes: Axes, places: Floats, colours: list[str], kept: Mask) -> None:
    """Rows in their classes' colours: kept ones ringed, and the rest faint."""
    axes.figure.set_size_inches(5, 3.6)  # type: ignore[union-attr]
    kept_size = float(np.clip(60 / max(1, kept.sum()) ** 0.6, 3.5, 7))
    roles: tuple[tuple[Mask, dict[str, Any]], ...] = (
        (~kept, {"ms": 3, "mew": 0, "alpha": 0.35}),
        (kept, {"ms": kept_size, "mec": INK, "mew": kept_size / 7}),
    )
    for rows, look in roles:
        for colour in dict.fromkeys(colours):
            x, y = places[rows & (np.array(colours) == colour)].T
            axes.plot(x, y, "o", color=colour, **look)
    axes.set_axis_off()
