"""The uses of a word as a vector in the space of `wv`: a `ContextMap` of their `context_weights`.

This is an à la carte embedding (Khodak et al., 2018), whose matrix comes from the word vectors alone.
"""

import numpy as np
from scipy import sparse

from gensim_pmivec._core.linalg import row_lengths

REACH, SAMPLED_WORDS = 10, 32_768
# A direction with less variance than this share of the mean is scaled as if it had that much.
LEAST_VARIANCE = 1e-3


def offsets(reach: int) -> np.ndarray:
    return np.delete(np.arange(-reach, reach + 1), reach)


def context_ids(
    ids: np.ndarray, uses: tuple[np.ndarray, np.ndarray], limits: tuple[np.ndarray, np.ndarray], reach: int
) -> np.ndarray:
    """A row for each use, with `reach` ids from each side, or -1 beyond its limits.

    `uses` and `limits` are the starts and the ends of spans in `ids`.
    """
    near = np.hstack([uses[0][:, None] + np.arange(-reach, 0), uses[1][:, None] + np.arange(reach)])
    inside = (near >= limits[0][:, None]) & (near < limits[1][:, None])
    return np.where(inside, ids.take(near, mode="clip") if len(ids) else -1, -1)


def summed(
    near: np.ndarray, weights: np.ndarray, owners: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    """A row for each owner, with the weights of the ids in its rows of `near`. `owners` ascends."""
    known = near >= 0
    starts = np.append(0, known.sum(axis=1).cumsum())[np.searchsorted(owners, np.arange(shape[0] + 1))]
    entries = np.broadcast_to(weights.astype(np.float32), near.shape)[known]
    return sparse.csr_array((entries, near[known], starts), shape)


def context_weights(
    near: np.ndarray, keep_chances: np.ndarray, owners: np.ndarray, count: int
) -> sparse.csr_array:
    """A word weighs its chance of surviving subsampling, over its distance."""
    weights = keep_chances[near] / np.abs(offsets(near.shape[1] // 2))
    return summed(near, weights, owners, (count, len(keep_chances)))


class ContextMap:
    """A weighted sum of the vectors less their mean in the text, times their covariance to the -1/2."""

    def __init__(self, vectors: np.ndarray, shares: np.ndarray) -> None:
        self._vectors, known = vectors, np.flatnonzero(shares)
        self.mean = np.einsum("i,ij->j", (shares / shares.sum()).astype(np.float32), vectors)
        centred = vectors[known[:: len(known) // SAMPLED_WORDS + 1]] - self.mean
        self.usual_length = float(np.median(row_lengths(centred)))
        variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64) / len(centred))
        least = max(LEAST_VARIANCE * variances.mean(), 1e-12)
        self._matrix = ((axes / np.sqrt(np.maximum(variances, least))) @ axes.T).astype(np.float32)

    def __call__(self, weights: sparse.csr_array) -> np.ndarray:
        rows, columns = np.unique(weights.indices, return_inverse=True)
        compact = sparse.csr_array((weights.data, columns, weights.indptr), (weights.shape[0], len(rows)))
        return compact @ (self._vectors[rows] - self.mean) @ self._matrix
