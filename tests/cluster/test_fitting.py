import logging
import os
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
from checks import assert_same, assert_sound, counts_of, purity, train
from pyspark.ml.feature import Word2Vec
from pyspark.sql import SparkSession, functions

import gensim_pmivec
from gensim_pmivec._core.weights import WORD_SQUARES
from gensim_pmivec._gensim.state import trainable_state
from gensim_pmivec.spark import PMIVec, _corpus, _merging, _sharing

SPARKS_NAMES = ["vectorSize", "windowSize", "minCount", "maxIter", "stepSize", "maxSentenceLength"]


def test_defaults_are_sparks(spark):
    for name in [*SPARKS_NAMES, "numPartitions"]:
        assert PMIVec().getOrDefault(name) == Word2Vec().getOrDefault(name)


def test_it_counts_the_words_and_learns_the_topics(fitted, topics):
    model = fitted.to_gensim()
    assert dict(counts_of(model)) == Counter(word for sentence in topics for word in sentence)
    assert_sound(model)
    assert purity(model.wv) == 1
    assert model.loss_history[1] < model.loss_history[0]


def test_partitions_sum_as_many_contexts_as_one_machine(fitted, topics):
    alone = gensim_pmivec.PMIVec(topics, vector_size=12, sample=0, epochs=2, workers=1)
    ours, expected = (
        trainable_state(model).weights.scalars[:, WORD_SQUARES].sum() for model in (fitted.to_gensim(), alone)
    )
    assert ours == pytest.approx(expected, rel=0.02)


def test_the_papers_objective_learns_the_topics(estimator, frame):
    model = estimator.copy().setObjective("paper").fit(frame).to_gensim()
    assert_sound(model)
    assert purity(model.wv) == 1


def test_the_result_is_an_ordinary_model(fitted, topics, tmp_path):
    fitted.to_gensim().save(tmp_path / "model")
    model = gensim_pmivec.PMIVec.load(tmp_path / "model")
    assert {word[0] for word, _ in model.most_associated("a1", topn=3)} == {"a"}
    more = [[*sentence, f"{sentence[0][0]}-new"] for sentence in topics]
    model.build_vocab(more, update=True)
    train(model, more, epochs=3)
    assert model.wv.most_similar("c-new")[0][0].startswith("c")


def test_one_long_row_is_cut_and_more_partitions_than_sentences_are_harmless(spark, estimator, topics):
    row = [word for sentence in topics for word in sentence]
    changes = {estimator.maxSentenceLength: 2000, estimator.numPartitions: 6, estimator.maxIter: 1}
    model = estimator.fit(spark.createDataFrame([(row,)], "words array<string>"), changes).to_gensim()
    assert (model.corpus_count, model.corpus_total_words) == (4, 7200)
    assert_sound(model)


def test_an_executor_killed_in_mid_round_changes_nothing(spark, estimator, frame, fitted, caplog):
    caplog.set_level(logging.INFO, "gensim_pmivec.spark")
    tracker = spark.sparkContext.statusTracker()
    executors = [
        process
        for process in psutil.Process().children(recursive=True)
        if "CoarseGrainedExecutorBackend" in str(process.as_dict(["cmdline"]))
    ]

    def active_stages():
        return list(filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds())))

    def wait_until(condition):
        while not condition():
            assert not fit.done()
            time.sleep(0.01)

    # As after a shuffle, each attempt gets a partition's rows in another order.
    unordered = frame.rdd.mapPartitions(lambda rows: sorted(rows, key=lambda _: os.urandom(8)))
    with ThreadPoolExecutor() as pool:
        fit = pool.submit(estimator.fit, unordered.toDF(frame.schema))
        wait_until(lambda: "done" in caplog.text)
        # Frozen first, so that it surely holds a task of the second round when it dies.
        executors[0].suspend()
        try:
            wait_until(lambda: any(stage.numActiveTasks for stage in active_stages()))
            time.sleep(2)
            assert not fit.done()
        finally:
            executors[0].kill()
        assert_same(fit.result().to_gensim(), fitted.to_gensim())


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"inputCol": "absent"}, "no column 'absent'"),
        ({"inputCol": "text"}, "'text' must be array<string>, not string"),
        ({"inputCol": "numbers"}, "'numbers' must be array<string>, not array<int>"),
        ({"outputCol": "text"}, "'text' exists"),
        ({"vectorSize": 1}, "vectorSize"),
        ({"numPartitions": 0}, "numPartitions"),
        ({"objective": "other"}, "objective"),
        ({"minCount": 9999}, "minCount=9999"),
        ({"vector_size": 5}, "no parameter vector_size"),
    ],
)
def test_mistakes_are_named(estimator, frame, changes, reason):
    wider = frame.selectExpr("words", "'a b' as text", "array(1) as numbers")
    with pytest.raises((TypeError, ValueError), match=reason):
        estimator.copy().setParams(**changes).fit(wider)


def test_more_partitions_than_were_proven_give_a_warning(estimator, frame):
    with pytest.warns(UserWarning, match="numPartitions=5000"), pytest.raises(ValueError, match="minCount"):
        estimator.copy().setNumPartitions(5000).setMinCount(9999).fit(frame)


def test_small_pieces_merged_on_the_executors_give_the_same_model(estimator, frame, fitted, monkeypatch):
    monkeypatch.setattr(_sharing, "PIECE_BYTES", 1500)
    monkeypatch.setattr(_merging, "room_for_results", lambda context: 1500)
    assert_same(estimator.fit(frame).to_gensim(), fitted.to_gensim())


def test_weights_may_outgrow_the_drivers_heap_and_its_result_size(spark):
    """The paper's two matrices take 512 MB here, and only training changes them."""
    pairs = spark.range(2000).select(functions.split(functions.expr("id || ' _' || id"), " ").alias("words"))
    estimator = PMIVec(inputCol="words", minCount=1, vectorSize=16_000, sample=0, objective="paper")
    model = estimator.fit(pairs).to_gensim()
    start = gensim_pmivec.PMIVec(min_count=1, vector_size=16_000, seed=model.seed, objective="paper")
    start.build_vocab_from_freq(counts := dict(sorted(counts_of(model))))
    assert len(counts) == 4000
    assert start.wv.index_to_key == model.wv.index_to_key
    assert all(np.any(model.wv[word] != start.wv[word]) for word in counts)


def test_too_many_words_are_refused_before_they_are_fetched(spark):
    """Fetching them would pass spark.driver.maxResultSize, and fail otherwise."""
    rows = spark.range(800).selectExpr("array(rpad(id, 100000, '_')) as words")
    with pytest.raises(
        ValueError, match=r"800 words takes 76\.3 MiB.* 64\.0: raise spark\.driver\.maxResultSize"
    ):
        PMIVec(inputCol="words", minCount=1).fit(rows)


def test_the_smaller_heap_limits_the_words(estimator, frame, monkeypatch):
    monkeypatch.setattr(_corpus, "HEAP_COPIES", 10**6)
    with pytest.raises(ValueError, match=r"40 words .* raise spark\.driver\.memory, or minCount"):
        estimator.fit(frame)


def test_counting_reads_the_rows_once(spark, frame):
    reads = spark.sparkContext.accumulator(0)
    watched = frame.rdd.map(lambda row: reads.add(1) or row).toDF(frame.schema)
    assert len(_corpus.count_words(watched, 5)) == 40
    assert reads.value == frame.count()


def test_spark_connect_is_refused(estimator, frame, fitted, monkeypatch):
    monkeypatch.delattr(SparkSession, "sparkContext")  # as its sessions have none
    for method in (estimator.fit, fitted.transform):
        with pytest.raises(RuntimeError, match="Spark Connect"):
            method(frame)


def test_the_spark_submit_example(topics_file, tmp_path):
    example = Path(__file__).parents[2] / "examples" / "spark_submit.py"
    programs = Path(sys.executable).parent
    command = [programs / "spark-submit", "--master", "local[2]", example, topics_file, "model", "2"]
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(command, check=True, cwd=tmp_path, env=environment, capture_output=True)
    assert purity(gensim_pmivec.PMIVec.load(tmp_path / "model").wv) > 0.95


def test_words_are_counted_by_their_bytes_under_any_collation(spark, estimator):
    rows = spark.createDataFrame([(["Rome", "rome", "Oslo"],)] * 50, "words array<string>")
    case_blind = rows.selectExpr("cast(words as array<string collate UTF8_LCASE>) as words")
    model = estimator.copy({estimator.numPartitions: 1, estimator.roundsPerIter: 1}).fit(case_blind)
    wv = model.to_gensim().wv
    assert {word: wv.get_vecattr(word, "count") for word in wv.index_to_key} == {
        "Oslo": 50,
        "Rome": 50,
        "rome": 50,
    }
    assert model.transform(case_blind).first().vector == model.transform(rows).first().vector
