"""The loss curve and the PMI plot."""

import math
from collections.abc import Sequence

from gensim.models import KeyedVectors
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, to_rgba
from matplotlib.ticker import NullLocator

from gensim_pmivec._pages.charts import ACCENT, SECOND, chart
from gensim_pmivec.evaluation import CorpusPMI, plot_pmi

_MOST_DOTS = 40
_BINS = 56


def loss_chart(training: Sequence[float], held_out: Sequence[float]) -> str | None:
    """Draw the losses, if there are any. `held_out` has those of the last epochs."""
    if not any(map(math.isfinite, [*training, *held_out])):
        return None

    def draw(ax: Axes) -> None:
        for name, losses, colour in ("training", training, ACCENT), ("held-out", held_out, SECOND):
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

    return chart("The loss in each epoch", draw)


def pmi_chart(vectors: KeyedVectors, pmi: CorpusPMI, min_count: int) -> str:
    def draw(ax: Axes) -> None:
        figure = plot_pmi(vectors, pmi, min_count=min_count, bins=_BINS, ax=ax)
        # One colour, more or less transparent, suits a light page and a dark one.
        shades = [to_rgba(ACCENT, 0.08 + 0.92 * (step / 15) ** 1.5) for step in range(16)]
        ax.collections[0].set_cmap(ListedColormap(shades))
        figure.axes[1].yaxis.set_minor_locator(NullLocator())
        figure.axes[1].yaxis.set_major_formatter("{x:,g}")
        for axes in figure.axes:
            for cells in axes.collections:
                cells.set_rasterized(False)  # the page's security policy allows no images

    return chart("Word pairs by dot product and PMI", draw)
