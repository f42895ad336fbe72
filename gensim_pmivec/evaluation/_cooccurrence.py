"""Counting the pairs of words that share a window, in memory that follows the distinct pairs."""

import os
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy import sparse

from gensim_pmivec._paths import FilePath, located
from gensim_pmivec._text import _words
from gensim_pmivec._text.blocks import naming_bad_bytes
from gensim_pmivec._text.corpus import FileCorpus, IterableCorpus, lists_of_words
from gensim_pmivec._text.splitting import needs_raw_splitting
from gensim_pmivec._warning import warn

Corpus = FilePath | Iterable[Iterable[str]]
# Word ids (-1 for a word that is not counted), where each sentence ends, and whether the last runs on.
Batch = tuple[np.ndarray, np.ndarray, bool]
_BATCH_WORDS = 1 << 17
_FEWEST_PAIRS_TO_MERGE = 1 << 22


def count_pairs(corpus: Corpus, words: Sequence[str], window: int) -> sparse.csr_array:
    """Return C, where C[k, i] is the number of times that word i is within `window` places of word k."""
    size = len(words)
    upper = sparse.csr_array((size, size), dtype=np.int64)
    waiting: list[np.ndarray] = []
    n_waiting = 0
    for keys in _pair_keys(_batches(corpus, words), size, window):
        waiting.append(keys)
        n_waiting += len(keys)
        # A merge copies the whole matrix, so it waits for as many pairs as the matrix holds.
        if n_waiting >= max(upper.nnz, _FEWEST_PAIRS_TO_MERGE):
            upper += _tally(waiting, size)
            waiting, n_waiting = [], 0
    if n_waiting:
        upper += _tally(waiting, size)
    return upper + upper.T


def _batches(corpus: Corpus, words: Sequence[str]) -> Iterator[Batch]:
    files = FileCorpus([located(corpus)]) if isinstance(corpus, str | os.PathLike) else corpus
    if isinstance(files, FileCorpus):
        # Its batches do not tell where a long line was cut, and a window must cross the cut.
        index = _words.WordIndex(words)
        for number, (path, block) in enumerate(files.blocks()):
            with naming_bad_bytes(path):
                ids, ends, _ = index.encode(block)
            if number == 0 and files is not corpus and needs_raw_splitting(block.decode(), set(words)):
                warn(
                    f"{path} is split at white space, so case and punctuation hide many of the words: "
                    "if they came from RawText, pass RawText(path)"
                )
            yield ids, ends, not block.endswith((b"\n", b"\r"))
    else:
        sentences = IterableCorpus(map(list, lists_of_words(files)))
        for make_batch in sentences.batches({word: row for row, word in enumerate(words)}, _BATCH_WORDS):
            batch = make_batch()
            yield batch.ids, batch.ends, False


def _pair_keys(batches: Iterable[Batch], size: int, window: int) -> Iterator[np.ndarray]:
    """Yield `low * size + high` for the ids of every two listed words that share a window."""
    key_type: type[np.integer] = np.uint32 if size < 1 << 16 else np.int64  # narrow keys sort faster
    carried = np.empty(0, dtype=np.int32)  # the last words of a sentence that runs on into this batch
    for new_ids, ends, runs_on in batches:
        ids = np.concatenate([carried, new_ids])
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
        carried = ids[sentences == len(ends) - 1][-window:] if runs_on else ids[:0]


def _tally(waiting: list[np.ndarray], size: int) -> sparse.csr_array:
    # SciPy would add up repeated pairs itself, but sorts them several times more slowly.
    keys, counts = np.unique(np.concatenate(waiting), return_counts=True)
    rows, columns = (keys // size).astype(np.int32), (keys % size).astype(np.int32)
    return sparse.csr_array((counts, (rows, columns)), shape=(size, size))
