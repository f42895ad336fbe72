"""Counting the pairs of words that share a window, in memory that follows the distinct pairs."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy import sparse

from gensim_pmivec._corpus.batches import Batch
from gensim_pmivec._corpus.corpus import Corpus

_BATCH_WORDS = 1 << 17
_FEWEST_PAIRS_TO_MERGE = 1 << 22


def count_pairs(corpus: Corpus, words: Sequence[str], window: int) -> sparse.csr_array:
    """Return C, where C[k, i] is the number of times that word i is within `window` places of word k."""
    size = len(words)
    upper = sparse.csr_array((size, size), dtype=np.int64)
    waiting: list[np.ndarray] = []
    n_waiting = 0
    batches = corpus.batches({word: row for row, word in enumerate(words)}, _BATCH_WORDS)
    for keys in _pair_keys((pending() for pending in batches), size, window):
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
    carried = np.empty(0, dtype=np.int32)  # the last words of a sentence that runs on into this batch
    for batch in batches:
        ids, ends = np.concatenate([carried, batch.ids]), batch.ends
        sentences = np.repeat(np.arange(len(ends)), np.diff(ends + len(carried), prepend=0))
        for gap in range(1, min(window + 1, len(ids))):
            start = max(gap, len(carried))  # pairs that end in the carried words are counted already
            left, right = slice(start - gap, -gap), slice(start, None)
            together = sentences[left] == sentences[right]
            if not together.any():
                break
            low, high = np.minimum(ids[left], ids[right]), np.maximum(ids[left], ids[right])
            keys = low.astype(key_type) * key_type(size) + high.astype(key_type)
            yield keys.compress(together & (low >= 0))
        carried = ids[sentences == len(ends) - 1][-window:] if batch.runs_on else ids[:0]


def _tally(waiting: list[np.ndarray], size: int) -> sparse.csr_array:
    # SciPy would add up repeated pairs itself, but sorts them several times more slowly.
    keys, counts = np.unique(np.concatenate(waiting), return_counts=True)
    rows, columns = (keys // size).astype(np.int32), (keys % size).astype(np.int32)
    return sparse.csr_array((counts, (rows, columns)), shape=(size, size))
