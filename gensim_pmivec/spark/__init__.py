"""PMIVec for Spark ML, in place of `pyspark.ml.feature.Word2Vec`. docs/spark.md describes it."""

from gensim_pmivec._extras import needing_extra

with needing_extra("spark", "pyspark, pyarrow and pandas"):
    import pandas  # noqa: F401
    import pyarrow  # noqa: F401
    import pyspark  # noqa: F401

from gensim_pmivec.spark._estimator import PMIVec
from gensim_pmivec.spark._model import PMIVecModel

__all__ = ["PMIVec", "PMIVecModel"]
