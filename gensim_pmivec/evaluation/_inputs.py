"""Checking a task's arguments, and finding the vectors of its items. What is unknown gets zeros."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_pmivec._corpus.recipe import recipe_of
from gensim_pmivec._corpus.tokenizer import lower_case, separate_words
from gensim_pmivec._keyed_vectors import commonest_first
from gensim_pmivec._queries.sentences import sentence_means
from gensim_pmivec.errors import InputError, InputTypeError

Sentence = str | Sequence[str]
Encoder: TypeAlias = KeyedVectors | Callable[[list[Any]], np.ndarray]


class Encoded(NamedTuple):
    matrix: np.ndarray  # a row for each distinct word or sentence
    rows: np.ndarray  # the row of each one that was given
    word_coverage: float | None  # the share of the distinct words that have a stored vector


def check_vectors(vectors: object) -> None:
    if not isinstance(vectors, KeyedVectors):
        hint = "; pass the model's .wv" if hasattr(vectors, "wv") else ""
        raise InputTypeError(f"vectors must be a KeyedVectors, not {type(vectors).__name__}{hint}")


def check_choice(name: str, value: str, *choices: str) -> None:
    if value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")


def check_count(name: str, value: int, least: int = 1) -> None:
    if not isinstance(value, Integral) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def tokenize(sentence: str) -> list[str]:
    """Split text into the words that `RawText` finds, without lower-casing them.

    >>> tokenize("It's a well-made 'film'.")
    ["It's", 'a', 'well', 'made', 'film']
    """
    return separate_words(sentence).split()


def factorize(values: Iterable[Any]) -> np.ndarray:
    """Give equal values equal ids, in order of first appearance."""
    ids: dict[Any, int] = {}
    return np.array([ids.setdefault(value, len(ids)) for value in values], dtype=np.intp)


def has_vector(matrix: np.ndarray) -> np.ndarray:
    return np.count_nonzero(matrix, axis=1) > 0


def look_up(vectors: KeyedVectors, keys: Iterable[Any], index: Mapping[Any, int]) -> np.ndarray:
    """Copy the vectors of `keys`, whose rows `index` gives."""
    rows = np.array([index.get(key, -1) for key in keys], dtype=np.intp)
    matrix = np.zeros((len(rows), vectors.vector_size), dtype=np.float32)
    matrix[rows >= 0] = vectors.vectors[rows[rows >= 0]]
    broken = rows[~np.isfinite(matrix).all(axis=1)]
    if len(broken):
        raise InputError(f"the vector of {vectors.index_to_key[broken[0]]!r} holds NaN or infinity")
    return matrix


def fold(word: str, case_sensitive: bool) -> str:
    return str(word) if case_sensitive else lower_case(word)


def word_index(vectors: KeyedVectors, case_sensitive: bool, limit: int | None = None) -> dict[str, int]:
    """Map each of the `limit` commonest words, folded, to the row of its commonest spelling."""
    check_vectors(vectors)
    index: dict[str, int] = {}
    for row in commonest_first(vectors)[:limit].tolist():
        key = vectors.index_to_key[row]
        if isinstance(key, str):
            index.setdefault(fold(key, case_sensitive), row)
    return index


def encode_words(vectors: KeyedVectors, words: Iterable[str], case_sensitive: bool) -> Encoded:
    """Find the vectors of words. An unknown word gets that of its n-grams, but does not count as covered."""
    index = word_index(vectors, case_sensitive)
    folded = [fold(word, case_sensitive) for word in words]
    distinct = dict.fromkeys(folded)
    matrix = look_up(vectors, distinct, index)
    word_coverage = float(has_vector(matrix).mean()) if distinct else 0.0
    if isinstance(vectors, FastTextKeyedVectors) and vectors.bucket:
        for row, word in enumerate(distinct):
            if word not in index:
                matrix[row] = vectors.get_vector(word)
                if not np.isfinite(matrix[row]).all():
                    raise InputError(f"the n-grams of {word!r} hold NaN or infinity")
    return Encoded(matrix, factorize(folded), word_coverage)


def encode_sentences(encoder: Encoder, sentences: Iterable[Sentence], case_sensitive: bool) -> Encoded:
    """Find the vectors of sentences, as the means of their words' vectors or by a function."""
    keys = [sentence if isinstance(sentence, str) else tuple(sentence) for sentence in sentences]
    distinct = [key if isinstance(key, str) else list(key) for key in dict.fromkeys(keys)]
    if callable(encoder):
        return Encoded(_call_encoder(encoder, distinct), factorize(keys), None)
    # A test's sentences are raw text even if the corpus was tokenized, so only a recipe's phrases apply.
    recipe = recipe_of(encoder)
    split = replace(recipe, tokenized=False).words if recipe and recipe.phrases else tokenize
    tokens = [split(sentence) if isinstance(sentence, str) else sentence for sentence in distinct]
    words = encode_words(encoder, (word for sentence in tokens for word in sentence), case_sensitive)
    ids = np.where(has_vector(words.matrix)[words.rows], words.rows, -1)
    ends = np.cumsum([len(sentence) for sentence in tokens])
    return Encoded(sentence_means(words.matrix, ids, ends), factorize(keys), words.word_coverage)


def _call_encoder(encoder: Callable[[list[Any]], np.ndarray], sentences: list[Any]) -> np.ndarray:
    matrix = np.asarray(encoder(sentences), dtype=np.float32)
    if matrix.ndim != 2 or len(matrix) != len(sentences):
        raise InputError(f"the encoder gave shape {matrix.shape} for {len(sentences)} sentences")
    if not np.isfinite(matrix).all():
        raise InputError("the encoder gave NaN or infinity; give zeros for a sentence that it cannot encode")
    return matrix
