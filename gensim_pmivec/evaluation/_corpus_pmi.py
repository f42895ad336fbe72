"""Pointwise mutual information as counted in a corpus."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from gensim_pmivec._corpus.corpus import Sentences
from gensim_pmivec._corpus.sources import as_corpus
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.evaluation._checks import check_count
from gensim_pmivec.evaluation._cooccurrence import count_pairs


@dataclass(frozen=True, eq=False, repr=False)
class CorpusPMI:
    """The counts that :func:`corpus_pmi` takes, and the PMI that follows from them.

    Attributes
    ----------
    words : tuple of str
        The words of the rows and of the columns.
    counts : scipy.sparse.csr_array
        `counts[k, i]` is the number of times that word i stands in a window of word k. It is symmetric.
    window : int
    """

    words: tuple[str, ...]
    counts: sparse.csr_array
    window: int

    def matrix(self, *, min_count: int = 1) -> sparse.csr_array:
        """Return log(p(i | k) / p(i)), in nats, for the pairs seen at least `min_count` times.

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
    """Count, in one pass, how often each two of `words` occur together.

    Parameters
    ----------
    corpus : path, or iterable of lists of words
        A file is UTF-8 text, perhaps compressed, with a sentence a line and spaces between words.
    words : iterable of str
        The words to count, such as `vectors.index_to_key[:10_000]`. Other words keep their places in
        a sentence, but enter no count.
    window : int
        The greatest distance between the words of a pair. Windows end with their sentence.

    Examples
    --------
    >>> pmi = corpus_pmi([["new", "york"], ["old", "town"]], ["new", "york", "old", "town"])
    >>> round(float(pmi.matrix()[0, 1]), 3)  # log 4
    1.386
    """
    check_count("window", window)
    if isinstance(words, str) or not isinstance(words, Iterable) or hasattr(words, "index_to_key"):
        raise InputTypeError("words must be a list of words, such as vectors.index_to_key[:10_000]")
    listed = tuple(words)
    if not listed:
        raise InputError("words is empty")
    if len(set(listed)) < len(listed):
        raise InputError(f"words holds {Counter(listed).most_common(1)[0][0]!r} more than once")
    given = (None, corpus) if isinstance(corpus, str | os.PathLike) else (corpus, None)
    counts = count_pairs(as_corpus(*given, strict=True), listed, window)
    if not counts.nnz:
        raise InputError(
            "no two of the words occur together in the corpus: it is empty, an iterator that is used up, "
            "or split into words in another way"
        )
    return CorpusPMI(listed, counts, window)
