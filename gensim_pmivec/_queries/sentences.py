"""A sentence's vector as the mean of its words', with or without subwords."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import sparse

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import row_lengths
from gensim_pmivec._corpus.batches import Batch
from gensim_pmivec._corpus.corpus import Sentences
from gensim_pmivec._corpus.iterables import IterableCorpus, from_arrow
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._corpus.sources import as_corpus, with_phrases
from gensim_pmivec._keyed_vectors import counts
from gensim_pmivec._queries.subwords import require_text
from gensim_pmivec._warning import warn
from gensim_pmivec.errors import InputError, InputTypeError

WORDS_AT_A_TIME, SENTENCES_AT_A_TIME = 100_000, 10_000

# A row for each text, with an entry for each of its words, in their order.
Bags: TypeAlias = sparse.csr_array


def check_weighting(weighting: str) -> None:
    if weighting not in ("length", "sif", "uniform"):
        raise InputError(f"weighting must be 'length', 'sif' or 'uniform', not {weighting!r}")


def sif_weights(counts: np.ndarray) -> np.ndarray:
    return (hp.SIF_SMOOTHING / (hp.SIF_SMOOTHING + counts / counts.sum())).astype(np.float32)


def bags_of(ids: np.ndarray, ends: np.ndarray, width: int, weights: np.ndarray | None = None) -> Bags:
    """Return a row for each sentence of `ids`, without -1. `weights` has a number for each id."""
    is_known = ids >= 0
    bounds = np.insert(is_known.cumsum(dtype=np.int32), 0, 0)[np.insert(ends, 0, 0)]
    factors = np.ones(bounds[-1], np.float32) if weights is None else weights[is_known]
    return Bags((factors, ids[is_known], bounds), shape=(len(ends), width))


def sentence_means(
    vectors: np.ndarray, ids: np.ndarray, ends: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return the weighted mean of each sentence's rows."""
    bags = bags_of(ids, ends, len(vectors), weights)
    return (bags @ vectors / np.maximum(np.diff(bags.indptr), 1)[:, None]).astype(np.float32)


class _Part(NamedTuple):
    vectors: np.ndarray
    batch: Batch  # whose ids are rows of `vectors`, or -1
    rows: np.ndarray  # each word's row of the vocabulary, or -1


def mean_vectors(wv: KeyedVectors, sentences: Sentences, weighting: str, recipe: Recipe | None) -> np.ndarray:
    """A row for each sentence: the weighted mean of its words' vectors."""
    if weighting == "sif":
        sif = np.append(sif_weights(counts(wv)), np.float32(1))  # an unknown word is a rare one
    means = [np.zeros((0, wv.vector_size), np.float32)]
    parts = _all_words if isinstance(wv, FastTextKeyedVectors) else _known_words
    for vectors, batch, rows in parts(wv, word_lists(wv, sentences, recipe)):
        weights = sif[rows] if weighting == "sif" else None
        if weighting == "length":
            weights = row_lengths(vectors[batch.ids])
        means.append(sentence_means(vectors, batch.ids, batch.ends, weights))
    return np.concatenate(means)


def word_lists(wv: KeyedVectors, sentences: Sentences, recipe: Recipe | None) -> Iterator[Any]:
    """Each sentence as one list of words. A string is split by the recipe."""
    if isinstance(sentences, str | bytes):
        raise InputTypeError(f"expected several sentences, such as [{sentences!r:.60}]")
    corpus = with_phrases(as_corpus(sentences, strict=True), recipe)
    has_warned = False
    if recipe and isinstance(corpus, IterableCorpus):
        plain = map(from_arrow, corpus.sentences)
        corpus = IterableCorpus((recipe.words(s) if isinstance(s, str) else s for s in plain), strict=True)
    for sentence in corpus:
        word = next(iter(sentence)) if len(sentence) == 1 and not has_warned else None
        if isinstance(word, str) and len(word.split(maxsplit=1)) > 1 and word not in wv.key_to_index:
            warn(f"[{word!r:.60}] is one unknown word: expected a list of words")
            has_warned = True
        yield sentence


def _known_words(wv: KeyedVectors, sentences: Iterator[Any]) -> Iterator[_Part]:
    for pending in IterableCorpus(sentences).batches(wv.key_to_index, WORDS_AT_A_TIME):
        batch = pending()
        yield _Part(wv.vectors, batch, batch.ids)


def _all_words(wv: FastTextKeyedVectors, sentences: Iterator[Any]) -> Iterator[_Part]:
    """Give unknown words vectors too. Each part has its own vocabulary, so that memory stays bounded."""
    while True:
        batches: list[Batch] = []
        found = IterableCorpus(islice(sentences, SENTENCES_AT_A_TIME)).count(WORDS_AT_A_TIME, batches.append)
        if not batches:
            return
        require_text(list(found.by_word))
        vectors = np.array([*map(wv.get_vector, found.by_word)], np.float32).reshape(-1, wv.vector_size)
        rows = np.array([wv.key_to_index.get(word, -1) for word in found.by_word], np.intp)
        yield from (_Part(vectors, batch, rows[batch.ids]) for batch in batches)
