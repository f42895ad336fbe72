"""Passes over a corpus on this machine."""

import logging
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from gensim_pmivec._core.state import ModelState
from gensim_pmivec._text.batches import PendingBatch
from gensim_pmivec._text.cache import shuffled_pass
from gensim_pmivec._text.corpus import Corpus, DrawnCorpus
from gensim_pmivec._training.diagnosis import CorpusWatch
from gensim_pmivec._training.epochs import Epoch
from gensim_pmivec._training.kernel_inputs import changing_inputs, fixed_inputs, make_kernel
from gensim_pmivec._training.run import Schedule, Tally
from gensim_pmivec._training.threads import run_threads, useful_threads

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class LocalPass:
    corpus: Corpus
    on_progress: Callable[[float, Tally], None]  # gets the share of the pass that is done
    queue_factor: int
    report_delay: float
    watch: CorpusWatch = field(default_factory=CorpusWatch)

    def __call__(self, epoch: Epoch) -> Tally:
        state, number, started = epoch.state, epoch.run.epochs_done, perf_counter()
        next_report = started + self.report_delay

        def report(so_far: Tally) -> None:
            nonlocal next_report
            share, now = epoch.schedule.share_of(so_far.words, so_far.sentences), perf_counter()
            self.on_progress(share, so_far)
            if now >= next_report:
                next_report = now + self.report_delay
                speed = so_far.kept_words / (now - started)
                logger.info("EPOCH %i - PROGRESS: at %.2f%%, %.0f words/s", number, 100 * share, speed)

        reading = epoch.rows, state.settings.batch_words
        if isinstance(self.corpus, DrawnCorpus):
            # A checkpoint saves `random`, so a resumed run draws the same.
            batches = self.corpus.drawn_batches(*reading, int(epoch.random.randint(2**63, dtype="int64")))
        elif state.settings.shuffle:
            batches = shuffled_pass(self.corpus, *reading, np.random.default_rng(epoch.random.randint(2**31)))
        else:
            batches = self.corpus.batches(*reading)
        workers = state.settings.workers
        workers = (
            workers if state.settings.deterministic else useful_threads(workers, len(state.weights.keys))
        )
        with closing(batches):
            tally = run_threads(
                make_kernel(changing_inputs(state), fixed_inputs(state, epoch.locks), workers=workers),
                self.watch.timing(batches),
                epoch.schedule,
                seed=int(epoch.random.randint(2**63, dtype="int64")),
                workers=workers,
                deterministic=state.settings.deterministic,
                words_done=epoch.run.words_done,
                queue_factor=self.queue_factor,
                measure_all=epoch.measure_all,
                report=report,
            )
        if not tally.words:
            raise RuntimeError(
                f"the corpus gave no words in epoch {number + 1}: it is empty, or can be read only once, "
                "in which case pass iter(corpus)"
            )
        # The sentences of a drawn corpus may vary in length by chance, but not in number.
        if not isinstance(self.corpus, DrawnCorpus) or tally.sentences != epoch.run.total_examples:
            self.watch.check(tally, epoch.run, self.corpus.paths)
        return tally


def measure_loss(state: ModelState, batches: Iterable[PendingBatch]) -> float:
    """The mean loss, on draws that are the same every time. Nothing is learned."""
    kernel = make_kernel(changing_inputs(state), fixed_inputs(state), learn=False)
    return run_threads(kernel, batches, Schedule(0, 0, 1), seed=0, measure_all=True).mean_loss
