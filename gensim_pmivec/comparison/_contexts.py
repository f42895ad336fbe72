"""The context of a word's use as one vector: its topic, the word before it and the word after it."""

import numpy as np
from scipy import sparse

from gensim_pmivec.comparison._uses import Uses

REACH = 7
_DISTANCES = np.abs(np.arange(-REACH, REACH + 1))
_TAPER = np.where(_DISTANCES, REACH + 1 - _DISTANCES, 0)
# A word with this share of the text counts half, as in SIF.
COMMON_SHARE = 0.003
# Directions are scaled by this power of their variance: evened out halfway for topics, wholly for neighbours.
TOPIC_POWER, NEIGHBOUR_POWER = -0.25, -0.5
NEIGHBOUR_WEIGHT = 0.5


class Contexts:
    """`vectors` has a row for each of `ids`, and `counts` has every id's count in each corpus.

    `drift` is how the mean of all contexts differs from the first corpus to the second.
    """

    def __init__(self, uses: Uses, vectors: np.ndarray, ids: np.ndarray, counts: np.ndarray) -> None:
        self._uses = uses
        # Other words, and the id -1, get the last row, which is zeros.
        self._row_of_id = np.full(counts.shape[1] + 1, len(ids), np.int32)
        self._row_of_id[ids] = np.arange(len(ids))
        shares = (counts[:, ids] / counts[:, ids].sum(axis=1, keepdims=True)).astype(np.float32)
        topics, beside = (
            _table(vectors, shares.mean(axis=0), power) for power in (TOPIC_POWER, NEIGHBOUR_POWER)
        )
        # Each part has its table, the places around a word that it sums, and their weights.
        self._parts = [
            (topics, slice(None), (_TAPER / np.linalg.norm(_TAPER)).astype(np.float32)),
            (beside, slice(REACH - 1, REACH), np.array([NEIGHBOUR_WEIGHT], np.float32)),
            (beside, slice(REACH + 1, REACH + 2), np.array([NEIGHBOUR_WEIGHT], np.float32)),
        ]
        rise = shares[1] - shares[0]
        self.drift = np.concatenate([rise @ table[:-1] * weights.sum() for table, _, weights in self._parts])

    def sums(self, positions: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """The sum of the contexts in each run of positions, where the runs have these sizes."""
        rows, starts = self._row_of_id[self._uses.around(positions, REACH)], np.append(0, sizes.cumsum())
        sums = []
        for table, places, weights in self._parts:
            entries = np.tile(weights, len(rows)), rows[:, places].ravel(), starts * len(weights)
            sums.append(sparse.csr_array(entries, shape=(len(sizes), len(table))) @ table)
        return np.hstack(sums)


def _table(vectors: np.ndarray, shares: np.ndarray, power: float) -> np.ndarray:
    """The vectors, with a mean of 0 and a mean square of 1 over the text, and then a row of zeros."""
    weights = COMMON_SHARE / (COMMON_SHARE + shares)
    weighted = (vectors - np.average(vectors, axis=0, weights=shares * weights).astype(np.float32)) * weights[
        :, None
    ]
    variances, axes = np.linalg.eigh((weighted.T * shares) @ weighted)
    variances = variances.clip(0) + 1e-3 * variances.mean() + 1e-12  # few words leave some axes empty
    scales = variances**power / np.sqrt((variances ** (1 + 2 * power)).sum())
    return np.pad(weighted @ (axes * scales).astype(np.float32), [(0, 1), (0, 0)])
