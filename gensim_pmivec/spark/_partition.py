"""What one partition does in a round."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
from gensim.models.word2vec import MAX_WORDS_IN_BATCH
from pyspark import Broadcast, TaskContext

from gensim_pmivec._text.corpus import Batch, PendingBatch
from gensim_pmivec._training._kernel import Kernel
from gensim_pmivec._training.epochs import LOSS_SAMPLING
from gensim_pmivec._training.instruction_sets import get_instruction_set
from gensim_pmivec._training.threads import run_pass
from gensim_pmivec.spark import _corpus, _merging


@dataclass(frozen=True)
class Round:
    fixed: Broadcast  # the kernel's other arguments
    weights: Broadcast  # O, I and the normalisers
    seed: int
    alphas: tuple[float, float]  # at the epoch's start and end

    def train(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Train a copy of the weights and yield the changes. A retry has the same weights and seed."""
        task = TaskContext.get()
        assert task is not None
        context, word, normalisers = weights = [array.copy() for array in self.weights.value]
        kernel = Kernel(
            context=context, word=word, normalisers=normalisers, build=get_instruction_set(), learn=True,
            **self.fixed.value,
        )  # fmt: skip
        tally = run_pass(
            kernel,
            self._batches(batches),
            seed=self.seed + (task.partitionId() << 32),
            workers=int(task.cpus()),
            measure_every=LOSS_SAMPLING,
        )
        yield from _merging.changes(task.partitionId(), self.weights.value, weights, tally)

    def _batches(self, batches: Iterable[pa.RecordBatch]) -> Iterator[PendingBatch]:
        for batch in filter(len, batches):
            ids, bounds = _corpus.decoded(batch.column("ids"))
            alphas = np.interp(batch.column("place").to_numpy(), (0, 1), self.alphas)
            cuts = np.searchsorted(bounds, np.arange(bounds[0], bounds[-1], MAX_WORDS_IN_BATCH))
            for first, last in pairwise(np.union1d(cuts, len(batch))):
                ends = (bounds[first + 1 : last + 1] - bounds[first]).astype(np.int32)
                rates = alphas[first], alphas[last - 1]
                yield partial(Batch, ids[bounds[first] : bounds[last]], ends, len(ends), rates)
