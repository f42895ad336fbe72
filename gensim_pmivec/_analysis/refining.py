"""Vectors that blend the context and the word vectors."""

import numpy as np

# More of either lifts word similarity on large corpora, but costs analogies, and harms small ones.
WORD_VECTOR_WEIGHT, WHITENING_POWER = 0.5, -0.05


def refine(contexts: np.ndarray, words: np.ndarray, shares: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Blend O and I, and whiten a little. `lengths` is a column, and `shares` sums to 1."""

    def centred(vectors: np.ndarray) -> np.ndarray:
        return vectors - shares @ vectors

    blend = centred(lengths * (centred(contexts) + WORD_VECTOR_WEIGHT * lengths * centred(words)))
    variances, directions = np.linalg.eigh((blend.T @ (shares[:, None] * blend)).astype(np.float64))
    # With fewer words than dimensions, some directions have no variance.
    scales = np.maximum(variances, 1e-6 * variances.max() + 1e-30) ** WHITENING_POWER
    return blend @ ((directions * scales) @ directions.T).astype(np.float32)
