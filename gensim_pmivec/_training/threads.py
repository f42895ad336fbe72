"""One pass over a corpus, on several threads.

The calling thread reads the corpus, so that its errors and Ctrl-C arrive in the ordinary way.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from threading import local
from typing import NamedTuple

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.settings import usable_cores
from gensim_pmivec._corpus.batches import PendingBatch
from gensim_pmivec._native import _kernel
from gensim_pmivec._training.progress import Schedule, Totals

# Unless all of it is asked for, the loss is measured on one tile in this many.
LOSS_SAMPLING = 16

Task = Callable[["_kernel.Worker", "_kernel.Stream"], Totals]


def tiles_at_once(workers: int, deterministic: bool, vocabulary_size: int) -> int:
    """The most tiles whose gradients come from the same weights: one for each Hogwild thread, or a round."""
    return min(hp.ROUND_TILES if deterministic else workers, 2 + vocabulary_size // hp.VOCABULARY_FOR_A_TILE)


def _warmed_up(tiles: int, words_done: int) -> int:
    return min(tiles, 1 + words_done // hp.WORDS_FOR_A_TILE)


def run_threads(
    kernel: _kernel.Kernel,
    batches: Iterable[PendingBatch],
    schedule: Schedule,
    *,
    seed: int,
    workers: int = 1,
    tiles: int = 1,
    deterministic: bool = False,
    words_done: int = 0,
    queue_factor: int = 2,
    measure_all: bool = False,
    report: Callable[[Totals], None] = lambda so_far: None,
) -> Totals:
    """Train one pass. `tiles` is from `tiles_at_once`. However this ends, no thread is left running."""
    # In rounds the result is the same, and threads without a core would only hold the others up.
    workers = min(workers, tiles, usable_cores() if deterministic else workers)
    pool = ThreadPoolExecutor(workers)
    own = local()
    total = Totals()
    planner = _Planner(kernel, schedule, seed, 1 if measure_all else LOSS_SAMPLING)
    tasks: Iterator[Task] = (partial(_train_alone, planner, *each) for each in enumerate(batches))
    if deterministic:
        tasks = _shared_tasks(pool, workers, tiles, planner, batches, words_done)
    unfinished: deque[Future[Totals]] = deque()

    def work(task: Task) -> Totals:
        try:
            if not hasattr(own, "memory"):
                own.memory = _kernel.Worker(kernel), _kernel.Stream(kernel)
            return task(*own.memory)
        except BaseException:
            kernel.stop()  # or this thread would begin the next shared job before the others end this one
            raise

    def collect(leaving: int) -> None:
        while len(unfinished) > leaving or (unfinished and unfinished[0].done()):
            total.add(unfinished.popleft().result())
            report(total)

    try:
        for task in tasks:
            unfinished.append(pool.submit(work, task))
            active = workers if deterministic else _warmed_up(workers, words_done + total.words)
            collect(leaving=active - 1 if active < workers else (queue_factor + 1) * workers)
        collect(leaving=0)
    finally:
        kernel.stop()
        pool.shutdown(cancel_futures=True)
    return total


class _Planned(NamedTuple):
    job: _kernel.Job
    sentences: float
    words: int

    def totals(self) -> Totals:
        return Totals(self.sentences, self.words, **self.job.outcome())


class _Planner(NamedTuple):
    kernel: _kernel.Kernel
    schedule: Schedule
    seed: int
    measure_every: int

    def plan(self, number: int, pending: PendingBatch, round_tiles: int = 1, parts: int = 1) -> _Planned:
        batch = pending()
        rates = self.schedule.claim(len(batch.ids), batch.sentences)
        seed = (self.seed + number * 0x9E3779B97F4A7C17) % 2**64
        job = _kernel.Job(
            self.kernel, batch.ids, batch.ends, seed, *rates, self.measure_every, round_tiles, parts
        )
        return _Planned(job, batch.sentences, len(batch.ids))


def _train_alone(
    planner: _Planner, number: int, pending: PendingBatch, worker: _kernel.Worker, stream: _kernel.Stream
) -> Totals:
    planned = planner.plan(number, pending)
    worker.train(planned.job, stream)
    return planned.totals()


def _shared_tasks(
    pool: ThreadPoolExecutor,
    workers: int,
    tiles: int,
    planner: _Planner,
    batches: Iterable[PendingBatch],
    words_done: int,
) -> Iterator[Task]:
    """A task for each worker to join each job. None returns before its job ends, which keeps the order.

    The workers also plan the jobs, one ahead. Another thread would take a core from one, and so stall all.
    """
    stream = _kernel.Stream(planner.kernel, tiles)

    def plan(number: int, pending: PendingBatch, before: Future[_Planned] | None) -> _Planned:
        nonlocal words_done
        words = before.result().words if before else 0
        words_done += words
        round_tiles = _warmed_up(tiles, words_done)
        return planner.plan(number, pending, round_tiles, min(workers, round_tiles))

    def join(planned: Future[_Planned], reports: bool, worker: _kernel.Worker, _: _kernel.Stream) -> Totals:
        worker.train(planned.result().job, stream)
        return planned.result().totals() if reports else Totals()

    def tasks_of(planned: Future[_Planned] | None) -> list[Task]:
        return [partial(join, planned, number == 0) for number in range(workers)] if planned else []

    ahead = None
    for number, pending in enumerate(batches):
        current, ahead = ahead, pool.submit(plan, number, pending, ahead)
        yield from tasks_of(current)
    yield from tasks_of(ahead)
