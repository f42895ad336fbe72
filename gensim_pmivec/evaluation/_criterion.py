"""The paper's criterion: how closely the similarity of vectors follows corpus PMI, as a score or a plot."""

from typing import TYPE_CHECKING, Literal, cast

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.evaluation._checks import check_choice, check_count, check_vectors
from gensim_pmivec.evaluation._corpus_pmi import CorpusPMI
from gensim_pmivec.evaluation._lookup import gather, has_vector, unit_rows
from gensim_pmivec.evaluation._scores import Answers, Score, summarise

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Similarity = Literal["dot", "cosine"]


def pmi_correlation(
    vectors: KeyedVectors, pmi: CorpusPMI, *, similarity: Similarity = "dot", min_count: int = 1
) -> Score:
    """Find the Pearson correlation between the similarity of two words and their PMI in a corpus.

    Parameters
    ----------
    vectors : KeyedVectors
    pmi : CorpusPMI
        From :func:`corpus_pmi`. Its words are looked up as they are spelled.
    similarity : "dot" or "cosine"
    min_count : int
        The items are the pairs of different words seen together at least this often. The PMI of a pair
        seen once is mostly chance.
    """
    return summarise("pearson", _pmi_answers(vectors, pmi, similarity, min_count))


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
    answers = _pmi_answers(vectors, pmi, similarity, min_count)
    x, y = answers.found[answers.known], answers.expected[answers.known]
    r, _ = answers.estimate("pearson")
    if np.isnan(r):
        raise InputError(f"nothing to plot: the vectors know {len(x)} of the pairs, too few or all alike")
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


def _pmi_answers(vectors: KeyedVectors, pmi: CorpusPMI, similarity: str, min_count: int) -> Answers:
    check_vectors(vectors)
    check_choice("similarity", similarity, ("dot", "cosine"))
    if not isinstance(pmi, CorpusPMI):
        raise InputTypeError(f"pmi must be the result of corpus_pmi, not {type(pmi).__name__}")
    pairs = sparse.triu(pmi.matrix(min_count=min_count), k=1)
    matrix = gather(vectors, np.array([vectors.key_to_index.get(word, -1) for word in pmi.words]))
    if similarity == "cosine":
        matrix = unit_rows(matrix)
    # Row by row, the work follows the pairs that were seen and not the square of the vocabulary.
    partners = np.split(pairs.col, np.searchsorted(pairs.row, np.arange(1, len(matrix))))
    found = np.concatenate([matrix.take(p, axis=0) @ row for row, p in zip(matrix, partners, strict=True)])
    members = np.stack([pairs.row, pairs.col])
    return Answers(found, pairs.data, has_vector(matrix)[members].all(axis=0), members)
