"""Other vectors that can be made from a model's own."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from scipy import sparse

from gensim_pmivec import _vocabulary, _weights
from gensim_pmivec._text.corpus import IterableCorpus, refusing_strings

# More of either lifts word similarity on large corpora, but costs analogies, and harms small ones.
WORD_VECTOR_WEIGHT, WHITENING_POWER = 0.5, -0.05
SIF_SMOOTHING = 1e-3


def word_vectors(model: Word2Vec) -> KeyedVectors:
    _weights.follow_vocabulary(model)
    view = model.syn1neg.view()
    view.flags.writeable = False
    return _vocabulary.copy_of(model.wv, view)


def refined_vectors(model: Word2Vec) -> KeyedVectors:
    _weights.require_lengths(model)
    shares = _vocabulary.token_shares(model).astype(np.float32)
    lengths = _weights.row_lengths(model.wv.vectors)[:, None]
    return _vocabulary.copy_of(model.wv, refine(model.wv.vectors, model.syn1neg, shares, lengths))


def refine(contexts: np.ndarray, words: np.ndarray, shares: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Blend O and I, and whiten a little. `lengths` is a column, and `shares` sums to 1."""
    scaled_words = WORD_VECTOR_WEIGHT * lengths * _centred(words, shares)
    blend = _centred(lengths * (_centred(contexts, shares) + scaled_words), shares)
    variances, directions = np.linalg.eigh((blend.T @ (shares[:, None] * blend)).astype(np.float64))
    # With fewer words than dimensions, some directions have no variance.
    scales = np.maximum(variances, 1e-6 * variances.max() + 1e-30) ** WHITENING_POWER
    return blend @ ((directions * scales) @ directions.T).astype(np.float32)


def check_weighting(weighting: str) -> None:
    if weighting not in ("length", "sif", "uniform"):
        raise ValueError(f"weighting must be 'length', 'sif' or 'uniform', not {weighting!r}")


def sentence_vectors(model: Word2Vec, sentences: Iterable[Sequence[Any]], weighting: str) -> np.ndarray:
    check_weighting(weighting)
    vectors = model.wv.vectors
    results = [np.zeros((0, vectors.shape[1]), np.float32)]
    weights_of = _word_weights(model, weighting)
    for pending in IterableCorpus(refusing_strings(sentences)).batches(model.wv, 100_000):
        ids, ends, *_ = pending()
        known = ids >= 0
        starts = np.concatenate([[0], known.cumsum()])[np.concatenate([[0], ends])]
        bags = sparse.csr_array((weights_of(ids[known]), ids[known], starts), shape=(len(ends), len(vectors)))
        results.append((bags @ vectors / np.maximum(np.diff(starts), 1)[:, None]).astype(np.float32))
    return np.concatenate(results)


def _word_weights(model: Word2Vec, weighting: str) -> Any:
    if weighting == "length":
        return lambda rows: _weights.row_lengths(model.wv.vectors[rows])
    if weighting == "uniform":
        return lambda rows: np.ones(len(rows), np.float32)
    _weights.follow_vocabulary(model)
    return sif_weights(_vocabulary.counts(model)).take


def sif_weights(counts: np.ndarray) -> np.ndarray:
    return (SIF_SMOOTHING / (SIF_SMOOTHING + counts / counts.sum())).astype(np.float32)


def _centred(vectors: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return vectors - shares @ vectors
