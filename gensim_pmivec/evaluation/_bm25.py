"""Okapi BM25, the baseline for search, with Lucene's IDF = log(1 + (N - df + 0.5) / (df + 0.5))."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

_K1 = 1.2
_B = 0.75


class BM25:
    """An index for queries that are known beforehand. Any other word only adds to a document's length."""

    def __init__(self, queries: Sequence[Sequence[Any]]) -> None:
        self._queries = queries
        self._column_of = {word: column for column, word in enumerate(dict.fromkeys(chain(*queries)))}
        self._columns = array("i")
        self._counts = array("i")
        self._bounds = array("q", [0])
        self._lengths = array("q")

    def add(self, words: Sequence[Any]) -> None:
        counts = self._count(words)
        self._columns.extend(counts)
        self._counts.extend(counts.values())
        self._bounds.append(len(self._columns))
        self._lengths.append(len(words))

    def search(self, topn: int) -> Iterator[list[int]]:
        """Yield the places of each query's best documents. Of equal documents, the first wins."""
        weights = self._weights()
        for query in self._queries:
            counts = self._count(query)
            scores = weights[:, list(counts)] @ np.array(list(counts.values()), float)
            least = np.partition(scores, -topn)[-topn] if topn < len(scores) else 0
            best = np.flatnonzero((scores >= least) & (scores > 0))
            yield best[np.argsort(-scores[best], kind="stable")[:topn]].tolist()

    def _count(self, words: Sequence[Any]) -> Counter[int]:
        return Counter(self._column_of[word] for word in words if word in self._column_of)

    def _weights(self) -> sparse.csc_array:
        """Return the matrix of documents by words."""
        lengths = np.asarray(self._lengths)
        shape = len(lengths), len(self._column_of)
        matrix = sparse.csr_array((self._counts, self._columns, self._bounds), shape).tocsc()
        df = np.diff(matrix.indptr)
        idf = np.log1p((len(lengths) - df + 0.5) / (df + 0.5))
        saturation = _K1 * (1 - _B + _B * lengths[matrix.indices] / lengths.mean())
        matrix.data = np.repeat(idf, df) * matrix.data * (_K1 + 1) / (matrix.data + saturation)
        return matrix
