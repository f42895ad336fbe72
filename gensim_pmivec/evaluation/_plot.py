"""The density plot of similarity against corpus PMI."""

from typing import TYPE_CHECKING, cast

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec.evaluation._checks import check_count
from gensim_pmivec.evaluation._corpus_pmi import CorpusPMI
from gensim_pmivec.evaluation._criterion import Similarity, pmi_answers

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot_pmi(
    vectors: KeyedVectors,
    pmi: CorpusPMI,
    *,
    similarity: Similarity = "dot",
    min_count: int = 1,
    title: str = "",
    bins: int = 120,
    ax: "Axes | None" = None,
) -> "Figure":
    """Plot the density of word pairs by similarity and corpus PMI, with the fitted line.

    Parameters
    ----------
    vectors, pmi, similarity, min_count
        As for :func:`pmi_correlation`.
    title : str
        Shown as it is written; dollar signs do not start a formula.
    bins : int
        The number of cells along each axis.
    ax : matplotlib.axes.Axes, optional
        Where to draw. Without it the figure is a new one, which pyplot does not know of.

    Returns
    -------
    matplotlib.figure.Figure
    """
    from matplotlib.colors import LogNorm
    from matplotlib.figure import Figure

    check_count("bins", bins)
    answers = pmi_answers(vectors, pmi, similarity, min_count)
    x, y = answers.found[answers.known], answers.expected[answers.known]
    r, _ = answers.estimate("pearson")
    if np.isnan(r):
        raise ValueError(f"nothing to plot: the vectors know {len(x)} of the pairs, too few or all alike")
    if ax is None:
        ax = Figure(figsize=(5.5, 4.2), layout="constrained").subplots()
    *_, density = ax.hist2d(x, y, bins=bins, norm=LogNorm(), rasterized=True)
    ax.figure.colorbar(density, ax=ax, label="word pairs")
    slope = r * y.std() / x.std(dtype=np.float64)
    ax.axline((x.mean(), y.mean()), slope=slope, color="tab:red", label=f"r = {r:.3f}, slope = {slope:.2f}")
    ax.legend(loc="lower right")
    ax.set(xlabel="dot product" if similarity == "dot" else "cosine", ylabel="corpus PMI (nats)")
    ax.set_title(title, parse_math=False, usetex=False)
    return cast(Figure, ax.figure.figure)  # ax.figure may be a subfigure
