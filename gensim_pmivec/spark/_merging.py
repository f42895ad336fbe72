"""The partitions' changes to the weights: how they travel, and how they merge."""

import math
import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from gensim_pmivec._core.weights import LOG_Z
from gensim_pmivec._training.progress import Totals
from gensim_pmivec.spark._sharing import PIECE_BYTES, SharedRows, room_for_results

# A record is one partition's change to the shard of an array that begins at the row `start`.
SCHEMA = "array int, start int, partition int, pickled binary"
SHARD_VALUES = 1 << 18
# Arrays are numbered as in `Rows.arrays`. The pass's totals travel as one more.
SCALARS, TOTALS = 0, -1

Change = tuple[np.ndarray, np.ndarray]  # rows, and their values in bfloat16


def changes(
    partition: int, before: Sequence[SharedRows], after: Sequence[np.ndarray], totals: Totals
) -> Iterator[pa.RecordBatch]:
    for array, (shared, new) in enumerate(zip(before, after, strict=True)):
        start = 0
        for block in shared.blocks():
            for old in np.array_split(block, math.ceil(block.size / SHARD_VALUES)):
                change = new[start : start + len(old)] - old
                rows = np.flatnonzero(change.any(axis=1))
                if len(rows):
                    yield _record(array, start, partition, (start + rows, to_bfloat16(change[rows])))
                start += len(old)
    yield _record(TOTALS, 0, partition, totals)


def apply(changed: DataFrame, weights: Sequence[np.ndarray], tasks: int, mergers: int) -> Totals:
    """Merge what `tasks` tasks have changed, and add the steps to the weights."""
    size = sum(array.nbytes // 2 + 8 * len(array) for array in weights)  # of a change to every row
    room = room_for_results(changed.sparkSession.sparkContext)
    if tasks * size <= room:
        steps = _merge_shards(sorted(zip(*changed.toArrow().to_pydict().values(), strict=True)))
    else:
        steps = _merge_on_executors(changed, math.ceil(size / min(room, PIECE_BYTES)), mergers)
    totals = Totals()
    for array, step in steps:
        if array == TOTALS:
            totals.add(step)
        else:
            rows, values = step
            weights[array][rows] += from_bfloat16(values)
    return totals


def _merge_on_executors(changed: DataFrame, jobs: int, mergers: int) -> Iterator[tuple[int, Any]]:
    """Merge in several jobs. They share one shuffle, so each partition trains once."""
    shards = changed.repartition(jobs * mergers, "array", "start")
    records = shards.sortWithinPartitions("array", "start", "partition").rdd
    for first in range(0, jobs * mergers, mergers):
        yield from records.context.runJob(records, _merge_shards, list(range(first, first + mergers)))


def _merge_shards(records: Iterable[tuple]) -> Iterator[tuple[int, Any]]:
    """Merge each shard's records. They are sorted, so that rounding does not depend on timing."""
    for (array, _), shard in groupby(records, lambda record: record[:2]):
        parts = [pickle.loads(pickled) for *_, pickled in shard]
        if array == TOTALS:
            yield from ((array, part) for part in parts)
        else:
            yield array, merged_scalars(parts) if array == SCALARS else merged_vectors(parts)


def merged_vectors(parts: Sequence[Change]) -> Change:
    rows, total, squares = _added(parts)
    return rows, to_bfloat16(total * _share((total**2).sum(axis=1), squares.sum(axis=1))[:, None])


def merged_scalars(parts: Sequence[Change]) -> Change:
    """Add AdaGrad's sums, as one machine would, and merge each normaliser as a vector of one coordinate."""
    rows, total, squares = _added(parts)
    total[:, LOG_Z:] *= _share(total**2, squares)[:, LOG_Z:]
    return rows, to_bfloat16(total)


def _added(parts: Sequence[Change]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that any part has changed, the sums of their changes, and the sums of the squares."""
    rows = np.unique(np.concatenate([own_rows for own_rows, _ in parts]))
    total, squares = np.zeros((2, len(rows), parts[0][1].shape[1]), np.float32)
    for own_rows, halves in parts:
        places, change = np.searchsorted(rows, own_rows), from_bfloat16(halves)
        total[places] += change
        squares[places] += change**2
    return rows, total, squares


def _share(squared_sum: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """min(sum of |c|^2 / |sum of c|^2, 1), which adds orthogonal changes c and averages equal ones."""
    return np.divide(squares, squared_sum, out=np.ones_like(squares), where=squared_sum > squares)


def to_bfloat16(values: np.ndarray) -> np.ndarray:
    """To the nearest bfloat16. That halves the traffic, and is off by 0.4% of a change at most."""
    return ((values.view(np.uint32) + 0x8000) >> 16).astype(np.uint16)


def from_bfloat16(halves: np.ndarray) -> np.ndarray:
    return (halves.astype(np.uint32) << 16).view(np.float32)


def _record(array: int, start: int, partition: int, content: Change | Totals) -> pa.RecordBatch:
    numbers = {"array": array, "start": start, "partition": partition}
    columns = {name: pa.array([number], pa.int32()) for name, number in numbers.items()}
    return pa.record_batch(columns | {"pickled": pa.array([pickle.dumps(content)], pa.binary())})
