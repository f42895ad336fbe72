"""Vectors that come from linear algebra alone."""

from pathlib import Path

import numpy as np
from sklearn.utils.extmath import randomized_svd

from gensim_pmivec._analysis import refining
from gensim_pmivec.evaluation import corpus_pmi

from .experiment import SETTINGS


def positive_pmi_svd(corpus: Path, words: list[str]) -> np.ndarray:
    """The classical baseline: U times the root of S, from the matrix of max(PMI, 0)."""
    positive = corpus_pmi(corpus, words, window=SETTINGS["window"]).matrix().astype(np.float32).maximum(0)
    left, values, _ = randomized_svd(positive, SETTINGS["vector_size"], random_state=SETTINGS["seed"])
    return left * np.sqrt(values)


def refine(output: np.ndarray, other: np.ndarray, counts: np.ndarray, *, by_length: bool) -> np.ndarray:
    """Give a peer's two matrices the treatment of `PMIVec.refined_vectors`.

    Its weighting by length suits PMIVec's energy and need not suit the peer, so it can be left out.
    """
    threshold = SETTINGS["sample"] * counts.sum()
    subsampled = np.minimum(np.sqrt(counts * threshold) + threshold, counts)
    lengths = np.ones((len(output), 1))
    if by_length:
        lengths = np.linalg.norm(output, axis=1, keepdims=True)
        other = other / np.linalg.norm(other, axis=1, keepdims=True).clip(1e-12)
    return refining.refine(output, other, subsampled / subsampled.sum(), lengths)
