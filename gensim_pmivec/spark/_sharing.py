"""What passes between the driver and the executors goes in pieces, so a model need not fit on a heap."""

import math
from typing import Any

import numpy as np
from pyspark import SparkContext
from pyspark.sql import SparkSession

# About the most that one broadcast, or one job's result, holds. Spark keeps either whole on the heap.
PIECE_BYTES = 1 << 25


def context_of(spark: SparkSession) -> SparkContext:
    if not hasattr(spark, "sparkContext"):
        raise RuntimeError(
            "PMIVec cannot fit or transform through Spark Connect, which has no broadcasts: "
            "use a classic session, as spark-submit gives"
        )
    return spark.sparkContext


def driver_heap(context: Any) -> int:
    return context._jvm.Runtime.getRuntime().maxMemory()  # noqa: SLF001


def room_for_results(context: Any) -> int:
    """The bytes that one job can safely return. Spark makes several copies of them on both heaps."""
    setting = context._jsc.sc().conf().getSizeAsBytes  # noqa: SLF001
    heap = min(driver_heap(context), setting("spark.executor.memory", "1g"))
    return min(heap // 8, setting("spark.driver.maxResultSize", "1g") // 2 or heap)


class SharedRows:
    """A matrix as several broadcasts, which Spark can move to disk one by one."""

    def __init__(self, context: SparkContext, matrix: np.ndarray) -> None:
        blocks = np.array_split(matrix, math.ceil(matrix.nbytes / PIECE_BYTES))
        self._pieces = [context.broadcast(block) for block in blocks]

    def blocks(self) -> list[np.ndarray]:
        """Later tasks get these same arrays, so they must not be written."""
        return [piece.value for piece in self._pieces]

    def copy(self) -> np.ndarray:
        return np.concatenate(self.blocks())

    def destroy(self) -> None:
        for piece in self._pieces:
            piece.destroy()
