"""The charts of a selection."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from tabsift.report.canvas import ACCENT, FAINT, INK, MUTED, chart, percent_axis
from tabsift.runtime.arrays import Floats, Mask


@chart
def size_against_error(axes: Axes, path: pd.DataFrame) -> None:
    """Every selection that Sift weighed, by the cells that it keeps."""
    axes.figure.set_size_inches(5, 3.7)  # type: ignore[union-attr]
    steps = path.assign(cells=path["n_rows"] * path["n_columns"]).sort_values("cells", kind="stable")
    chosen, untouched = steps[steps["chosen"]].iloc[0], steps.iloc[-1]
    axes.axhline(untouched["error"], color=MUTED, linewidth=0.9, dashes=(4, 3), label="Untouched")
    axes.plot(steps["cells"], steps["error"], "o", color=FAINT, label="Tried")
    size = f"Chosen: {chosen['n_rows']:,} × {chosen['n_columns']:,}"
    axes.plot(chosen["cells"], chosen["error"], "o", color=ACCENT, markersize=10, mec="white", label=size)
    axes.set(xscale="log", xlabel="Cells kept (rows × columns)", ylabel="Validation error")
    axes.set_ylim(0, max(0.01, 1.12 * steps["error"].max()))
    narrow = untouched["cells"] < 100 * steps["cells"].min()
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if narrow else (1,), numticks=6))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter("{x:,.0f}")
    percent_axis(axes)
    axes.figure.legend(loc="outside upper center", ncols=3, handletextpad=0.3, columnspacing=1.2)


@chart
def row_map(axes: Axes, places: Floats, colours: list[str], kept: Mask, suspect: Mask) -> None:
    """Rows in their classes' colours: kept ones ringed, suspects crossed, and the rest faint."""
    axes.figure.set_size_inches(5, 3.6)  # type: ignore[union-attr]
    kept_size = float(np.clip(60 / max(1, kept.sum()) ** 0.6, 3.5, 7))
    roles: tuple[tuple[Mask, dict[str, Any]], ...] = (
        (~kept & ~suspect, {"marker": "o", "ms": 3, "mew": 0, "alpha": 0.35}),
        (~kept & suspect, {"marker": "x", "ms": 4, "mew": 1.1}),
        (kept, {"marker": "o", "ms": kept_size, "mec": INK, "mew": kept_size / 7}),
    )
    for rows, look in roles:
        for colour in dict.fromkeys(colours):
            x, y = places[rows & (np.array(colours) == colour)].T
            axes.plot(x, y, linestyle="", color=colour, **look)
    axes.set_axis_off()
