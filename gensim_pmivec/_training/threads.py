"""One pass over a corpus, on several threads.

The calling thread reads the corpus, so that its errors and Ctrl-C arrive in the ordinary way.
"""

from collections.abc import Callable, Iterable
from queue import SimpleQueue
from threading import Thread

from gensim_pmivec._native import _kernel
from gensim_pmivec._text.corpus import PendingBatch
from gensim_pmivec._training.run import Schedule, Tally

# Unless all of it is asked for, the loss is measured on one tile in this many.
LOSS_SAMPLING = 16


def run_threads(
    kernel: _kernel.Kernel,
    batches: Iterable[PendingBatch],
    schedule: Schedule,
    *,
    seed: int,
    workers: int = 1,
    queue_factor: int = 2,
    measure_all: bool = False,
    report: Callable[[Tally], None] = lambda so_far: None,
) -> Tally:
    """However this ends, no thread is left running."""
    jobs: SimpleQueue[PendingBatch | None] = SimpleQueue()
    results: SimpleQueue[Tally | BaseException] = SimpleQueue()
    threads: list[Thread] = []
    total, unfinished = Tally(), 0

    def work(worker: _kernel.Worker) -> None:
        try:
            while job := jobs.get():
                batch = job()
                rates = schedule.claim(len(batch.ids), batch.sentences)
                outcome = worker.train(batch.ids, batch.ends, *rates, 1 if measure_all else LOSS_SAMPLING)
                results.put(Tally(batch.sentences, len(batch.ids), *outcome))
        except BaseException as error:
            results.put(error)

    def collect() -> None:
        result = results.get()
        if isinstance(result, BaseException):
            raise result
        total.add(result)
        report(total)

    try:
        for job in batches:
            jobs.put(job)
            unfinished += 1
            if len(threads) < workers:
                threads.append(
                    Thread(target=work, args=[_kernel.Worker(kernel, seed + len(threads))], daemon=True)
                )
                threads[-1].start()
            while unfinished > (queue_factor + 1) * workers or not results.empty():
                collect()
                unfinished -= 1
        for _ in range(unfinished):
            collect()
    finally:
        kernel.stop()
        for _ in threads:
            jobs.put(None)
        for thread in threads:
            if thread.is_alive():
                thread.join()
    return total
