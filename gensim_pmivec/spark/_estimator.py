"""The Spark ML estimator."""

import warnings
from typing import Any

from pyspark.ml import Estimator
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame

from gensim_pmivec import model as local
from gensim_pmivec.spark import _corpus, _plan, _rounds
from gensim_pmivec.spark._model import PMIVecModel
from gensim_pmivec.spark._params import PMIVecParams, gensim_settings, setter


class PMIVec(Estimator[PMIVecModel], PMIVecParams, DefaultParamsReadable, DefaultParamsWritable):
    """Trains PMIVec on a column of arrays of strings. `explainParams()` lists the keyword arguments."""

    # Spark saves this name with the parameters, and imports it to load them.
    __module__ = "gensim_pmivec.spark"

    setVectorSize = setter("vectorSize")
    setWindowSize = setter("windowSize")
    setMinCount = setter("minCount")
    setMaxSentenceLength = setter("maxSentenceLength")
    setNumPartitions = setter("numPartitions")
    setMaxIter = setter("maxIter")
    setStepSize = setter("stepSize")
    setSeed = setter("seed")
    setRoundsPerIter = setter("roundsPerIter")
    setObjective = setter("objective")
    setPairWeight = setter("pairWeight")
    setSample = setter("sample")
    setSharedNegatives = setter("sharedNegatives")
    setInitAngle = setter("initAngle")
    setNegative = setter("negative")
    setNsExponent = setter("nsExponent")

    def __init__(self, **params: Any) -> None:
        super().__init__()
        self.setParams(**params)

    def setParams(self, **params: Any) -> "PMIVec":
        """Set parameters by keyword. None leaves one as it is."""
        if unknown := params.keys() - {param.name for param in self.params}:
            raise TypeError(f"PMIVec has no parameter {', '.join(sorted(unknown))}")
        return self._set(**{name: value for name, value in params.items() if value is not None})

    def _fit(self, dataset: DataFrame) -> PMIVecModel:
        model = local.PMIVec(**gensim_settings(self))
        rows = dataset.select(_corpus.checked_words(dataset, self).alias("words"))
        partitions = self.getNumPartitions()
        if partitions > _plan.PROVEN_PARTITIONS:
            warnings.warn(
                f"numPartitions={partitions}: past {_plan.PROVEN_PARTITIONS} partitions, vectors may be "
                "worse than one machine's. Raise roundsPerIter, or use fewer with more spark.task.cpus",
                stacklevel=3,
            )
        _corpus.build_vocabulary(model, rows)
        rounds = self.getRoundsPerIter() or _plan.usual_rounds(partitions, model.corpus_total_words)
        with _corpus.encoded(model, rows, self.getMaxSentenceLength(), partitions) as sentences:
            _rounds.train(model, sentences, partitions, rounds)
        return self._copyValues(PMIVecModel(model))
