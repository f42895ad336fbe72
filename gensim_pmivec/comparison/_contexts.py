"""The context of a word's use as one vector: its topic, the word before it and the word after it."""

from typing import Any

import numpy as np

from gensim_pmivec._queries.inference import offsets, summed

REACH = 7
_TAPER = REACH + 1 - np.abs(offsets(REACH))
# A word with this share of the text counts half, as in SIF.
COMMON_SHARE = 0.003
# Directions are scaled by this power of their variance: evened out halfway for topics, wholly for neighbours.
TOPIC_POWER, NEIGHBOUR_POWER = -0.25, -0.5
NEIGHBOUR_WEIGHT = 0.5


class Contexts:
    """`vectors` has a row for each of `ids`, and `counts` has every id's count in each era."""

    def __init__(self, vectors: np.ndarray, ids: np.ndarray, counts: np.ndarray) -> None:
        self._ids = ids
        self._row_of_id = np.full(counts.shape[1] + 1, -1, np.int32)  # the last is for the id -1
        self._row_of_id[ids] = np.arange(len(ids))
        shares = (counts[:, ids] / counts[:, ids].sum(axis=1, keepdims=True).clip(1)).astype(np.float32)
        topics, beside = (
            _table(vectors, shares.mean(axis=0), power) for power in (TOPIC_POWER, NEIGHBOUR_POWER)
        )
        # Each part has its table, the places around a word that it sums, and their weights.
        self._parts = [
            (topics, slice(None), _TAPER / np.linalg.norm(_TAPER)),
            (beside, slice(REACH - 1, REACH), np.array([NEIGHBOUR_WEIGHT])),
            (beside, slice(REACH, REACH + 1), np.array([NEIGHBOUR_WEIGHT])),
        ]

    def means(self, counts: Any) -> np.ndarray:
        """The mean of all contexts in each text. A row of `counts`, which may be sparse, has one's counts."""
        counts = counts[:, self._ids].astype(np.float32)
        sums = np.hstack([counts @ table * float(weights.sum()) for table, _, weights in self._parts])
        return sums / counts.sum(axis=1).clip(1)[:, None]

    def sums(self, near: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
        """For each owner, the sum of the contexts in its rows of `near`. `owners` ascends."""
        rows = self._row_of_id[near]
        return np.hstack(
            [
                summed(rows[:, at], weights, owners, (count, len(table))) @ table
                for table, at, weights in self._parts
            ]
        )


def _table(vectors: np.ndarray, shares: np.ndarray, power: float) -> np.ndarray:
    """The vectors, with a mean of 0 and a mean square of 1 over the text."""
    weights = COMMON_SHARE / (COMMON_SHARE + shares)
    mean = np.average(vectors, axis=0, weights=shares * weights + 1e-30).astype(np.float32)
    weighted = (vectors - mean) * weights[:, None]
    variances, axes = np.linalg.eigh((weighted.T * shares) @ weighted)
    variances = variances.clip(0) + 1e-3 * variances.mean() + 1e-12  # few words leave some axes empty
    scales = variances**power / np.sqrt((variances ** (1 + 2 * power)).sum())
    return weighted @ (axes * scales).astype(np.float32)
