"""PMIVec for Spark ML, in place of `pyspark.ml.feature.Word2Vec`. docs/spark.md describes it."""

try:
    import pandas  # noqa: F401
    import pyarrow  # noqa: F401
    from pyspark import SparkContext  # noqa: F401  (pyspark-client has none)
except ImportError as error:
    raise ImportError(
        "this needs pyspark, pyarrow and pandas; in the source folder, run: pip install '.[spark]'"
    ) from error

from gensim_pmivec.spark._estimator import PMIVec
from gensim_pmivec.spark._model import PMIVecModel

__all__ = ["PMIVec", "PMIVecModel"]
