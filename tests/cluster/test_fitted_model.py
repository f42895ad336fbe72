from pathlib import Path

import numpy as np
import pytest
from checks import assert_same, purity
from pyspark.errors import AnalysisException
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import Tokenizer, VectorAssembler
from pyspark.ml.linalg import Vectors

from gensim_pmivec.spark import PMIVecModel, _model, _sharing


def test_transform_is_sparks_mean(spark, fitted):
    wv = fitted.to_gensim().wv
    rows = [["a1", "b2", "unknown", None], ["c3"], ["unknown"], [], None]
    result = fitted.transform(spark.createDataFrame(list(enumerate(rows)), "id int, words array<string>"))
    expected = [(wv["a1"] + wv["b2"]) / 4, wv["c3"], *np.zeros((3, 12))]
    np.testing.assert_allclose(
        [row.vector.toArray() for row in sorted(result.collect())], expected, atol=1e-6
    )


def test_the_constructor_says_where_models_come_from():
    with pytest.raises(TypeError, match=r"PMIVec\.fit, or from PMIVecModel\.load"):
        PMIVecModel()


def test_vectors_and_synonyms(fitted):
    wv = fitted.to_gensim().wv
    assert {word: list(vector) for word, vector in fitted.getVectors().collect()} == {
        word: list(wv[word]) for word in wv.index_to_key
    }
    assert fitted.findSynonymsArray("a1", 3) == wv.most_similar("a1", topn=3)
    assert [tuple(row) for row in fitted.findSynonyms("a1", 3).collect()] == wv.most_similar("a1", topn=3)
    assert fitted.findSynonymsArray(Vectors.dense(wv["b4"]), 1)[0][0] == "b4"
    with pytest.raises(KeyError, match="zebra"):
        fitted.findSynonyms("zebra", 1)
    with pytest.raises(ValueError, match="12 finite numbers"):
        fitted.findSynonyms([1.0, 2.0], 1)


def test_vectors_in_pieces_keep_their_words(fitted, monkeypatch):
    whole = fitted.getVectors()
    monkeypatch.setattr(_model, "FEW_BYTES", 0)
    monkeypatch.setattr(_sharing, "PIECE_BYTES", 700)
    pieces = PMIVecModel(fitted.to_gensim()).getVectors()
    assert pieces.rdd.getNumPartitions() == 3
    assert (pieces.schema, pieces.collect()) == (whole.schema, whole.collect())


def test_a_pipeline_saves_and_loads_before_and_after_fitting(spark, estimator, topics, tmp_path):
    texts = spark.createDataFrame([(" ".join(sentence),) for sentence in topics], "text string")
    stages = [
        Tokenizer(inputCol="text", outputCol="words"),
        estimator.copy().setMaxIter(1).setRoundsPerIter(1).setPairWeight(0.5),
        VectorAssembler(inputCols=["vector"], outputCol="features"),
    ]
    Pipeline(stages=stages).save(str(tmp_path / "before"))
    model = Pipeline.load(str(tmp_path / "before")).fit(texts)
    model.save(str(tmp_path / "after"))
    loaded = PipelineModel.load(str(tmp_path / "after"))
    assert loaded.stages[1].getPairWeight() == loaded.stages[1].to_gensim().pair_weight == 0.5
    assert_same(loaded.stages[1].to_gensim(), model.stages[1].to_gensim())
    assert loaded.transform(texts).first().features == model.transform(texts).first().vector


def test_a_model_in_many_parts_opens_and_is_not_overwritten(fitted, tmp_path, monkeypatch):
    monkeypatch.setattr(_model, "PART_BYTES", 4000)
    fitted.save(path := str(tmp_path / "my model"))
    assert len(list(Path(path).glob("data/*.parquet"))) > 2
    with pytest.raises(AnalysisException, match="already exists"):
        fitted.save(path)
    assert_same(PMIVecModel.load(path).to_gensim(), fitted.to_gensim())


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3", "format-4"])
def test_a_model_of_each_released_format_opens(spark, name):
    model = PMIVecModel.load(str(Path(__file__).parent / "saved" / name))
    assert (model.getInputCol(), model.getVectorSize(), model.getNumPartitions()) == ("words", 12, 2)
    assert purity(model.to_gensim().wv) == 1
