"""Counting the pairs of words that share a window, in memory that follows the distinct pairs."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse

from gensim_pmivec.evaluation._token_stream import Batch

_FEWEST_PAIRS_TO_MERGE = 1 << 22


def count_pairs(batches: Iterable[Batch], size: int, window: int) -> sparse.csr_array:
    """Return C, where C[k, i] is the number of times that word i is within `window` places of word k."""
    upper = sparse.csr_array((size, size), dtype=np.int64)
    waiting: list[np.ndarray] = []
    n_waiting = 0
    for keys in _pair_keys(batches, size, window):
        waiting.append(keys)
        n_waiting += len(keys)
        # A merge copies the whole matrix, so it waits for as many pairs as the matrix holds.
        if n_waiting >= max(upper.nnz, _FEWEST_PAIRS_TO_MERGE):
            upper += _tally(waiting, size)
            waiting, n_waiting = [], 0
    if n_waiting:
        upper += _tally(waiting, size)
    return upper + upper.T


def _pair_keys(batches: Iterable[Batch], size: int, window: int) -> Iterator[np.ndarray]:
    """Yield `low * size + high` for the ids of every two listed words that share a window."""
    key_type: type[np.integer] = np.uint32 if size < 1 << 16 else np.int64  # narrow keys sort faster
    ids = np.empty(0, dtype=np.int32)
    sentences = np.empty(0, dtype=np.int64)
    for new_ids, new_sentences in batches:
        carried = min(window, len(ids))
        ids = np.concatenate([ids[len(ids) - carried :], new_ids])
        sentences = np.concatenate([sentences[len(sentences) - carried :], new_sentences])
        for gap in range(1, min(window + 1, len(ids))):
            start = max(gap, carried)  # pairs that end in the carried words are counted already
            left, right = slice(start - gap, -gap), slice(start, None)
            together = sentences[left] == sentences[right]
            if not together.any():
                break
            low, high = np.minimum(ids[left], ids[right]), np.maximum(ids[left], ids[right])
            keys = low.astype(key_type) * key_type(size) + high.astype(key_type)
            yield keys.compress(together & (low >= 0))


def _tally(waiting: list[np.ndarray], size: int) -> sparse.csr_array:
    keys, counts = np.unique(np.concatenate(waiting), return_counts=True)
    row_starts = np.searchsorted(keys, np.arange(size + 1, dtype=keys.dtype) * size)
    index_type = np.int32 if len(keys) < 1 << 31 else np.int64
    structure = (keys % size).astype(index_type), row_starts.astype(index_type)
    return sparse.csr_array((counts, *structure), shape=(size, size))
