"""A pass on a cluster: in each round, send out the weights, train every partition, and merge."""

import logging
from dataclasses import dataclass

from pyspark import Broadcast
from pyspark.sql import DataFrame

from gensim_pmivec._core.weights import return_to_sphere
from gensim_pmivec._training.epochs import Epoch
from gensim_pmivec._training.kernel_inputs import fixed_inputs
from gensim_pmivec._training.rows import Rows
from gensim_pmivec._training.run import Tally
from gensim_pmivec.spark import _merging, _plan
from gensim_pmivec.spark._partition import Round
from gensim_pmivec.spark._sharing import SharedRows

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class SparkPass:
    sentences: DataFrame
    words: int
    partitions: int
    rounds: int
    threads: int  # of a task

    def __call__(self, epoch: Epoch, rows: Rows) -> Tally:
        fixed = self.sentences.sparkSession.sparkContext.broadcast(
            fixed_inputs(epoch.state, rows, epoch.locks, self.threads)
        )
        tally, number = Tally(), epoch.run.epochs_done
        try:
            for start, end, tasks in _plan.spans(number, self.rounds, self.partitions, self.words):
                tally.add(self._train_round(epoch, rows, fixed, start, end, tasks))
                logger.info("epoch %i is %.0f%% done; loss %.4f", number + 1, 100 * end, tally.mean_loss)
        finally:
            fixed.destroy()
        if tally.words != self.words:
            raise RuntimeError(
                f"an epoch had {tally.words:,.0f} words, but {self.words:,} were counted: "
                "the DataFrame gives other rows each time it is read, so write it out or checkpoint it first"
            )
        return tally

    def _train_round(
        self, epoch: Epoch, rows: Rows, fixed: Broadcast, start: float, end: float, tasks: int
    ) -> Tally:
        """Train on the sentences between two places of the epoch."""
        context, weights = self.sentences.sparkSession.sparkContext, rows.arrays
        words, factor = (end - start) * self.words, _plan.rate_factor(tasks)
        first, last = epoch.schedule.claim(words, 0)
        seed = int(epoch.random.randint(2**31))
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
            tally = _merging.apply(changed, weights, tasks, min(self.partitions, context.defaultParallelism))
        finally:
            for array in shared:
                array.destroy()
        if rows.word is not None:
            return_to_sphere(rows.word)
        return tally
