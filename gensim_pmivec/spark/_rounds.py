"""A pass on a cluster: in each round, send out the weights, train every partition, and merge.

docs/spark.md has the measurements behind the number of rounds and their rates.
"""

import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
from gensim.models.word2vec import MAX_WORDS_IN_BATCH
from pyspark import Broadcast, TaskContext
from pyspark.sql import DataFrame

from gensim_pmivec._core.weights import renormalise
from gensim_pmivec._corpus.batches import Batch, PendingBatch
from gensim_pmivec._training.kernel_inputs import fixed_inputs, make_kernel
from gensim_pmivec._training.progress import Epoch, Schedule, Totals
from gensim_pmivec._training.rows import Rows
from gensim_pmivec._training.threads import run_threads
from gensim_pmivec.errors import ModelError
from gensim_pmivec.spark import _corpus, _merging
from gensim_pmivec.spark._sharing import SharedRows

# Up to here, quality has been measured to stay near one machine's.
PROVEN_PARTITIONS = 32
# Training on this many takes long enough to pay for a merge.
MOST_WORDS_IN_A_TASK = 50_000_000
# From the random start, partitions would drift to different axes. One task settles them first,
# on this many words, or on this share of a small corpus.
OPENING_WORDS, OPENING_SHARE = 2_500_000, 0.25

logger = logging.getLogger(__name__)


def usual_rounds(partitions: int, words: int, epochs: int) -> int:
    if partitions == 1:
        return 1
    in_each_epoch = math.isqrt(4 * partitions)
    in_the_run = 2 * in_each_epoch
    return max(
        in_each_epoch, math.ceil(in_the_run / epochs), math.ceil(words / partitions / MOST_WORDS_IN_A_TASK)
    )


def spans(epoch: int, rounds: int, partitions: int, words: int) -> list[tuple[float, float, int]]:
    """Where in the epoch each round starts and ends, from 0 to 1, and how many tasks train in it."""
    opening = min(OPENING_WORDS / words, OPENING_SHARE) if epoch == 0 and partitions > 1 else 0
    shared = [
        (start, end, partitions) for start, end in pairwise(np.linspace(opening, 1, rounds + 1).tolist())
    ]
    return [(0, opening, 1), *shared] if opening else shared


def rate_factor(partitions: int) -> float:
    """The factor on the rate that makes up for merging, which shortens steps on which partitions agree."""
    return min(partitions**0.125, 2)


@dataclass(frozen=True)
class SparkPass:
    sentences: DataFrame
    words: int
    partitions: int
    rounds: int
    threads: int  # of a task

    def __call__(self, epoch: Epoch, rows: Rows) -> Totals:
        fixed = self.sentences.sparkSession.sparkContext.broadcast(
            fixed_inputs(epoch.state, rows, epoch.lock_factors, self.threads)
        )
        totals, number = Totals(), epoch.run.epochs_done
        try:
            for start, end, tasks in spans(number, self.rounds, self.partitions, self.words):
                totals.add(self._train_round(epoch, rows, fixed, start, end, tasks))
                logger.info("epoch %i is %.0f%% done; loss %.4f", number + 1, 100 * end, totals.mean_loss)
        finally:
            fixed.destroy()
        if totals.words != self.words:
            raise ModelError(
                f"an epoch had {totals.words:,.0f} words, but {self.words:,} were counted: "
                "the DataFrame gives other rows each time it is read, so write it out or checkpoint it first"
            )
        return totals

    def _train_round(
        self, epoch: Epoch, rows: Rows, fixed: Broadcast, start: float, end: float, tasks: int
    ) -> Totals:
        """Train on the sentences between two places of the epoch."""
        context, weights = self.sentences.sparkSession.sparkContext, rows.arrays
        words, factor = (end - start) * self.words, rate_factor(tasks)
        first, last = epoch.schedule.claim(words, 0)
        seed = int(epoch.state.random.randint(2**31))
        shared = [SharedRows(context, array) for array in weights]
        task = Round(
            fixed,
            shared,
            self.threads,
            seed,
            (factor * first, factor * last),
            words / tasks,
            epoch.run.words_done + int(start * self.words),
        )
        share = self.sentences.where((self.sentences.place >= start) & (self.sentences.place < end))
        try:
            changed = share.coalesce(tasks).mapInArrow(task.train, _merging.SCHEMA)
            totals = _merging.apply(changed, weights, tasks, min(self.partitions, context.defaultParallelism))
        finally:
            for array in shared:
                array.destroy()
        if rows.word is not None:
            renormalise(rows.word)
        return totals


@dataclass(frozen=True)
class Round:
    """What one partition does in a round."""

    fixed: Broadcast  # the kernel's other arguments
    weights: list[SharedRows]
    threads: int
    seed: int
    alphas: tuple[float, float]  # at the round's start and end
    words: float  # that a partition can expect
    words_done: int  # in the run, before this round

    def train(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Train a copy of the weights and yield the changes. A retry has the same weights and seed."""
        task = TaskContext.get()
        assert task is not None
        weights = [array.copy() for array in self.weights]
        totals = run_threads(
            make_kernel(weights, self.fixed.value),
            _batches(batches),
            Schedule(*self.alphas, self.words),
            seed=self.seed + (task.partitionId() << 32),
            workers=self.threads,
            tiles=self.threads,
            words_done=self.words_done,
        )
        yield from _merging.changes(task.partitionId(), self.weights, weights, totals)


def _batches(batches: Iterable[pa.RecordBatch]) -> Iterator[PendingBatch]:
    for batch in filter(len, batches):
        ids, bounds = _corpus.decoded(batch.column("ids"))
        cuts = np.searchsorted(bounds, np.arange(bounds[0], bounds[-1], MAX_WORDS_IN_BATCH))
        for first, last in pairwise(np.union1d(cuts, len(batch))):
            ends = (bounds[first + 1 : last + 1] - bounds[first]).astype(np.int32)
            yield partial(Batch, ids[bounds[first] : bounds[last]], ends, len(ends))
