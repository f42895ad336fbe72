"""Operations on the rows of matrices."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

NUMBERS_AT_A_TIME = 1 << 17


def row_lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale to length 1 along the last axis. Zeros stay so."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return vectors / np.maximum(lengths, np.float32(1e-20))[..., None]


def with_lengths(vectors: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Scale each row to the given length. Zeros stay so."""
    return vectors * (lengths / np.maximum(row_lengths(vectors), np.float32(1e-20)))[:, None]


def renumbered(ids: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct ids in order, and each id's place among them. All are below `size`.

    This is `np.unique` with `return_inverse`, without its sort.
    """
    is_used = np.zeros(size, bool)
    is_used[ids] = True
    return np.flatnonzero(is_used), (is_used.cumsum(dtype=np.int32) - np.int32(1))[ids]


def used_columns(matrix: sparse.csr_array) -> tuple[np.ndarray, sparse.csr_array]:
    """Return the columns that have entries, and the matrix of those alone."""
    used, columns = renumbered(matrix.indices, matrix.shape[1])
    return used, sparse.csr_array((matrix.data, columns, matrix.indptr), shape=(matrix.shape[0], len(used)))


def for_row_blocks(work: Callable[[slice], object], rows: int, columns: int, workers: int) -> None:
    """Do `work` on blocks of rows, on threads. The blocks, and so the result, do not depend on `workers`."""
    step = max(NUMBERS_AT_A_TIME // columns, 1)
    blocks = [slice(start, start + step) for start in range(0, rows, step)]
    if len(blocks) < 2:
        list(map(work, blocks))
        return
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(work, blocks))


def whitening_matrix(covariance: np.ndarray, deviations: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The symmetric matrix that divides each principal axis by `deviations` of the axes' variances."""
    variances, axes = np.linalg.eigh(covariance.astype(np.float64))
    return ((axes / deviations(variances)) @ axes.T).astype(np.float32)
