"""Matplotlib figures as inline SVG, in the pages' style and whatever the user's own settings."""

import re
import warnings
from collections.abc import Callable
from functools import wraps
from io import StringIO
from typing import Any, Concatenate, ParamSpec

from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

Arguments = ParamSpec("Arguments")

INK, MUTED, FAINT, RULE = "#1b2430", "#5a6573", "#a9b2bd", "#e6e9ed"
#: Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
ACCENT = COLOURS[0]
#: These follow the page's light or dark theme.
_THEMED = {INK: "ink", MUTED: "muted", FAINT: "faint", RULE: "rule", "#ffffff": "paper"}
_STYLED_COLOUR = re.compile(r"(?<=fill: )#[0-9a-f]{6}|(?<=stroke: )#[0-9a-f]{6}")

_STYLE: dict[str, Any] = {
    "text.parse_math": False,  # A dollar sign in a name is a dollar sign.
    "svg.fonttype": "none",
    "svg.hashsalt": "tabsift",  # The same result gives the same bytes.
    "font.size": 10.5,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.labelpad": 7,
    "axes.edgecolor": FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": RULE,
    "xtick.color": FAINT,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "ytick.left": False,
    "lines.markersize": 5,
    "legend.frameon": False,
}


def chart(draw: Callable[Concatenate[Axes, Arguments], None]) -> Callable[Arguments, Markup]:
    """Turn a function that draws on axes into one that returns SVG. Matplotlib escapes the text in it."""

    @wraps(draw)
    def as_svg(*arguments: Arguments.args, **named: Arguments.kwargs) -> Markup:
        svg = StringIO()
        with style.context(["default", _STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser draws them, in its fonts.
            figure = Figure((5, 3.3), layout="constrained")
            draw(figure.add_subplot(), *arguments, **named)
            unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            figure.savefig(svg, format="svg", metadata=unsigned, transparent=True)
        document = svg.getvalue()
        return Markup(_STYLED_COLOUR.sub(_themed, document[document.index("<svg") :]))

    return as_svg


def _themed(colour: re.Match[str]) -> str:
    return f"var(--{_THEMED[colour[0]]})" if colour[0] in _THEMED else colour[0]


def percent_axis(axes: Axes) -> None:
    """Mark the vertical axis with a few round percentages."""
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda value, _: f"{round(100 * value, 6):g}%")
