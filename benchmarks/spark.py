"""Time and score PMIVec on a local Spark cluster, beside one machine and Spark ML's Word2Vec."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from pyspark.ml.feature import Word2Vec, Word2VecModel
from pyspark.sql import DataFrame, SparkSession, functions

import gensim_pmivec
from gensim_pmivec.evaluation import analogy_accuracy, average, word_similarity
from gensim_pmivec.spark import PMIVec

from .measure import in_new_process, machine, peak_megabytes, print_header, print_row, timed

CORES = 2
# Seconds and CPU seconds, vectors, and the driver's megabytes: Python's peak, and the JVM's heap at the end.
Outcome = tuple[tuple[float, float], KeyedVectors, float, float]


def cpu_seconds() -> float:
    """Of this process and all below it, which hold the whole cluster."""
    process = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in [process, *process.children(recursive=True)])


def measured(
    function: Callable[..., Any], *arguments: Any, **options: Any
) -> tuple[tuple[float, float], Any]:
    before = cpu_seconds()
    seconds, result = timed(function, *arguments, **options)
    return (seconds, cpu_seconds() - before), result


def on_threads(corpus: Path, epochs: int) -> Outcome:
    seconds, model = measured(gensim_pmivec.PMIVec, corpus_file=corpus, epochs=epochs, workers=CORES)
    return seconds, model.wv, peak_megabytes(), 0


def on_cluster(trainer: str, corpus: Path, copies: int, settings: dict[str, Any]) -> Outcome:
    os.environ["PYSPARK_PYTHON"] = sys.executable
    spark = (
        SparkSession.builder.master(f"local-cluster[{CORES},1,2048]")
        .config("spark.executor.memory", "2g")
        .config("spark.driver.memory", "2g")
        .config("spark.ui.showConsoleProgress", False)
        .getOrCreate()
    )
    lines = spark.read.text([str(corpus)] * copies)
    rows = lines.select(functions.split("value", " ").alias("words"))
    rows.count()  # the cluster's start is not timed
    kind = PMIVec if trainer == "pmivec" else Word2Vec
    seconds, model = measured(kind(inputCol="words", minCount=5 * copies, seed=1, **settings).fit, rows)
    python = peak_megabytes()
    runtime = spark._jvm.Runtime.getRuntime()
    runtime.gc()
    heap = (runtime.totalMemory() - runtime.freeMemory()) / 1e6
    vectors = model.to_gensim().wv if trainer == "pmivec" else keyed_vectors(model, rows)
    spark.stop()
    return seconds, vectors, python, heap


def keyed_vectors(model: Word2VecModel, rows: DataFrame) -> KeyedVectors:
    words, values = zip(*model.getVectors().collect(), strict=True)
    vectors = KeyedVectors(len(values[0]))
    # The analogy test wants the commonest words first.
    counts = dict(rows.select(functions.explode("words")).groupBy("col").count().collect())
    order = np.argsort([-counts[word] for word in words], kind="stable")
    vectors.add_vectors([words[row] for row in order], [values[row].toArray() for row in order])
    return vectors


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.spark", description=__doc__)
    add = parser.add_argument
    add("corpus", type=Path, help="a sentence a line, with single spaces between words")
    add("--trainers", nargs="+", choices=["pmivec", "spark-ml"], default=["pmivec", "spark-ml"])
    add("--partitions", type=int, nargs="+", default=[2, 8, 32])
    add("--copies", type=int, nargs="+", default=[1], help="read the corpus this often, at one vocabulary")
    add("--rounds", type=int, default=0, help="PMIVec's roundsPerIter")
    add("--epochs", type=int, default=5)
    add("--word-sets", type=Path, nargs="+", default=[datapath("wordsim353.tsv"), datapath("simlex999.txt")])
    arguments = parser.parse_args()
    print(machine())
    print_header(
        "Trainer", "Seconds", "CPU seconds", "Similarity", "Analogy", "Driver's Python MB", "Driver's JVM MB"
    )

    def report(
        name: str, seconds: tuple[float, float], vectors: KeyedVectors, python: float, heap: float
    ) -> None:
        similarity = average(word_similarity(vectors, pairs) for pairs in arguments.word_sets).value
        analogy = analogy_accuracy(vectors, datapath("questions-words.txt")).value
        times = (f"{each:.1f}" for each in seconds)
        print_row(name, *times, f"{similarity:.3f}", f"{analogy:.3f}", round(python), round(heap))

    report(f"{CORES} threads, no Spark", *in_new_process(on_threads, arguments.corpus, arguments.epochs))
    for copies in arguments.copies:
        for partitions in arguments.partitions:
            for trainer in arguments.trainers:
                settings = {"numPartitions": partitions, "maxIter": arguments.epochs}
                settings |= {"roundsPerIter": arguments.rounds} if trainer == "pmivec" else {}
                name = f"{trainer}, {partitions} partitions" + (f", {copies} copies" if copies > 1 else "")
                report(name, *in_new_process(on_cluster, trainer, arguments.corpus, copies, settings))


if __name__ == "__main__":
    main()
