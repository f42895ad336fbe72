"""Vectors that come from linear algebra alone."""

from pathlib import Path

import numpy as np
from sklearn.utils.extmath import randomized_svd

from gensim_pmivec.evaluation import corpus_pmi

from .experiment import SETTINGS

OTHER_WEIGHT, WHITENING_POWER = 0.5, -0.05


def positive_pmi_svd(corpus: Path, words: list[str]) -> np.ndarray:
    """The classical baseline: U times the root of S, from the matrix of max(PMI, 0)."""
    positive = corpus_pmi(corpus, words, window=SETTINGS["window"]).matrix().astype(np.float32).maximum(0)
    left, values, _ = randomized_svd(positive, SETTINGS["vector_size"], random_state=SETTINGS["seed"])
    return left * np.sqrt(values)


def refine(output: np.ndarray, other: np.ndarray, counts: np.ndarray, *, by_length: bool) -> np.ndarray:
    """Blend a peer's two matrices, centre them and whiten a little, to match PMIVec's post-processing.

    The weighting by length need not suit the peer, so it can be left out.
    """
    threshold = SETTINGS["sample"] * counts.sum()
    subsampled = np.minimum(np.sqrt(counts * threshold) + threshold, counts)
    lengths = np.ones((len(output), 1))
    if by_length:
        lengths = np.linalg.norm(output, axis=1, keepdims=True)
        other = other / np.linalg.norm(other, axis=1, keepdims=True).clip(1e-12)
    shares = subsampled / subsampled.sum()

    def centred(vectors: np.ndarray) -> np.ndarray:
        return vectors - shares @ vectors

    blend = centred(lengths * (centred(output) + OTHER_WEIGHT * lengths * centred(other)))
    variances, axes = np.linalg.eigh(blend.T @ (shares[:, None] * blend))
    # With fewer words than dimensions, some axes have no variance.
    scales = np.maximum(variances, 1e-6 * variances.max() + 1e-30) ** WHITENING_POWER
    return blend @ (axes * scales) @ axes.T
