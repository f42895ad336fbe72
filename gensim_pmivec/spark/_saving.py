"""A fitted model on any file system that Spark can write to.

Beside Spark's `metadata` is `data`: Parquet rows that hold, in parts, what `gensim_pmivec.PMIVec.save`
writes. That has its own format version.
"""

import io
from typing import Any

from pyspark.ml.param import Params
from pyspark.ml.util import DefaultParamsReader, DefaultParamsWriter, MLReader, MLWriter

from gensim_pmivec import model as local
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec.errors import InputError

PART_BYTES = 1 << 24


class Writer(MLWriter):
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


class Reader(MLReader):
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
