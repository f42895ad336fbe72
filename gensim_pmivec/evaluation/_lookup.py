"""Finding the vectors of a test's words and sentences. What is unknown gets a vector of zeros."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._analysis.sentences import sentence_means
from gensim_pmivec._text.raw_words import lower_case, separate_words
from gensim_pmivec.evaluation._checks import check_vectors

Sentence = str | Sequence[str]
Encoder: TypeAlias = KeyedVectors | Callable[[list[Any]], np.ndarray]


def tokenize(sentence: str) -> list[str]:
    """Split at spaces, punctuation and symbols, keeping case and the apostrophes inside words.

    These are the words that `RawText` finds, before it lower-cases them.

    >>> tokenize("It's a well-made 'film'.")
    ["It's", 'a', 'well', 'made', 'film']
    """
    return separate_words(sentence).split()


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


def encode(
    encoder: Encoder, sentences: Sequence[Sentence], case_sensitive: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return a vector for each distinct sentence, and each sentence's place among them."""
    places: dict[Sentence, int] = {}
    place = [places.setdefault(s if isinstance(s, str) else tuple(s), len(places)) for s in sentences]
    distinct = [sentence if isinstance(sentence, str) else list(sentence) for sentence in places]
    if not callable(encoder):
        return _mean_vectors(encoder, distinct, case_sensitive), np.array(place)
    matrix = np.asarray(encoder(distinct), dtype=np.float32)
    if matrix.ndim != 2 or len(matrix) != len(distinct):
        raise ValueError(f"the encoder gave shape {matrix.shape} for {len(distinct)} sentences")
    if not np.isfinite(matrix).all():
        raise ValueError("the encoder gave NaN or infinity; give zeros for a sentence that it cannot encode")
    return matrix, np.array(place)


def _mean_vectors(vectors: KeyedVectors, sentences: Sequence[Sentence], case_sensitive: bool) -> np.ndarray:
    tokens = [tokenize(sentence) if isinstance(sentence, str) else sentence for sentence in sentences]
    rows = Vocabulary(vectors, case_sensitive).find(word for words in tokens for word in words)
    used, places = np.unique(rows, return_inverse=True)
    ends = np.cumsum([len(words) for words in tokens])
    return sentence_means(gather(vectors, used), np.where(rows < 0, -1, places), ends)
