"""The loss curve and the PMI plot, as SVG that takes its colours from the page."""

import io
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from gensim.models import KeyedVectors
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from gensim_pmivec.evaluation import CorpusPMI, plot_pmi

# matplotlib knows no CSS variables, so each of these colours stands for one. The red is plot_pmi's line.
_ACCENT, _SECOND, _FAINT, _RULE = "#1f77b4", "#d62728", "#5f6b7c", "#e1e5eb"
_VARIABLES = {_ACCENT: "--accent", _SECOND: "--second", _FAINT: "--faint", _RULE: "--rule"}
_STYLE: dict[str, Any] = {
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], _FAINT),
    **dict.fromkeys(["axes.edgecolor", "grid.color", "xtick.color", "ytick.color"], _RULE),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "axes.formatter.useoffset"], False),
    "font.size": 9,
    "legend.frameon": False,
    "legend.labelcolor": "linecolor",
    "svg.fonttype": "none",
}
_MOST_DOTS = 40
_BINS = 56


def loss_chart(training: Sequence[float], held_out: Sequence[float]) -> str | None:
    """`held_out` has the losses of the last epochs."""
    if not any(map(math.isfinite, [*training, *held_out])):
        return None

    def draw(ax: Axes) -> None:
        for name, losses, colour in ("training", training, _ACCENT), ("held-out", held_out, _SECOND):
            epochs = range(len(training) - len(losses) + 1, len(training) + 1)
            if losses:
                ax.plot(epochs, losses, color=colour, label=name)
            if len(losses) <= _MOST_DOTS:
                for epoch, loss in zip(epochs, losses, strict=True):
                    ax.plot(epoch, loss, "o", color=colour, ms=5, gid=f"tooltip epoch {epoch}: {loss:.4f}")
        ax.set(xlabel="epoch", ylabel="loss per context word", xlim=(0.7, len(training) + 0.3))
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
        ax.grid(axis="y")
        ax.legend(loc="upper right")

    return _svg("The loss in each epoch", draw)


def pmi_chart(vectors: KeyedVectors, pmi: CorpusPMI, min_count: int) -> str:
    def draw(ax: Axes) -> None:
        figure = plot_pmi(vectors, pmi, min_count=min_count, bins=_BINS, ax=ax)
        # One colour, more or less transparent, suits a light page and a dark one.
        shades = [to_rgba(_ACCENT, 0.08 + 0.92 * (step / 15) ** 1.5) for step in range(16)]
        ax.collections[0].set_cmap(ListedColormap(shades))
        figure.axes[1].yaxis.set_minor_locator(NullLocator())
        figure.axes[1].yaxis.set_major_formatter("{x:,g}")
        for axes in figure.axes:
            for cells in axes.collections:
                cells.set_rasterized(False)  # the page's security policy allows no images

    return _svg("Word pairs by dot product and PMI", draw)


def _svg(label: str, draw: Callable[[Axes], None]) -> str:
    """An element for the page. It is not escaped there, so a chart must show no text of the user's."""
    file = io.StringIO()
    # The salt makes ids the same in every run, and different in each chart.
    with style.context(["default", _STYLE, {"svg.hashsalt": label}]):
        figure = Figure(figsize=(5.5, 3.7), layout="constrained")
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
