"""The counts of words that are still too rare for the vocabulary, kept from one update to the next.

An array has a row for each word: a hash and a count. So a saved model does not list the rare words
of its text, though a guess at one can be checked. The words that were seen last come last.
"""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

import numpy as np

MOST_WORDS = 200_000


def no_counts() -> np.ndarray:
    return np.zeros((0, 2), np.uint32)


def taken_out(table: np.ndarray, words: Sequence[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Each word's count, and the table without them."""
    counts, hashes = np.zeros(len(words), np.int64), _hashes(words if len(table) else [])
    _, places, rows = np.intersect1d(hashes, table[:, 0], return_indices=True)
    counts[places] = table[rows, 1]
    return counts, np.delete(table, rows, axis=0)


def remembering(table: np.ndarray, words: Sequence[Any], counts: np.ndarray) -> np.ndarray:
    """To make room, the words that have gone unseen for longest are forgotten, and of those the rarest."""
    kept = np.argsort(counts, kind="stable")[-MOST_WORDS:]
    rows = np.column_stack([_hashes([words[n] for n in kept.tolist()]), counts[kept].clip(0, 2**32 - 1)])
    return np.vstack([table, rows.astype(np.uint32)])[-MOST_WORDS:]


def _hashes(words: Sequence[Any]) -> np.ndarray:
    return np.array([crc32(str(word).encode("utf-8", "surrogatepass")) for word in words], np.uint32)
