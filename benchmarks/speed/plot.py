"""Quality against time."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

MEASURES = {"similarity": "Word similarity (mean Spearman)", "analogy": "Analogies (accuracy)"}


def draw(runs: Sequence[dict[str, Any]], path: Path) -> None:
    """A line for each trainer, with a point for each number of epochs."""
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (measure, title) in zip(figure.subplots(1, 2), MEASURES.items(), strict=True):
        for label in dict.fromkeys(run["label"] for run in runs):
            own = [run for run in runs if run["label"] == label]
            points = [(run["whole_seconds"], run[measure]) for run in own]
            axes.plot(*zip(*points, strict=True), marker="o", label=label.replace("$", r"\$"))
            for run, point in zip(own, points, strict=True):
                axes.annotate(run["epochs"], point, (4, -10), textcoords="offset points", fontsize=8)
        axes.set(title=title, xscale="log", xlabel="Seconds from file to vectors (numbers are epochs)")
        axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
        axes.grid(alpha=0.3, which="both")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), frameon=False, loc="outside right upper")
    figure.savefig(path, dpi=110)
