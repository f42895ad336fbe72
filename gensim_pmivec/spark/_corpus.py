"""From a column of words to a vocabulary, and to sentences of word ids that stay on the executors."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import Broadcast, SparkContext
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.types import ArrayType, StringType

from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.spark import _sharing
from gensim_pmivec.spark._params import PMIVecParams

ID_BYTES = 4
# For each word, beside its text: its count, or its rows in the kernel's fixed tables.
TABLE_BYTES = 28
# Spark copies a result as it passes it on, and needs the rest of the heap for itself.
HEAP_COPIES = 4


def checked_words(dataset: DataFrame, params: PMIVecParams) -> Column:
    """The input column, if it is fit for use and the output column is free."""
    if not params.isDefined("inputCol"):
        raise InputError("set inputCol to the name of a column of arrays of strings")
    name, output = params.getInputCol(), params.getOutputCol()
    if name not in dataset.columns:
        raise InputError(f"there is no column {name!r}, only {dataset.columns}")
    kind = dataset.schema[name].dataType
    if not isinstance(kind, ArrayType) or not isinstance(kind.elementType, StringType):
        raise InputTypeError(
            f"the column {name!r} must be array<string>, not {kind.simpleString()}: "
            "split text with a Tokenizer, or cast other tokens"
        )
    if output in dataset.columns:
        raise InputError(f"the output column {output!r} exists already")
    # Words are looked up by their bytes, so they must not be counted under a collation.
    return dataset[quoted(name)].cast(ArrayType(StringType()))


def quoted(name: str) -> str:
    """Quote a column's name, so that a dot in it is not taken for a field of a struct."""
    return "`" + name.replace("`", "``") + "`"


def count_words(rows: DataFrame, min_count: int) -> dict[str, int]:
    # For a plain explode, Spark adds a filter that works out the user's column twice more.
    counted = rows.select(functions.explode_outer("words").alias("word")).dropna().groupBy("word").count()
    common = counted.where(functions.col("count") >= min_count)
    sizes = common.selectExpr("count(*) as words", f"sum(octet_length(word) + {TABLE_BYTES}) as bytes")
    room, setting = _room_for_words(rows.sparkSession.sparkContext)
    # The executors hold back a vocabulary that is too large, since fetching it would fill the driver's heap.
    fetched = common.crossJoin(functions.broadcast(sizes.where(f"bytes <= {room}").select())).toArrow()
    if not fetched.num_rows:
        [(words, size)] = sizes.collect()
        if not words:
            raise InputError(f"the vocabulary is empty: no word occurs minCount={min_count} times")
        raise InputError(
            f"a vocabulary of {words:,} words takes {size / 2**20:,.1f} MiB, and there is room for "
            f"{room / 2**20:,.1f}: raise {setting}, or minCount"
        )
    counts = fetched.sort_by([("count", "descending"), ("word", "ascending")]).to_pydict()
    return dict(zip(counts["word"], counts["count"], strict=True))


def _room_for_words(context: SparkContext) -> tuple[int, str]:
    """The words and their tables are fetched and broadcast whole. Also names the setting that limits them."""
    heap, setting = _sharing.smallest_heap(context)
    results = _sharing.most_result_bytes(context)
    return min((heap // HEAP_COPIES, setting), (results, "spark.driver.maxResultSize"))


@contextmanager
def encoded(
    rows: DataFrame, keys: list[str], longest: int, partitions: int, seed: int
) -> Iterator[DataFrame]:
    """Cache sentences of `ids`, spread evenly over the partitions in order of a random `place` in [0, 1)."""
    words = rows.sparkSession.sparkContext.broadcast(pa.array(keys, pa.large_string()))
    sentences = (
        rows.mapInArrow(partial(_encode, words, longest), "ids binary")
        # rand follows the order of rows, which a retried task may get otherwise from an earlier shuffle.
        .sortWithinPartitions("ids")
        .withColumn("place", functions.rand(seed))
        .repartition(partitions, "place")
        .sortWithinPartitions("place")
        .persist()
    )
    try:
        yield sentences
    finally:
        sentences.unpersist()
        words.destroy()


def _encode(words: Broadcast, longest: int, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        ids, bounds = known_ids(batch.column(0), words.value)
        ranks = np.arange(len(ids)) - np.repeat(bounds[:-1], np.diff(bounds))
        offsets = ID_BYTES * np.append(np.flatnonzero(ranks % longest == 0), len(ids))
        buffers = [None, pa.py_buffer(offsets.astype(np.int64)), pa.py_buffer(ids)]
        column = pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)
        yield pa.record_batch({"ids": column.cast(pa.binary())})


def known_ids(rows: pa.Array, words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The ids of the known words of all rows, and the bounds of each row among them."""
    ids = pc.index_in(pc.list_flatten(rows).cast(words.type), value_set=words).fill_null(-1).to_numpy()
    known = ids >= 0
    bounds = np.append(0, pc.list_value_length(rows).fill_null(0).to_numpy().cumsum())
    return ids[known], np.append(0, known.cumsum())[bounds]


def decoded(column: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The ids in a column of encoded sentences, and the sentences' bounds."""
    column = column.cast(pa.large_binary())
    _, offsets, data = column.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(column) + 1, 8 * column.offset) // ID_BYTES
    return np.frombuffer(data, np.int32, bounds[-1]), bounds
