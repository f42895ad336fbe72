"""How well cosines follow people's ratings of pairs."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._io.paths import FilePath
from gensim_pmivec.errors import InputError
from gensim_pmivec.evaluation._checks import check_choice, load_items
from gensim_pmivec.evaluation._lookup import (
    Encoded,
    Encoder,
    Sentence,
    Vocabulary,
    encode,
    has_vector,
    unit_rows,
)
from gensim_pmivec.evaluation._scored_pairs import read_sentence_pairs, read_word_pairs
from gensim_pmivec.evaluation._scores import Answers, Score, numbered, summarise

Correlation = Literal["spearman", "pearson"]


def word_similarity(
    vectors: KeyedVectors,
    pairs: FilePath | Iterable[tuple[str, str, float]],
    *,
    measure: Correlation = "spearman",
    case_sensitive: bool = False,
) -> Score:
    """Correlate the cosines of word pairs with their ratings.

    A pair is left out if a word has no vector. `FastTextKeyedVectors` make one for an unknown word.

    Parameters
    ----------
    vectors : KeyedVectors
    pairs : path, data frame, or iterable of (word, word, rating)
        A path or a frame goes to :func:`read_word_pairs`.
    measure : "spearman" or "pearson"
    case_sensitive : bool
        If false, the commonest spelling of a word stands for all.
    """
    items = load_items(pairs, read_word_pairs, ("word", "word", "rating"))
    ratings = _ratings(items)
    words = [word for item in items for word in item[:2]]
    encoded = Vocabulary(vectors, case_sensitive).encode(words)
    return _correlate(encoded, numbered(words), ratings, measure)


def sentence_similarity(
    vectors: Encoder,
    pairs: FilePath | Iterable[tuple[Sentence, Sentence, float]],
    *,
    measure: Correlation = "pearson",
    case_sensitive: bool = False,
) -> Score:
    """Correlate the cosines of sentence pairs with their ratings.

    A pair is left out if either sentence has a vector of zeros, as it does if none of its words has one.

    Parameters
    ----------
    vectors : KeyedVectors or callable
        With `KeyedVectors`, a sentence is the mean of its words' vectors, which for
        `FastTextKeyedVectors` include those of unknown words. A callable takes a list of
        sentences, as `pairs` gives them, and returns one row for each.
    pairs : path, data frame, or iterable of (sentence, sentence, rating)
        A path or a frame goes to :func:`read_sentence_pairs`. A sentence is a list of words, or a string for
        :func:`tokenize`.
    measure, case_sensitive
        As for :func:`word_similarity`.
    """
    items = load_items(pairs, read_sentence_pairs, ("sentence", "sentence", "rating"))
    ratings = _ratings(items)
    encoded = encode(vectors, [sentence for item in items for sentence in item[:2]], case_sensitive)
    return _correlate(encoded, encoded.places, ratings, measure)


def _ratings(items: Sequence[tuple[Any, Any, float]]) -> np.ndarray:
    ratings = np.full(len(items), np.nan)
    for place, item in enumerate(items):
        with suppress(TypeError, ValueError):
            ratings[place] = item[2]
        if not np.isfinite(ratings[place]):
            raise InputError(f"the rating of {item!r}, which must come last, is not a finite number")
    return ratings


def _correlate(encoded: Encoded, members: np.ndarray, ratings: np.ndarray, measure: str) -> Score:
    """`members` numbers the texts as they are written, so that it is the same whatever the vectors."""
    check_choice("measure", measure, ("spearman", "pearson"))
    rows = encoded.places.reshape(-1, 2).T
    unit = unit_rows(encoded.matrix.astype(np.float64))
    # Rounding lets equal cosines, such as that of each word with itself, tie in rank.
    cosines = np.einsum("ij,ij->i", unit[rows[0]], unit[rows[1]]).round(12)
    known = has_vector(encoded.matrix)[rows].all(axis=0)
    return summarise(
        measure, Answers(cosines, ratings, known, members.reshape(-1, 2).T, encoded.word_coverage)
    )
