"""The counts of words that are still too rare for the vocabulary, kept from one update to the next.

They are exact in memory. A saved model holds only a count-min sketch: a word has two cells, by its hash,
and its count is the lower one. One string in twenty finds a count in it, so it cannot confirm a guess.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any
from zlib import crc32

import numpy as np

MOST_WORDS = 200_000
CELLS_A_WORD = 8
FULLEST = 0.3  # in a fuller sketch, too many words would join on the counts of others


@dataclass(frozen=True)
class RareCounts:
    words: Sequence[Any] = ()  # those that were seen last come last
    counts: Sequence[int] = ()
    sketch: bytes = b""
    sketched_words: int = 0

    def of(self, words: Collection[Any]) -> np.ndarray:
        counts = self._exact(words)
        if self.sketch:
            counts += self._cells[_places(_hashes(words), len(self.sketch))].min(axis=0)
        return counts

    def after(self, seen: Iterable[Any], rare: Sequence[Any] = (), counts: Any = ()) -> "RareCounts":
        """Add the `counts` of the words that are still `rare` after a text with the words `seen`.

        To make room, those unseen for longest go, the rarest first.
        """
        totals, seen = self._exact(rare) + counts, set(seen if self.words else ())
        is_unseen, order = [word not in seen for word in self.words], np.argsort(totals, kind="stable")
        words = [*compress(self.words, is_unseen), *map(rare.__getitem__, order.tolist())]
        counts = [*compress(self.counts, is_unseen), *totals[order].tolist()]
        return replace(self, words=words[-MOST_WORDS:], counts=counts[-MOST_WORDS:])

    def sketched(self) -> "RareCounts":
        """The form that may be saved."""
        return self.with_hashed(_hashes(self.words), np.array(self.counts))

    def _exact(self, words: Collection[Any]) -> np.ndarray:
        if not self.words:
            return np.zeros(len(words), np.int64)
        known = dict(zip(self.words, self.counts, strict=True))
        return np.array([known.get(word, 0) for word in words], np.int64)

    def with_hashed(self, hashes: np.ndarray, counts: np.ndarray) -> "RareCounts":
        """The sketch alone, with these counts added. Words that share a cell add only the highest."""
        if not len(hashes):
            return RareCounts((), (), self.sketch, self.sketched_words)
        words = min(self.sketched_words + len(hashes), MOST_WORDS)
        # Repeating the array keeps each hash's count, since (h mod kn) mod n = h mod n.
        old = self._cells if self.sketch else np.zeros(CELLS_A_WORD * words, np.uint8)
        cells = np.tile(old, max(CELLS_A_WORD * words // len(old), 1)).astype(np.int64)
        added = np.zeros_like(cells)
        for places in _places(hashes, len(cells)):
            np.maximum.at(added, places, counts.astype(np.int64))
        cells += added
        excess = np.count_nonzero(cells) - int(FULLEST * len(cells))
        if excess > 0:
            stale = np.flatnonzero((cells > 0) & (added == 0))
            cells[np.random.default_rng(words).permutation(stale)[:excess]] = 0
        return RareCounts((), (), cells.clip(0, 255).astype(np.uint8).tobytes(), words)

    @property
    def _cells(self) -> np.ndarray:
        return np.frombuffer(self.sketch, np.uint8)


def _hashes(words: Iterable[Any]) -> np.ndarray:
    return np.array([crc32(str(word).encode("utf-8", "surrogatepass")) for word in words], np.uint32)


def _places(hashes: np.ndarray, cells: int) -> np.ndarray:
    """Two rows of cell numbers. The second is by multiplicative hashing of the first hash."""
    return (
        np.array([hashes, hashes.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)]) % cells
    )
