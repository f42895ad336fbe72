"""Small operations on rows of vectors."""

import numpy as np


def row_lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale to length 1 along the last axis. Zeros stay so."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return vectors / np.maximum(lengths, np.float32(1e-20))[..., None]


def with_lengths(vectors: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Scale each row to the given length. Zeros stay so."""
    return vectors * (lengths / np.maximum(row_lengths(vectors), np.float32(1e-20)))[:, None]
