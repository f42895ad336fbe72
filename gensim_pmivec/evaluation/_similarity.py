"""How well cosines follow people's ratings of pairs."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._paths import FilePath
from gensim_pmivec.evaluation._checks import check_choice, load_items
from gensim_pmivec.evaluation._lookup import (
    Encoder,
    Sentence,
    Vocabulary,
    encode,
    gather,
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
    """Correlate the cosines of word pairs with their ratings, leaving out pairs with an unknown word.

    Parameters
    ----------
    vectors : KeyedVectors
    pairs : path, or iterable of (word, word, rating)
        A path goes to :func:`read_word_pairs`.
    measure : "spearman" or "pearson"
    case_sensitive : bool
        If false, the commonest spelling of a word stands for all.
    """
    items = load_items(pairs, read_word_pairs, ("word", "word", "rating"))
    ratings = _ratings(items)
    words = [word for item in items for word in item[:2]]
    rows = Vocabulary(vectors, case_sensitive).find(dict.fromkeys(words))
    return _correlate(gather(vectors, rows), numbered(words), ratings, measure)


def sentence_similarity(
    vectors: Encoder,
    pairs: FilePath | Iterable[tuple[Sentence, Sentence, float]],
    *,
    measure: Correlation = "pearson",
    case_sensitive: bool = False,
) -> Score:
    """Correlate the cosines of sentence pairs with their ratings.

    A pair is left out if either sentence has no known word, that is, a vector of zeros.

    Parameters
    ----------
    vectors : KeyedVectors or callable
        With `KeyedVectors`, a sentence is the mean of its known words. A callable takes a list of
        sentences, as `pairs` gives them, and returns one row for each.
    pairs : path, or iterable of (sentence, sentence, rating)
        A path goes to :func:`read_sentence_pairs`. A sentence is a list of words, or a string for
        :func:`tokenize`.
    measure, case_sensitive
        As for :func:`word_similarity`.
    """
    items = load_items(pairs, read_sentence_pairs, ("sentence", "sentence", "rating"))
    ratings = _ratings(items)
    matrix, places = encode(vectors, [sentence for item in items for sentence in item[:2]], case_sensitive)
    return _correlate(matrix, places, ratings, measure)


def _ratings(items: Sequence[tuple[Any, Any, float]]) -> np.ndarray:
    ratings = np.full(len(items), np.nan)
    for place, item in enumerate(items):
        with suppress(TypeError, ValueError):
            ratings[place] = item[2]
        if not np.isfinite(ratings[place]):
            raise ValueError(f"the rating of {item!r}, which must come last, is not a finite number")
    return ratings


def _correlate(matrix: np.ndarray, places: np.ndarray, ratings: np.ndarray, measure: str) -> Score:
    check_choice("measure", measure, ("spearman", "pearson"))
    members = places.reshape(-1, 2).T
    unit = unit_rows(matrix.astype(np.float64))
    # Rounding lets equal cosines, such as that of each word with itself, tie in rank.
    cosines = np.einsum("ij,ij->i", unit[members[0]], unit[members[1]]).round(12)
    return summarise(measure, Answers(cosines, ratings, has_vector(matrix)[members].all(axis=0), members))
