"""What one partition does in a round."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
from gensim.models.word2vec import MAX_WORDS_IN_BATCH
from pyspark import Broadcast, TaskContext

from gensim_pmivec._corpus.batches import Batch, PendingBatch
from gensim_pmivec._training.kernel_inputs import make_kernel
from gensim_pmivec._training.progress import Schedule
from gensim_pmivec._training.threads import run_threads
from gensim_pmivec.spark import _corpus, _merging
from gensim_pmivec.spark._sharing import SharedRows


@dataclass(frozen=True)
class Round:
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
