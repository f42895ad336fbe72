"""One use of a word as a vector: `context_weights(...) @ context_table(...)`.

This is an à la carte embedding (Khodak et al., 2018), whose matrix comes from the word vectors alone.
"""

import numpy as np
from scipy import sparse

REACH = 10
# A direction with less variance than this share of the mean is scaled as if it had that much.
LEAST_VARIANCE = 1e-3


def context_ids(ids: np.ndarray, ends: np.ndarray, places: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """A row for each place, with the id at each offset from it, or -1 outside its sentence."""
    sentences = np.searchsorted(ends, places, side="right")
    starts = np.where(sentences, ends[sentences - 1], 0)
    near = places[:, None] + offsets
    inside = (near >= starts[:, None]) & (near < ends[sentences, None])
    return np.where(inside, ids.take(near, mode="clip"), -1)


def context_weights(
    ids: np.ndarray, ends: np.ndarray, places: np.ndarray, keep_chances: np.ndarray
) -> sparse.csr_array:
    """A row for each place in `ids`, and a column for each id. An id of -1 takes up room, but has no weight.

    A word within `REACH` places weighs its chance of surviving subsampling, over its distance.
    """
    offsets = np.delete(np.arange(-REACH, REACH + 1), REACH)
    near = context_ids(ids, ends, places, offsets)
    known = near >= 0
    weights = keep_chances.astype(np.float32, copy=False)[near] / np.abs(offsets).astype(np.float32)
    entries = weights[known], near[known], np.append(0, known.sum(axis=1).cumsum())
    return sparse.csr_array(entries, shape=(len(places), len(keep_chances)))


def context_table(word_vectors: np.ndarray) -> np.ndarray:
    """What each word adds to a context: the centred word vectors I, times Cov(I) to the power of -1/2."""
    centred = word_vectors - word_vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64) / len(centred))
    least = max(LEAST_VARIANCE * variances.mean(), 1e-12)
    return centred @ ((axes / np.sqrt(np.maximum(variances, least))) @ axes.T).astype(np.float32)
