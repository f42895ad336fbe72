"""A real cluster of two executor processes. It needs Java, the `spark` extra and PMIVEC_SPARK_TESTS=1."""

import os
import sys

import pytest

collect_ignore_glob = [] if os.environ.get("PMIVEC_SPARK_TESTS") else ["test_*.py"]


@pytest.fixture(scope="session")
def spark():
    from pyspark.sql import SparkSession

    os.environ["PYSPARK_PYTHON"] = sys.executable
    session = (
        SparkSession.builder.master("local-cluster[2,1,2048]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", False)
        .config("spark.ui.showConsoleProgress", False)
        .config("spark.ui.liveUpdate.period", 0)
        .config("spark.sql.shuffle.partitions", 2)
        .config("spark.driver.memory", "480m")
        .config("spark.driver.maxResultSize", "64m")
        .getOrCreate()
    )
    yield session
    session.stop()


@pytest.fixture(scope="session")
def frame(spark, topics):
    awkward = [None, [], [None], ["once"]]
    return spark.createDataFrame([(row,) for row in [*topics, *awkward]], "words array<string>")


@pytest.fixture(scope="session")
def estimator(spark):
    from gensim_pmivec.spark import PMIVec

    return PMIVec(
        inputCol="words", outputCol="vector", vectorSize=12, sample=0, maxIter=2, numPartitions=2,
        roundsPerIter=2, stepSize=0.1,
    )  # fmt: skip


@pytest.fixture(scope="session")
def fitted(estimator, frame):
    return estimator.fit(frame)
