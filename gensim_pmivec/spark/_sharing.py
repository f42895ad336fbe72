"""What passes between the driver and the executors goes in pieces, so a model need not fit on a heap."""

import math
from itertools import accumulate
from typing import Any

import numpy as np
from pyspark import SparkContext
from pyspark.sql import SparkSession

from gensim_pmivec.errors import ModelError

# About the most that one broadcast, or one job's result, holds. Spark keeps either whole on the heap.
PIECE_BYTES = 1 << 25
# A task's result may come as one Arrow column, which holds 2 GiB however large the heap is.
MOST_ARROW_BYTES = 1 << 29


def has_context(spark: SparkSession) -> bool:
    """A session of Spark Connect has none."""
    return hasattr(spark, "sparkContext")


def context_of(spark: SparkSession) -> SparkContext:
    if not has_context(spark):
        raise ModelError(
            "PMIVec cannot fit or transform through Spark Connect, which has no broadcasts: "
            "use a classic session, as spark-submit gives"
        )
    return spark.sparkContext


def smallest_heap(context: Any) -> tuple[int, str]:
    """The smallest heap's bytes, and its setting. A local master's executor lives in the driver."""
    heaps = [(context._jvm.Runtime.getRuntime().maxMemory(), "spark.driver.memory")]  # noqa: SLF001
    if not context._jsc.isLocal():  # noqa: SLF001
        setting = "spark.executor.memory"
        heaps.append((context._jsc.sc().conf().getSizeAsMb(setting, "1g") << 20, setting))  # noqa: SLF001
    return min(heaps)


def most_result_bytes(context: Any) -> int:
    """The limit on a job's results. Spark takes 0 for none."""
    return context._jsc.sc().conf().getSizeAsBytes("spark.driver.maxResultSize", "1g") or 2**63  # noqa: SLF001


def room_for_results(context: SparkContext) -> int:
    """The bytes that one job can safely return. Spark makes several copies of them on both heaps."""
    return min(smallest_heap(context)[0] // 8, most_result_bytes(context) // 2, MOST_ARROW_BYTES)


class SharedRows:
    """A matrix as several broadcasts, which Spark can move to disk one by one."""

    def __init__(self, context: SparkContext, matrix: np.ndarray) -> None:
        blocks = np.array_split(matrix, math.ceil(matrix.nbytes / PIECE_BYTES))
        self._pieces = [context.broadcast(block) for block in blocks]
        self._starts = [0, *accumulate(map(len, blocks))]

    def __len__(self) -> int:
        return len(self._pieces)

    def piece(self, number: int) -> tuple[int, np.ndarray]:
        """Its first row's place in the matrix, and its rows."""
        return self._starts[number], self._pieces[number].value

    def blocks(self) -> list[np.ndarray]:
        """The pieces. Later tasks get these same arrays, so they must not be written."""
        return [piece.value for piece in self._pieces]

    def copy(self) -> np.ndarray:
        return np.concatenate(self.blocks())

    def destroy(self) -> None:
        for piece in self._pieces:
            piece.destroy()
