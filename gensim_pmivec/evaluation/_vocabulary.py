"""Finding a test's words among the vectors."""

from collections.abc import Iterable

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._text.raw_words import lower_case
from gensim_pmivec.evaluation._checks import check_vectors


class Vocabulary:
    """The rows of words. Without regard to case, a word's first (commonest) spelling stands for all.

    Only stored words count, so that fastText's guesses do not change which items are scored.
    """

    def __init__(self, vectors: KeyedVectors, case_sensitive: bool, limit: int | None = None) -> None:
        check_vectors(vectors)
        self._spelling = str if case_sensitive else lower_case
        self.rows: dict[str, int] = {}
        for row, key in enumerate(vectors.index_to_key[:limit]):
            if isinstance(key, str):
                self.rows.setdefault(self._spelling(key), row)

    def find(self, words: Iterable[str]) -> np.ndarray:
        """Return each word's row, or -1."""
        return np.array([self.rows.get(self._spelling(word), -1) for word in words], dtype=np.intp)


def gather(vectors: KeyedVectors, rows: np.ndarray) -> np.ndarray:
    """Copy out the given rows, with zeros for row -1."""
    gathered = np.zeros((len(rows), vectors.vector_size), dtype=np.float32)
    gathered[rows >= 0] = vectors.vectors[rows[rows >= 0]]
    broken = rows[~np.isfinite(gathered).all(axis=1)]
    if len(broken):
        raise ValueError(f"the vector of {vectors.index_to_key[broken[0]]!r} holds NaN or infinity")
    return gathered


def has_vector(matrix: np.ndarray) -> np.ndarray:
    """Tell which rows are not all zeros, as those of unknown words are."""
    return np.count_nonzero(matrix, axis=1) > 0


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale each row to length 1, leaving rows of zeros as they are."""
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)
