"""Sentences as word ids, in the form that training, evaluation and comparison take."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

LARGEST_BATCH = 1_000_000


@dataclass(frozen=True)
class Batch:
    ids: np.ndarray  # -1 for an unknown word
    ends: np.ndarray  # of the sentences
    sentences: float  # as gensim counts them, for the learning rate
    runs_on: bool = False  # the last sentence goes on in the next batch

    def taking(self, rows: np.ndarray) -> "Batch":
        """Return these sentences, in this order."""
        starts = np.where(rows, self.ends[rows - 1], 0)
        lengths = self.ends[rows] - starts
        ends = lengths.cumsum(dtype=np.int32)
        places = np.repeat(starts - (ends - lengths), lengths) + np.arange(lengths.sum(), dtype=np.int32)
        return Batch(self.ids.take(places), ends, self.sentences * len(rows) / len(self.ends))

    def cut_at(self, longest: int) -> "Batch":
        """Drop empty sentences, and cut long ones into several."""
        lengths = np.diff(self.ends, prepend=0)
        pieces = -(-lengths // longest)
        rows = np.repeat(np.arange(len(pieces)), pieces)
        later = pieces.cumsum()[rows] - 1 - np.arange(len(rows))  # pieces of the same sentence
        starts = (self.ends - lengths)[rows]
        ends = np.minimum(starts + (pieces[rows] - later) * longest, self.ends[rows]).astype(np.int32)
        return Batch(self.ids, ends, len(ends))


# The part of reading that needs no GIL is left for a worker to do.
PendingBatch = Callable[[], Batch]
Batches = Generator[PendingBatch, None, None]


def ready(batch: Batch) -> PendingBatch:
    return lambda: batch


def joined(batches: Sequence[Batch]) -> Batch:
    starts = np.cumsum([0, *(len(batch.ids) for batch in batches)], dtype=np.int32)
    return Batch(
        np.concatenate([batch.ids for batch in batches]),
        np.concatenate([batch.ends + start for batch, start in zip(batches, starts, strict=False)]),
        sum(batch.sentences for batch in batches),
    )


def rebatched(batches: Iterable[Batch], batch_words: int) -> Iterator[Batch]:
    """Regroup whole sentences, as many in each batch as have room in `batch_words`."""
    size = min(batch_words, LARGEST_BATCH)
    held = None
    for batch in batches:
        if not len(batch.ends):
            continue
        whole = joined([held, batch]) if held else batch
        share = whole.sentences / len(whole.ends)
        first = start = 0
        while first < len(whole.ends):
            last = max(int(np.searchsorted(whole.ends, np.int32(start + size), "right")), first + 1)
            ends = whole.ends[first:last]
            held = Batch(whole.ids[start : ends[-1]], ends - np.int32(start), share * len(ends))
            if last < len(whole.ends):  # the last may have room for more
                yield held
            first = last
            start = int(ends[-1])
    if held:
        yield held
