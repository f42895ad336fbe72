"""Passes over a corpus on this machine."""

import logging
import zlib
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from gensim_pmivec._core.state import State
from gensim_pmivec._corpus.batches import Batches, PendingBatch
from gensim_pmivec._corpus.cache import Cache
from gensim_pmivec._corpus.corpus import Corpus, DrawnCorpus, Passes
from gensim_pmivec._training.diagnostics import CorpusMonitor
from gensim_pmivec._training.kernel_inputs import fixed_inputs, make_kernel
from gensim_pmivec._training.progress import Epoch, Schedule, Totals
from gensim_pmivec._training.rows import Rows
from gensim_pmivec._training.threads import run_threads, tiles_at_once
from gensim_pmivec.errors import ModelError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class LocalPass:
    corpus: Corpus
    on_progress: Callable[[float, Totals], None]  # gets the share of the pass that is done
    queue_factor: int
    report_delay: float
    monitor: CorpusMonitor = field(default_factory=CorpusMonitor)

    def __call__(self, epoch: Epoch, rows: Rows) -> Totals:
        state = epoch.state
        number = epoch.run.epochs_done
        started = perf_counter()
        next_report = started + self.report_delay

        def report(so_far: Totals) -> None:
            nonlocal next_report
            share, now = epoch.schedule.share_of(so_far.words, so_far.sentences), perf_counter()
            self.on_progress(share, so_far)
            if now >= next_report:
                next_report = now + self.report_delay
                speed = so_far.kept_words / (now - started)
                logger.info("EPOCH %i - PROGRESS: at %.2f%%, %.0f words/s", number, 100 * share, speed)

        settings, order = state.settings, Totals()
        tiles = tiles_at_once(settings.workers, settings.deterministic, len(state.weights.keys))
        with ExitStack() as stack:
            corpus = self.corpus
            if settings.shuffle is True and not isinstance(corpus, Cache | DrawnCorpus):
                corpus = stack.enter_context(Cache(corpus, settings.batch_words))
            batches = stack.enter_context(closing(_one_pass(corpus, epoch, order)))
            totals = run_threads(
                make_kernel(rows.arrays, fixed_inputs(state, rows, epoch.lock_factors, tiles)),
                self.monitor.timing(batches),
                epoch.schedule,
                seed=int(epoch.state.random.randint(2**63, dtype="int64")),
                workers=settings.workers,
                tiles=tiles,
                deterministic=settings.deterministic,
                words_done=epoch.run.words_done,
                queue_factor=self.queue_factor,
                measure_all=epoch.measure_all,
                report=report,
            )
        totals.add(order)
        if isinstance(corpus, Cache):  # a shuffled batch only estimates its share of empty and cut sentences
            totals.sentences = corpus.count(settings.batch_words).sentences
        if not totals.words:
            raise ModelError(
                f"the corpus gave no words in epoch {number + 1}: it is empty, or can be read only once, "
                "in which case pass iter(corpus)"
            )
        # The sentences of a drawn corpus may vary in length by chance, but not in number.
        if not isinstance(self.corpus, DrawnCorpus) or totals.sentences != epoch.run.total_examples:
            self.monitor.check(totals, epoch.run, self.corpus.paths)
        return totals


def _one_pass(corpus: Corpus, epoch: Epoch, order: Totals) -> Batches:
    """Read one pass. If the corpus may differ between passes, `order` gets a checksum of its order."""
    settings = epoch.state.settings
    reading = epoch.rows, settings.batch_words
    # A checkpoint saves `random`, so a resumed run draws the same.
    draw = int(epoch.state.random.randint(2**63, dtype="int64"))
    if isinstance(corpus, DrawnCorpus):
        yield from corpus.drawn_batches(*reading, draw)
    elif isinstance(corpus, Cache):
        if settings.shuffle:
            yield from corpus.shuffled_batches(
                *reading, np.random.default_rng(draw), settings.shuffle is True
            )
        else:
            yield from corpus.batches(*reading)
        order.order_checksum = corpus.order_checksum
    else:
        with closing(corpus.batches(*reading)) as batches:
            for pending in batches:
                if corpus.passes is Passes.FRESH:
                    order.order_checksum += zlib.crc32(pending().ids.data)
                yield pending


def measure_loss(state: State, batches: Iterable[PendingBatch]) -> float:
    """The mean loss, on draws that are the same every time. Nothing is learned."""
    rows = Rows.of(state)
    kernel = make_kernel(rows.arrays, fixed_inputs(state, rows) | {"pair_share": 1}, learn=False)
    return run_threads(kernel, batches, Schedule(0, 0, 1), seed=0, measure_all=True).mean_loss
