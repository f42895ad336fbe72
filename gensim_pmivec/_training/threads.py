"""One pass over a corpus, on several threads.

The calling thread reads the corpus, so that its errors and Ctrl-C arrive in the ordinary way.
"""

import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import count
from threading import local
from typing import Any, NamedTuple

import numpy as np

from gensim_pmivec._core.settings import usable_cores
from gensim_pmivec._native import _kernel
from gensim_pmivec._text.batches import Batch, PendingBatch
from gensim_pmivec._training.run import Schedule, Tally, checksum

# Unless all of it is asked for, the loss is measured on one tile in this many.
LOSS_SAMPLING = 16
# Stale gradients overshoot while steps are long, so a run gains a thread or a stream for so many words.
WORDS_FOR_A_THREAD = 30_000
# In a small vocabulary, many threads would all be moving the same few words.
VOCABULARY_FOR_A_THREAD = 100

Job = Callable[["_kernel.Worker"], Tally]


def useful_threads(workers: int, vocabulary_size: int) -> int:
    return min(workers, 2 + vocabulary_size // VOCABULARY_FOR_A_THREAD)


def racing_threads(workers: int, words_done: int) -> int:
    return min(workers, 1 + words_done // WORDS_FOR_A_THREAD)


def run_threads(
    kernel: _kernel.Kernel,
    batches: Iterable[PendingBatch],
    schedule: Schedule,
    *,
    seed: int,
    workers: int = 1,
    deterministic: bool = False,
    words_done: int = 0,
    queue_factor: int = 2,
    measure_all: bool = False,
    report: Callable[[Tally], None] = lambda so_far: None,
) -> Tally:
    """However this ends, no thread is left running."""
    # With synchronous steps the result is the same, and threads without a core would only hold the others up.
    workers = min(workers, usable_cores(), _kernel.MOST_STREAMS) if deterministic else workers
    pool = ThreadPoolExecutor(workers)
    jobs: Iterator[Job] = (partial(_train_alone, pending, schedule) for pending in batches)
    if deterministic:
        jobs = _synchronous_jobs(pool, workers, _kernel.Dealer(kernel, seed), batches, schedule, words_done)
    own, seeds, total = local(), count(seed), Tally()
    unfinished: deque[Future[Tally]] = deque()

    def work(job: Job) -> Tally:
        try:
            if not hasattr(own, "worker"):
                own.worker = _kernel.Worker(kernel, next(seeds), 1 if measure_all else LOSS_SAMPLING)
            return job(own.worker)
        except BaseException:
            kernel.stop()  # or this thread would begin the next shared batch before the others end this one
            raise

    def collect(leaving: int) -> None:
        while len(unfinished) > leaving or (unfinished and unfinished[0].done()):
            total.add(unfinished.popleft().result())
            report(total)

    try:
        for job in jobs:
            unfinished.append(pool.submit(work, job))
            racing = workers if deterministic else racing_threads(workers, words_done + total.words)
            collect(leaving=racing - 1 if racing < workers else (queue_factor + 1) * workers)
        collect(leaving=0)
    finally:
        kernel.stop()
        pool.shutdown(cancel_futures=True)
    return total


def _train_alone(pending: PendingBatch, schedule: Schedule, worker: _kernel.Worker) -> Tally:
    batch = pending()
    return tally_of(
        batch, worker.train(batch.ids, batch.ends, *schedule.claim(len(batch.ids), batch.sentences))
    )


class _Dealt(NamedTuple):
    batch: Batch
    shared: _kernel.SharedBatch
    words_done: int  # by its end


def _synchronous_jobs(
    pool: ThreadPoolExecutor,
    workers: int,
    dealer: _kernel.Dealer,
    batches: Iterable[PendingBatch],
    schedule: Schedule,
    words_done: int,
) -> Iterator[Job]:
    """A job for each worker to join each batch. None returns before its batch ends, which keeps the order.

    The workers also deal the batches, one ahead. Another thread would take a core from one, and so stall all.
    """

    def deal(pending: PendingBatch, before: Future[_Dealt] | None) -> _Dealt:
        batch, words = pending(), before.result().words_done if before else words_done
        streams = racing_threads(_kernel.MOST_STREAMS, words)
        rates = schedule.claim(len(batch.ids), batch.sentences)
        shared = _kernel.SharedBatch(dealer, batch.ids, batch.ends, *rates, streams, min(workers, streams))
        return _Dealt(batch, shared, words + len(batch.ids))

    def join(dealt: Future[_Dealt], reports: bool, worker: _kernel.Worker) -> Tally:
        batch, shared, _ = dealt.result()
        worker.join(shared)
        return tally_of(batch, shared.outcome()) if reports else Tally()

    def jobs_of(dealt: Future[_Dealt] | None) -> list[Job]:
        return [partial(join, dealt, number == 0) for number in range(workers)] if dealt else []

    ahead = None
    for pending in batches:
        current, ahead = ahead, pool.submit(deal, pending, ahead)
        yield from jobs_of(current)
    yield from jobs_of(ahead)


def tally_of(batch: Batch, outcome: dict[str, Any]) -> Tally:
    sums = {"words_checksum": checksum(batch.ids), "order_checksum": zlib.crc32(batch.ids.data)}
    return Tally(batch.sentences, len(batch.ids), int(np.count_nonzero(batch.ids >= 0)), **outcome, **sums)
