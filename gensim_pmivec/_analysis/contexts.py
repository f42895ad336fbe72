"""The uses of a word as a vector in the space of `wv`: `context_weights(...) @ context_table(...)`.

This is an à la carte embedding (Khodak et al., 2018), whose matrix comes from the word vectors alone.
"""

import numpy as np
from scipy import sparse

REACH = 10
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


def context_table(word_vectors: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """What each word adds to a context: I less its mean in the text, times its covariance to the -1/2."""
    centred = np.subtract(word_vectors, shares.astype(np.float32) @ word_vectors, dtype=np.float32)
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64) / len(centred))
    least = max(LEAST_VARIANCE * variances.mean(), 1e-12)
    return centred @ ((axes / np.sqrt(np.maximum(variances, least))) @ axes.T).astype(np.float32)
