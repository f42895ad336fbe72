"""Sentence vectors from gensim's keyed vectors, with or without subwords."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from gensim_pmivec._adapter.vocabulary import counts
from gensim_pmivec._analysis.sentences import sentence_means, sif_weights
from gensim_pmivec._core.weights import row_lengths
from gensim_pmivec._text.corpus import Batch, IterableCorpus, Sentences, lists_of_words, noting_unsplit
from gensim_pmivec._warning import warn

WORDS_AT_A_TIME, SENTENCES_AT_A_TIME = 100_000, 10_000


class _Part(NamedTuple):
    vectors: np.ndarray
    ids: np.ndarray  # each word's row of `vectors`, or -1
    ends: np.ndarray
    rows: np.ndarray  # each word's row of the vocabulary, or -1


def mean_vectors(wv: KeyedVectors, sentences: Sentences, weighting: str) -> np.ndarray:
    checked = IterableCorpus(lists_of_words(sentences))
    if weighting == "sif":
        sif = np.append(sif_weights(counts(wv)), np.float32(1))  # an unknown word is a rare one
    means = [np.zeros((0, wv.vector_size), np.float32)]
    for part in (_all_words if isinstance(wv, FastTextKeyedVectors) else _known_words)(wv, checked):
        weights = sif[part.rows] if weighting == "sif" else None
        if weighting == "length":
            weights = row_lengths(part.vectors[part.ids])
        means.append(sentence_means(part.vectors, part.ids, part.ends, weights))
    return np.concatenate(means)


def _known_words(wv: KeyedVectors, sentences: Sentences) -> Iterator[_Part]:
    corpus = IterableCorpus(noting_unsplit(sentences, wv.key_to_index))
    for ids, ends, _ in (pending() for pending in corpus.batches(wv.key_to_index, WORDS_AT_A_TIME)):
        yield _Part(wv.vectors, ids, ends, ids)


def _all_words(wv: FastTextKeyedVectors, sentences: Sentences) -> Iterator[_Part]:
    """Each part has a vocabulary of its own, so that memory does not follow the number of unknown words."""
    rest = _noting_whole_texts(sentences, wv)
    while True:
        batches: list[Batch] = []
        found = IterableCorpus(islice(rest, SENTENCES_AT_A_TIME)).count(WORDS_AT_A_TIME, batches.append)
        if not batches:
            return
        for word in found.by_word:
            if not isinstance(word, str):
                raise TypeError(f"subwords need words that are strings, not {word!r:.60}")
        vectors = np.array([*map(wv.get_vector, found.by_word)], np.float32).reshape(-1, wv.vector_size)
        rows = np.array([wv.key_to_index.get(word, -1) for word in found.by_word], np.intp)
        yield from (_Part(vectors, ids, ends, rows[ids]) for ids, ends, _ in batches)


def _noting_whole_texts(sentences: Sentences, wv: FastTextKeyedVectors) -> Iterator[Any]:
    """A whole text in a list of its own gets a vector from its n-grams, so nothing else shows the mistake."""
    rest = iter(sentences)
    for sentence in rest:
        yield sentence
        word = next(iter(sentence)) if len(sentence) == 1 else None
        if isinstance(word, str) and len(word.split(maxsplit=1)) > 1 and word not in wv.key_to_index:
            warn(f"[{word!r:.60}] is taken for one unknown word: expected a list of words")
            yield from rest
