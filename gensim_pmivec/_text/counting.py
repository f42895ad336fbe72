"""Counting the words of blocks of text on several threads, and numbering them as one thread would."""

from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from gensim_pmivec._text import _words
from gensim_pmivec._text.batches import Batch

# Each thread has a table of the words that it has met, so more would cost memory and gain little.
MOST_THREADS = 8

Encode = Callable[["_words.WordCounter"], Batch]


class ParallelCounter:
    """Blocks go to the threads in turn. In order of block, each thread's new words join one shared table."""

    def __init__(self, workers: int) -> None:
        self._counters = [_words.WordCounter() for _ in range(min(workers, MOST_THREADS))]
        self._shared_ids = [array("i") for _ in self._counters]  # of each counter's words
        self._shared = _words.WordCounter()

    def count(self, blocks: Iterable[Encode], renumber: bool) -> Iterator[Batch]:
        """Each block's batch, in order. Its ids are places in `counts` only if asked to `renumber`."""
        waiting: deque[tuple[array[int], Future[tuple[Batch, bytes]]]] = deque()

        def finished(leaving: int) -> Iterator[Batch]:
            while len(waiting) > leaving:
                shared_ids, job = waiting.popleft()
                batch, new_words = job.result()
                shared_ids.frombytes(self._shared.encode(new_words)[0].tobytes())
                yield (
                    replace(batch, ids=np.frombuffer(shared_ids, np.int32).take(batch.ids))
                    if renumber
                    else batch
                )

        with ExitStack() as stack:
            threads = [stack.enter_context(ThreadPoolExecutor(1)) for _ in self._counters]
            for number, encode in enumerate(blocks):
                turn = number % len(threads)
                waiting.append(
                    (self._shared_ids[turn], threads[turn].submit(_work, encode, self._counters[turn]))
                )
                yield from finished(2 * len(threads))
            yield from finished(0)

    def counts(self) -> dict[str, int]:
        """In order of first appearance."""
        totals = np.zeros(len(self._shared), np.int64)
        for counter, shared_ids in zip(self._counters, self._shared_ids, strict=True):
            totals[np.frombuffer(shared_ids, np.int32)] += counter.counts()
        return dict(zip(self._shared.words(), totals.tolist(), strict=True))


def _work(encode: Encode, counter: "_words.WordCounter") -> tuple[Batch, bytes]:
    known = len(counter)
    return encode(counter), counter.text(known)
