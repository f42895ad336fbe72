"""The Spark ML model, which saves to any file system that Spark can write to."""

import copy
import io
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark import Broadcast, SparkContext
from pyspark.ml import Model
from pyspark.ml.functions import array_to_vector
from pyspark.ml.linalg import Vector
from pyspark.ml.param import Params
from pyspark.ml.util import (
    DefaultParamsReader,
    DefaultParamsWriter,
    MLReadable,
    MLReader,
    MLWritable,
    MLWriter,
)
from pyspark.sql import DataFrame, SparkSession, functions

from gensim_pmivec import model as local
from gensim_pmivec._core.settings import check_number
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec._queries.sentences import sentence_means
from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.spark import _corpus
from gensim_pmivec.spark._params import PMIVecParams
from gensim_pmivec.spark._sharing import SharedRows, context_of, has_context

PART_BYTES = 1 << 24


# Vectors up to this size make a DataFrame without the executors' help.
FEW_BYTES = 1 << 23


class PMIVecModel(Model, PMIVecParams, MLReadable, MLWritable):
    """What `PMIVec.fit` returns. It has the methods of Spark's `Word2VecModel`, and `to_gensim`."""

    # Spark saves this name with the parameters, and imports it to load them.
    __module__ = "gensim_pmivec.spark"

    def __init__(self, _trained: local.PMIVec | None = None) -> None:
        if _trained is None:
            raise InputTypeError("a PMIVecModel comes from PMIVec.fit, or from PMIVecModel.load")
        super().__init__()
        self._trained = _trained
        # Copies of the model share this, so the vectors go to each application's executors once.
        self._broadcasts: dict[str, tuple[Broadcast, SharedRows]] = {}

    def to_gensim(self) -> local.PMIVec:
        """A copy of the model as a `gensim_pmivec.PMIVec`, to query, save or train further."""
        return copy.deepcopy(self._trained)

    def getVectors(self) -> DataFrame:
        """A DataFrame of each `word` and its `vector`."""
        spark, wv = SparkSession.active(), self._trained.wv
        if wv.vectors.nbytes > FEW_BYTES and has_context(spark):
            # createDataFrame would keep them all on the driver's heap.
            keys, shared = self._shared(spark.sparkContext)
            pieces = spark.range(len(shared), numPartitions=len(shared))
            frame = pieces.mapInArrow(partial(_piece_rows, keys, shared), "word string, vector array<float>")
        else:
            frame = spark.createDataFrame(
                pa.table({"word": wv.index_to_key, "vector": _as_lists(wv.vectors)})
            )
        return frame.withColumn("vector", array_to_vector(frame.vector))

    def findSynonyms(self, word: str | Vector | Sequence[float], num: int) -> DataFrame:
        """`findSynonymsArray`, as a DataFrame of `word` and `similarity`."""
        nearest = self.findSynonymsArray(word, num)
        return SparkSession.active().createDataFrame(nearest, "word string, similarity double")

    def findSynonymsArray(self, word: str | Vector | Sequence[float], num: int) -> list[tuple[str, float]]:
        """The `num` words nearest to a word or a vector, with their cosines."""
        check_number("num", num, 1, whole=True)
        wv = self._trained.wv
        if isinstance(word, str):
            return wv.most_similar(word, topn=int(num))
        vector = np.array(word.toArray() if isinstance(word, Vector) else word, np.float32)
        if vector.shape != (wv.vector_size,) or not np.isfinite(vector).all():
            raise InputError(f"expected a word, or a vector of {wv.vector_size} finite numbers")
        return wv.similar_by_vector(vector, topn=int(num))

    def _transform(self, dataset: DataFrame) -> DataFrame:
        context, wv = context_of(dataset.sparkSession), self._trained.wv
        words = _corpus.checked_words(dataset, self)
        keys, shared = self._shared(context)

        @functions.pandas_udf("array<float>")  # type: ignore[call-overload, unused-ignore]
        def means(columns: Iterator[pd.Series]) -> Iterator[pd.Series]:
            matrix = shared.copy()
            for column in columns:
                yield _means(keys.value, matrix, column)

        vectors = array_to_vector(means(words))
        # Later stages, such as VectorAssembler, read the size from here.
        size = {"ml_attr": {"num_attrs": wv.vector_size}}
        return dataset.select("*", vectors.alias(self.getOutputCol(), metadata=size))

    def _shared(self, context: SparkContext) -> tuple[Broadcast, SharedRows]:
        if context.applicationId not in self._broadcasts:
            wv = self._trained.wv
            keys = context.broadcast(pa.array(wv.index_to_key, pa.large_string()))
            self._broadcasts[context.applicationId] = keys, SharedRows(context, wv.vectors)
        return self._broadcasts[context.applicationId]

    def write(self) -> MLWriter:
        return _Writer(self, self._trained)

    @classmethod
    def read(cls) -> MLReader:
        return _Reader(cls)


def _means(words: pa.Array, vectors: np.ndarray, column: pd.Series) -> pd.Series:
    """As in Spark's own model, unknown words count as zeros."""
    rows = pa.array(column.to_numpy(), pa.large_list(pa.large_string()), from_pandas=True)
    ids, bounds = _corpus.known_ids(rows, words)
    known_share = np.diff(bounds) / np.maximum(rows.value_lengths().fill_null(0).to_numpy(), 1)
    return pd.Series(list(sentence_means(vectors, ids, bounds[1:]) * known_share[:, None].astype(np.float32)))


def _piece_rows(
    keys: Broadcast, shared: SharedRows, batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """The words and vectors of the pieces whose numbers are in `batches`."""
    for batch in batches:
        for number in batch.column(0).to_pylist():
            start, block = shared.piece(number)
            words = keys.value.slice(start, len(block)).cast(pa.string())
            yield pa.record_batch({"word": words, "vector": _as_lists(block)})


def _as_lists(matrix: np.ndarray) -> pa.Array:
    offsets = np.arange(len(matrix) + 1) * matrix.shape[1]
    return pa.ListArray.from_arrays(offsets, matrix.ravel())


class _Writer(MLWriter):
    """Writes Spark's `metadata`, and `data`: Parquet rows with the parts of what `PMIVec.save` writes."""

    def __init__(self, params: Params, trained: local.PMIVec) -> None:
        super().__init__()
        self._params, self._trained = params, trained

    def saveImpl(self, path: str) -> None:
        with io.BytesIO() as file:
            self._trained.save(file)
            file.seek(0)
            # One at a time, so that the driver's heap need not hold them all.
            for number, part in enumerate(iter(lambda: file.read(PART_BYTES), b"")):
                row = self.sparkSession.createDataFrame([(number, part)], "part int, bytes binary")
                row.coalesce(1).write.parquet(f"{path}/data", mode="append" if number else "error")
        # Last, so that a save that was cut short does not load.
        DefaultParamsWriter.saveMetadata(self._params, path, self.sparkSession)


class _Reader(MLReader):
    def __init__(self, kind: type) -> None:
        super().__init__()
        self._kind = kind

    def load(self, path: str) -> Any:
        metadata = DefaultParamsReader.loadMetadata(path, self.sparkSession)
        if metadata["class"] != "gensim_pmivec.spark.PMIVecModel":
            raise InputError(f"{redact_url(path)} holds a {metadata['class']}, not a PMIVecModel")
        rows = self.sparkSession.read.parquet(f"{path}/data")
        parts = sorted(rows.repartitionByRange(len(rows.inputFiles()), "part").toLocalIterator())
        model = self._kind(local.PMIVec.load(io.BytesIO(b"".join(part.bytes for part in parts))))
        model._resetUid(metadata["uid"])
        DefaultParamsReader.getAndSetParams(model, metadata)
        return model
