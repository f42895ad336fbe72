"""One pass over a corpus, on several threads.

The calling thread reads the corpus, so that its errors and Ctrl-C arrive in the ordinary way.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Thread

from gensim_pmivec._text.corpus import Batch, PendingBatch
from gensim_pmivec._training._kernel import Kernel, Worker


@dataclass
class Tally:
    sentences: float = 0
    words: int = 0
    kept_words: int = 0
    loss: float = 0  # over the tiles that were measured
    contexts: float = 0  # in those tiles

    @property
    def mean_loss(self) -> float:
        return self.loss / self.contexts if self.contexts else float("nan")

    def add(self, other: "Tally") -> None:
        for name, value in vars(other).items():
            vars(self)[name] += value


def run_pass(
    kernel: Kernel,
    batches: Iterable[PendingBatch],
    *,
    seed: int,
    workers: int = 1,
    queue_factor: int = 2,
    measure_every: int = 1,
    rates: Callable[[Batch], tuple[float, float]] = lambda batch: batch.rates,
    report: Callable[[Tally], None] = lambda so_far: None,
) -> Tally:
    """However this ends, no thread is left running."""
    jobs: SimpleQueue[PendingBatch | None] = SimpleQueue()
    results: SimpleQueue[Tally | BaseException] = SimpleQueue()
    threads: list[Thread] = []
    total, unfinished = Tally(), 0

    def work(worker: Worker) -> None:
        try:
            while job := jobs.get():
                batch = job()
                outcome = worker.train(batch.ids, batch.ends, *rates(batch), measure_every)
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
                threads.append(Thread(target=work, args=[Worker(kernel, seed + len(threads))], daemon=True))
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
