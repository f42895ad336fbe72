"""Finding the vectors of a test's words and sentences. What is unknown gets a vector of zeros."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_pmivec._corpus.recipe import recipe_of
from gensim_pmivec._corpus.tokenizer import lower_case, separate_words
from gensim_pmivec._keyed_vectors import commonest_first
from gensim_pmivec._queries.sentences import sentence_means
from gensim_pmivec.errors import InputError
from gensim_pmivec.evaluation._checks import check_vectors
from gensim_pmivec.evaluation._scores import numbered

Sentence = str | Sequence[str]
Encoder: TypeAlias = KeyedVectors | Callable[[list[Any]], np.ndarray]


def tokenize(sentence: str) -> list[str]:
    """Split at spaces, punctuation and symbols, keeping case and the apostrophes inside words.

    These are the words that `RawText` finds, before it lower-cases them.

    >>> tokenize("It's a well-made 'film'.")
    ["It's", 'a', 'well', 'made', 'film']
    """
    return separate_words(sentence).split()


class Encoded(NamedTuple):
    """The vectors of some words or sentences."""

    matrix: np.ndarray  # a row for each different one
    places: np.ndarray  # each one's row
    word_coverage: float | None  # the share of the different words that have a stored vector


class Vocabulary:
    """The rows of words. Without regard to case, a word's commonest spelling stands for all."""

    def __init__(self, vectors: KeyedVectors, case_sensitive: bool, limit: int | None = None) -> None:
        check_vectors(vectors)
        self._vectors = vectors
        self._spelling = str if case_sensitive else lower_case
        self.rows: dict[str, int] = {}
        for row in commonest_first(vectors)[:limit].tolist():
            if isinstance(key := vectors.index_to_key[row], str):
                self.rows.setdefault(self._spelling(key), row)

    def distinct(self, words: Iterable[str]) -> tuple[list[str], np.ndarray]:
        """Return the different words, as they are looked up, and each word's place among them."""
        spellings = [self._spelling(word) for word in words]
        return list(dict.fromkeys(spellings)), numbered(spellings)

    def find(self, spellings: Iterable[str]) -> np.ndarray:
        """Return the row of each of the `distinct` words, or -1."""
        return np.array([self.rows.get(spelling, -1) for spelling in spellings], dtype=np.intp)

    def encode(self, words: Iterable[str]) -> Encoded:
        """An unknown word gets the vector of its n-grams, if there are any, but does not count as covered."""
        spellings, places = self.distinct(words)
        vectors, rows = self._vectors, self.find(spellings)
        matrix = gather(vectors, rows)
        word_coverage = float(has_vector(matrix).mean()) if spellings else 0.0
        if isinstance(vectors, FastTextKeyedVectors) and vectors.bucket:
            for place in np.flatnonzero(rows < 0):
                matrix[place] = vectors.get_vector(spellings[place])
                if not np.isfinite(matrix[place]).all():
                    raise InputError(f"the n-grams of {spellings[place]!r} hold NaN or infinity")
        return Encoded(matrix, places, word_coverage)


def gather(vectors: KeyedVectors, rows: np.ndarray) -> np.ndarray:
    """Copy out the given rows, with zeros for row -1."""
    gathered = np.zeros((len(rows), vectors.vector_size), dtype=np.float32)
    gathered[rows >= 0] = vectors.vectors[rows[rows >= 0]]
    broken = rows[~np.isfinite(gathered).all(axis=1)]
    if len(broken):
        raise InputError(f"the vector of {vectors.index_to_key[broken[0]]!r} holds NaN or infinity")
    return gathered


def has_vector(matrix: np.ndarray) -> np.ndarray:
    """Tell which rows are not all zeros, as those of unknown words are."""
    return np.count_nonzero(matrix, axis=1) > 0


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale each row to length 1, leaving rows of zeros as they are."""
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)


def encode(encoder: Encoder, sentences: Sequence[Sentence], case_sensitive: bool) -> Encoded:
    places: dict[Sentence, int] = {}
    place = [places.setdefault(s if isinstance(s, str) else tuple(s), len(places)) for s in sentences]
    distinct = [sentence if isinstance(sentence, str) else list(sentence) for sentence in places]
    if not callable(encoder):
        matrix, word_coverage = _mean_vectors(encoder, distinct, case_sensitive)
        return Encoded(matrix, np.array(place), word_coverage)
    matrix = np.asarray(encoder(distinct), dtype=np.float32)
    if matrix.ndim != 2 or len(matrix) != len(distinct):
        raise InputError(f"the encoder gave shape {matrix.shape} for {len(distinct)} sentences")
    if not np.isfinite(matrix).all():
        raise InputError("the encoder gave NaN or infinity; give zeros for a sentence that it cannot encode")
    return Encoded(matrix, np.array(place), None)


def _mean_vectors(
    vectors: KeyedVectors, sentences: Sequence[Sentence], case_sensitive: bool
) -> tuple[np.ndarray, float | None]:
    # Of a recipe that splits at white space only the phrases apply, since a test's sentences are raw text.
    recipe = recipe_of(vectors)
    split = replace(recipe, tokenized=False).words if recipe and recipe.phrases else tokenize
    tokens = [split(sentence) if isinstance(sentence, str) else sentence for sentence in sentences]
    words = Vocabulary(vectors, case_sensitive).encode(word for sentence in tokens for word in sentence)
    ids = np.where(has_vector(words.matrix)[words.places], words.places, -1)
    ends = np.cumsum([len(sentence) for sentence in tokens])
    return sentence_means(words.matrix, ids, ends), words.word_coverage
