"""PMI as counted in a corpus, and the paper's criterion: how closely the similarity of vectors follows it."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, cast

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from gensim_pmivec._core.linalg import unit
from gensim_pmivec._corpus.corpus import Corpus, Sentences
from gensim_pmivec._corpus.sources import as_corpus
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.evaluation._inputs import check_choice, check_count, check_vectors, has_vector, look_up
from gensim_pmivec.evaluation._scores import Answers, Score, summarise

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Similarity = Literal["dot", "cosine"]

_BATCH_WORDS = 1 << 17
_FEWEST_PAIRS_TO_MERGE = 1 << 22


@dataclass(frozen=True, eq=False, repr=False)
class CorpusPMI:
    """Co-occurrence counts from :func:`corpus_pmi`.

    `counts[k, i]` is the number of times that `words[i]` is within `window` tokens of `words[k]`.
    """

    words: tuple[str, ...]
    counts: sparse.csr_array
    window: int

    def matrix(self, *, min_count: int = 1) -> sparse.csr_array:
        """Return PMI = log(p(i | k) / p(i)), in nats, for the pairs seen at least `min_count` times.

        Other pairs are not stored: their PMI is unknown, not zero.
        """
        check_count("min_count", min_count)
        counts = self.counts
        totals = counts @ np.ones(len(self.words))
        kept = counts.data >= min_count
        columns = counts.indices[kept]
        row_starts = np.searchsorted(np.flatnonzero(kept), counts.indptr).astype(counts.indptr.dtype)
        ratio = counts.data[kept] * totals.sum()
        ratio /= np.repeat(totals, np.diff(row_starts)) * totals[columns]
        return sparse.csr_array((np.log(ratio, out=ratio), columns, row_starts), shape=counts.shape)

    def __repr__(self) -> str:
        return f"<CorpusPMI of {len(self.words):,} words, window {self.window}>"


def corpus_pmi(corpus: Sentences | FilePath, words: Iterable[str], *, window: int = 5) -> CorpusPMI:
    """Count, in one pass, how often each two of `words` are within `window` tokens in one sentence.

    `corpus` is an iterable of lists of words, or a UTF-8 file, perhaps compressed, with a sentence a line and
    spaces between words. Other words keep their positions in a sentence, but enter no count.

    >>> pmi = corpus_pmi([["new", "york"], ["old", "town"]], ["new", "york", "old", "town"])
    >>> round(float(pmi.matrix()[0, 1]), 3)  # log 4
    1.386
    """
    check_count("window", window)
    if isinstance(words, str) or not isinstance(words, Iterable) or hasattr(words, "index_to_key"):
        raise InputTypeError("words must be a list of words, such as vectors.index_to_key[:10_000]")
    words = tuple(words)
    if not words:
        raise InputError("words is empty")
    if len(set(words)) < len(words):
        raise InputError(f"words holds {Counter(words).most_common(1)[0][0]!r} more than once")
    source = (None, corpus) if isinstance(corpus, str | os.PathLike) else (corpus, None)
    upper = sparse.csr_array((len(words), len(words)), dtype=np.int64)
    pending: list[np.ndarray] = []
    n_pending = 0
    for keys in _pair_keys(as_corpus(*source, strict=True), words, window):
        pending.append(keys)
        n_pending += len(keys)
        # A merge copies the whole matrix, so it waits for as many pairs as the matrix holds.
        if n_pending >= max(upper.nnz, _FEWEST_PAIRS_TO_MERGE):
            upper += _count_keys(pending, len(words))
            pending, n_pending = [], 0
    if n_pending:
        upper += _count_keys(pending, len(words))
    if not upper.nnz:
        raise InputError(
            "no two of the words occur together in the corpus: it is empty, an exhausted iterator, "
            "or tokenized in another way"
        )
    return CorpusPMI(words, upper + upper.T, window)


def _pair_keys(corpus: Corpus, words: Sequence[str], window: int) -> Iterator[np.ndarray]:
    """Yield i * len(words) + j for the ids i <= j of every two words that share a window."""
    key_type: type[np.integer] = np.uint32 if len(words) < 1 << 16 else np.int64  # narrow keys sort faster
    carried = np.empty(0, dtype=np.int32)  # the last words of a sentence that runs on into this batch
    for read_batch in corpus.batches({word: row for row, word in enumerate(words)}, _BATCH_WORDS):
        batch = read_batch()
        ids = np.concatenate([carried, batch.ids])
        sentences = np.repeat(np.arange(len(batch.ends)), np.diff(batch.ends + len(carried), prepend=0))
        for distance in range(1, min(window + 1, len(ids))):
            start = max(distance, len(carried))  # pairs that end in the carried words are counted already
            left, right = slice(start - distance, -distance), slice(start, None)
            together = sentences[left] == sentences[right]
            if not together.any():
                break
            low, high = np.minimum(ids[left], ids[right]), np.maximum(ids[left], ids[right])
            keys = low.astype(key_type) * key_type(len(words)) + high.astype(key_type)
            yield keys.compress(together & (low >= 0))
        carried = ids[sentences == len(batch.ends) - 1][-window:] if batch.runs_on else ids[:0]


def _count_keys(pending: list[np.ndarray], size: int) -> sparse.csr_array:
    # SciPy would add up repeated pairs itself, but sorts them several times more slowly.
    keys, counts = np.unique(np.concatenate(pending), return_counts=True)
    rows, columns = (keys // size).astype(np.int32), (keys % size).astype(np.int32)
    return sparse.csr_array((counts, (rows, columns)), shape=(size, size))


def pmi_correlation(
    vectors: KeyedVectors, pmi: CorpusPMI, *, similarity: Similarity = "dot", min_count: int = 1
) -> Score:
    """Find the Pearson correlation between the similarity of two words and their PMI in a corpus.

    The items are the pairs of different words in `pmi`, spelled as they are there, that were seen together
    at least `min_count` times. The PMI of a pair seen once is mostly chance.
    """
    return summarise("pearson", _answers(vectors, pmi, similarity, min_count))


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
    """Plot the pairs of :func:`pmi_correlation` as a histogram of `bins` by `bins`, with the regression line.

    Without `ax` the figure is a new one, which pyplot does not know of. `title` is plain text, never TeX.
    """
    from matplotlib.colors import LogNorm
    from matplotlib.figure import Figure

    check_count("bins", bins)
    answers = _answers(vectors, pmi, similarity, min_count)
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


def _answers(vectors: KeyedVectors, pmi: CorpusPMI, similarity: str, min_count: int) -> Answers:
    check_vectors(vectors)
    check_choice("similarity", similarity, "dot", "cosine")
    if not isinstance(pmi, CorpusPMI):
        raise InputTypeError(f"pmi must be the result of corpus_pmi, not {type(pmi).__name__}")
    pairs = sparse.triu(pmi.matrix(min_count=min_count), k=1)
    matrix = look_up(vectors, pmi.words, vectors.key_to_index)
    if similarity == "cosine":
        matrix = unit(matrix)
    # Row by row, the work follows the pairs that were seen and not the square of the vocabulary.
    partners = np.split(pairs.col, np.searchsorted(pairs.row, np.arange(1, len(matrix))))
    found = np.concatenate([matrix.take(p, axis=0) @ row for row, p in zip(matrix, partners, strict=True)])
    members = np.stack([pairs.row, pairs.col])
    return Answers(found, pairs.data, has_vector(matrix)[members].all(axis=0), members)
