"""Train as many racing workers would, on one core, and score the vectors beside those of one worker.

The simulated workers take turns. Each steps on gradients that it found before all the others' last steps.
Writes that would be lost in a race are not simulated.
"""

import argparse
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from gensim_pmivec import PMIVec
from gensim_pmivec._native import _kernel
from gensim_pmivec._text.batches import PendingBatch
from gensim_pmivec._training import threads
from gensim_pmivec._training.run import Schedule, Tally
from gensim_pmivec.evaluation import evaluate


def take_turns(
    kernel: _kernel.Kernel,
    batches: Iterable[PendingBatch],
    schedule: Schedule,
    *,
    seed: int,
    workers: int,
    words_done: int,
    **others: Any,
) -> Tally:
    idle = [_kernel.Worker(kernel, seed + number, threads.LOSS_SAMPLING) for number in range(workers)]
    busy: deque[Any] = deque()
    total = Tally()

    def run_until(most_busy: int) -> None:
        while len(busy) > most_busy:
            worker, batch = busy.popleft()
            if (outcome := worker.take_turn()) is None:
                busy.append((worker, batch))
            else:
                total.add(threads.tally_of(batch, outcome))
                idle.append(worker)

    for pending in batches:
        run_until(threads.racing_threads(workers, words_done + total.words) - 1)
        batch, worker = pending(), idle.pop()
        worker.begin(batch.ids, batch.ends, *schedule.claim(len(batch.ids), batch.sentences))
        busy.append((worker, batch))
    run_until(0)
    return total


@contextmanager
def simulated_workers() -> Iterator[None]:
    with patch("gensim_pmivec._training.local.run_threads", take_turns):
        yield


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.stale_reads", description=__doc__)
    parser.add_argument("corpus", type=Path, help="English text, with white space between words")
    parser.add_argument("--workers", type=int, default=64)
    arguments = parser.parse_args()
    for workers in 1, arguments.workers:
        with simulated_workers():
            model = PMIVec(corpus_file=arguments.corpus, workers=workers)
        print(f"workers={workers}\n{evaluate(model.wv)}\n")


if __name__ == "__main__":
    main()
