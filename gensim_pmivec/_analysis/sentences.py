"""A sentence as the mean of its words' vectors."""

import numpy as np
from scipy import sparse

SIF_SMOOTHING = 1e-3


def check_weighting(weighting: str) -> None:
    if weighting not in ("length", "sif", "uniform"):
        raise ValueError(f"weighting must be 'length', 'sif' or 'uniform', not {weighting!r}")


def sif_weights(counts: np.ndarray) -> np.ndarray:
    return (SIF_SMOOTHING / (SIF_SMOOTHING + counts / counts.sum())).astype(np.float32)


def sentence_means(
    vectors: np.ndarray, ids: np.ndarray, ends: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """A row for each sentence of `ids`, in which -1 is left out. `weights` has a number for each id."""
    known = ids >= 0
    bounds = np.append(0, known.cumsum())[np.append(0, ends)]
    factors = np.ones(bounds[-1], np.float32) if weights is None else weights[known]
    bags = sparse.csr_array((factors, ids[known], bounds), shape=(len(ends), len(vectors)))
    return (bags @ vectors / np.maximum(np.diff(bounds), 1)[:, None]).astype(np.float32)
