"""Word and sentence similarity: the correlation of cosines with people's ratings."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._core.linalg import unit
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec.errors import InputError
from gensim_pmivec.evaluation import _inputs
from gensim_pmivec.evaluation._readers import load_items, read_sentence_pairs, read_word_pairs
from gensim_pmivec.evaluation._scores import Answers, Score, summarise


def word_similarity(
    vectors: KeyedVectors,
    pairs: FilePath | Iterable[tuple[str, str, float]],
    *,
    measure: Literal["spearman", "pearson"] = "spearman",
    case_sensitive: bool = False,
) -> Score:
    """Correlate the cosines of word pairs with their ratings.

    A path or a data frame of `pairs` goes to :func:`read_word_pairs`. A pair is left out if a word has no
    vector; `FastTextKeyedVectors` make one for an unknown word. Unless `case_sensitive` is set, the commonest
    spelling of a word stands for all.
    """
    _inputs.check_choice("measure", measure, "spearman", "pearson")
    words, ratings = _texts_and_ratings(load_items(pairs, read_word_pairs, "word", "word", "rating"))
    encoded = _inputs.encode_words(vectors, words, case_sensitive)
    # The ids of the unfolded words, so that scores with and without case can be compared.
    return _correlate(measure, encoded, _inputs.factorize(words), ratings)


def sentence_similarity(
    vectors: _inputs.Encoder,
    pairs: FilePath | Iterable[tuple[_inputs.Sentence, _inputs.Sentence, float]],
    *,
    measure: Literal["spearman", "pearson"] = "pearson",
    case_sensitive: bool = False,
) -> Score:
    """Correlate the cosines of sentence pairs with their ratings.

    A path or a data frame of `pairs` goes to :func:`read_sentence_pairs`. A sentence is a list of words, or a
    string for :func:`tokenize`. Its vector is the mean of its words', found as in :func:`word_similarity`.
    `vectors` may also be a function that takes a list of sentences, as `pairs` gives them, and returns a row
    for each. A pair is left out if either sentence has a vector of zeros.
    """
    _inputs.check_choice("measure", measure, "spearman", "pearson")
    items = load_items(pairs, read_sentence_pairs, "sentence", "sentence", "rating")
    sentences, ratings = _texts_and_ratings(items)
    encoded = _inputs.encode_sentences(vectors, sentences, case_sensitive)
    return _correlate(measure, encoded, encoded.rows, ratings)


def _texts_and_ratings(items: list[Any]) -> tuple[list[Any], np.ndarray]:
    ratings = np.full(len(items), np.nan)
    for number, item in enumerate(items):
        with suppress(TypeError, ValueError):
            ratings[number] = item[2]
        if not np.isfinite(ratings[number]):
            raise InputError(f"the rating of {item!r}, which must come last, is not a finite number")
    return [text for item in items for text in item[:2]], ratings


def _correlate(measure: str, encoded: _inputs.Encoded, text_ids: np.ndarray, ratings: np.ndarray) -> Score:
    rows = encoded.rows.reshape(-1, 2).T
    first, second = unit(encoded.matrix.astype(np.float64))[rows]
    # Rounding lets equal cosines, such as that of each word with itself, tie in rank.
    cosines = np.einsum("ij,ij->i", first, second).round(12)
    known = _inputs.has_vector(encoded.matrix)[rows].all(axis=0)
    members = text_ids.reshape(-1, 2).T
    return summarise(measure, Answers(cosines, ratings, known, members, encoded.word_coverage))
