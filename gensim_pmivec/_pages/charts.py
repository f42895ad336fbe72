"""matplotlib's charts as SVG that takes its colours from the page."""

import io
import re
from collections.abc import Callable
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# matplotlib knows no CSS variables, so each of these colours stands for one. The red is plot_pmi's line.
ACCENT, SECOND, FAINT, _RULE = "#1f77b4", "#d62728", "#5f6b7c", "#e1e5eb"
_VARIABLES = {ACCENT: "--accent", SECOND: "--second", FAINT: "--faint", _RULE: "--rule"}
_STYLE: dict[str, Any] = {
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], FAINT),
    **dict.fromkeys(["axes.edgecolor", "grid.color", "xtick.color", "ytick.color"], _RULE),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "axes.formatter.useoffset"], False),
    "font.size": 9,
    "legend.frameon": False,
    "legend.labelcolor": "linecolor",
    "svg.fonttype": "none",
}


def chart(label: str, draw: Callable[[Axes], None], size: tuple[float, float] = (5.5, 3.7)) -> str:
    """An element for the page. It is not escaped there, so a chart must show no text of the user's."""
    file = io.StringIO()
    # The salt makes ids the same in every run, and different in each chart.
    with style.context(["default", _STYLE, {"svg.hashsalt": label}]):
        figure = Figure(figsize=size, layout="constrained")
        draw(figure.subplots())
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(file, format="svg", transparent=True, metadata=no_metadata)
    svg = " ".join(file.getvalue().partition("<svg")[2].split())
    svg = re.sub(r'<g id="tooltip ([^"]*)">', r"<g><title>\1</title>", svg)
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)  # every chart numbers its groups from 1
    svg = re.sub(r'<path [^>]*style="fill: none"/>', "", svg)  # the density's empty cells
    for colour, variable in _VARIABLES.items():
        svg = svg.replace(colour, f"var({variable})")
    return f'<svg class="chart" role="img" aria-label="{label}" {svg}'
