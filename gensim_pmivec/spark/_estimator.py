"""The Spark ML estimator."""

import math
import warnings
from typing import Any

from pyspark.ml import Estimator
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame

from gensim_pmivec import model as local
from gensim_pmivec._gensim.training import start_run, train_epochs
from gensim_pmivec._training.threads import tiles_at_once
from gensim_pmivec.errors import InputTypeError
from gensim_pmivec.spark import _corpus, _rounds
from gensim_pmivec.spark._model import PMIVecModel
from gensim_pmivec.spark._params import PARAMETERS, PMIVecParams, gensim_settings, method_name, setter
from gensim_pmivec.spark._sharing import context_of


class PMIVec(Estimator[PMIVecModel], PMIVecParams, DefaultParamsReadable, DefaultParamsWritable):
    """Trains PMIVec on a column of arrays of strings. `explainParams()` lists the keyword arguments."""

    # Spark saves this name with the parameters, and imports it to load them.
    __module__ = "gensim_pmivec.spark"

    def __init__(self, **params: Any) -> None:
        super().__init__()
        self.setParams(**params)

    def setParams(self, **params: Any) -> "PMIVec":
        """Set parameters by keyword. None leaves one as it is."""
        unknown = params.keys() - {param.name for param in self.params}
        if unknown:
            raise InputTypeError(f"PMIVec has no parameter {', '.join(sorted(unknown))}")
        return self._set(**{name: value for name, value in params.items() if value is not None})

    def _fit(self, dataset: DataFrame) -> PMIVecModel:
        cpus = math.ceil(float(context_of(dataset.sparkSession).getConf().get("spark.task.cpus", "1")))
        model = local.PMIVec(**gensim_settings(self))
        rows = dataset.select(_corpus.checked_words(dataset, self).alias("words"))
        partitions = self.getOrDefault("numPartitions")
        if partitions > _rounds.PROVEN_PARTITIONS:
            warnings.warn(
                f"numPartitions={partitions}: past {_rounds.PROVEN_PARTITIONS} partitions, vectors may be "
                "worse than one machine's. Raise roundsPerIter, or use fewer with more spark.task.cpus",
                stacklevel=3,
            )
        counts = _corpus.count_words(rows, model.min_count)
        model.corpus_total_words = words = sum(counts.values())
        model.build_vocab_from_freq(counts)
        rounds = self.getOrDefault("roundsPerIter") or _rounds.usual_rounds(partitions, words, model.epochs)
        threads = tiles_at_once(cpus, False, len(counts))
        longest = self.getOrDefault("maxSentenceLength")
        with _corpus.encoded(rows, model.wv.index_to_key, longest, partitions, model.seed) as sentences:
            model.corpus_count = sentences.count()
            start_run(model, model.corpus_count, words)
            train_epochs(model, _rounds.SparkPass(sentences, words, partitions, rounds, threads))
        model.add_lifecycle_event(
            "train", msg=f"on Spark, in {partitions} partitions, {rounds} rounds an epoch"
        )
        return self._copyValues(PMIVecModel(model))


for _name in PARAMETERS:
    setattr(PMIVec, method_name("set", _name), setter(_name))
