"""The partitions' changes to the weights: how they travel, how they add up, and how they are applied."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from gensim_pmivec._training.run import Tally

# A record holds some `rows` of one shard of one array. Each row's `values` are its change, and then
# the change's squared length.
SCHEMA = "array int, shard int, partition int, rows binary, values binary"
SHARD_ROWS = 4096
# The pass's tally travels as the one row of a fifth array.
TALLY = 4


def bytes_per_word(dimensions: int) -> int:
    """In the change to all four arrays."""
    return 4 * sum(columns + 2 for columns in (dimensions, dimensions, 2, 3))


def changes(
    partition: int, before: Sequence[np.ndarray], after: Sequence[np.ndarray], tally: Tally
) -> Iterator[pa.RecordBatch]:
    for array, (old, new) in enumerate(zip(before, after, strict=True)):
        for shard, (start, stop) in enumerate(pairwise(range(0, len(old) + SHARD_ROWS, SHARD_ROWS))):
            values = np.empty((len(old[start:stop]), old.shape[1] + 1), np.float32)
            change = np.subtract(new[start:stop], old[start:stop], out=values[:, :-1])
            values[:, -1] = np.einsum("ij,ij->i", change, change)
            if len(rows := np.flatnonzero(values[:, -1])):
                yield _record(array, shard, partition, rows, values[rows])
    yield _record(TALLY, 0, partition, np.zeros(1), np.array([astuple(tally)], np.float64))


def summed(changed: DataFrame, tasks: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Add up the changes on the executors. Yields an array's number, rows of it, and their values."""
    # In a fixed order, so that rounding does not depend on which task ended first.
    ordered = changed.repartition(tasks, "array", "shard").sortWithinPartitions("array", "shard", "partition")
    for array, shard, rows, values in _unpacked(ordered.mapInArrow(_add_up, SCHEMA).toArrow().to_batches()):
        yield array, shard * SHARD_ROWS + rows, values


def merged(sums: np.ndarray) -> np.ndarray:
    """Each row's step: the sum of changes at right angles, the mean of equal ones, or between."""
    change, squares = sums[:, :-1], sums[:, -1]
    return change * (squares / np.maximum(np.einsum("ij,ij->i", change, change), squares))[:, None]


def _add_up(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for (array, shard), records in groupby(_unpacked(batches), lambda record: record[:2]):
        total = np.zeros((0, 0))
        for _, _, rows, values in records:
            if not total.size:
                total = np.zeros((SHARD_ROWS, values.shape[1]), values.dtype)
            total[rows] += values
        if len(rows := np.flatnonzero(total.any(axis=1))):
            yield _record(array, shard, 0, rows, total[rows])


def _record(array: int, shard: int, partition: int, rows: np.ndarray, values: np.ndarray) -> pa.RecordBatch:
    numbers = {"array": array, "shard": shard, "partition": partition}
    blobs = {"rows": rows.astype(np.int32), "values": values}
    return pa.record_batch(
        {name: pa.array([number], pa.int32()) for name, number in numbers.items()}
        | {name: pa.array([blob.tobytes()], pa.binary()) for name, blob in blobs.items()}
    )


def _unpacked(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, int, np.ndarray, np.ndarray]]:
    for batch in batches:
        for array, shard, _, row_bytes, value_bytes in zip(*batch.columns, strict=True):
            rows = np.frombuffer(row_bytes.as_buffer(), np.int32)
            values = np.frombuffer(
                value_bytes.as_buffer(), np.float64 if array.as_py() == TALLY else np.float32
            )
            yield array.as_py(), shard.as_py(), rows, values.reshape(len(rows), -1)
