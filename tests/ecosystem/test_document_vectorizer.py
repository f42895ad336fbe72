"""What `DocumentVectorizer` shares with `PMIVecTransformer` is in test_transformer.py."""

import os
import pickle
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from gensim_pmivec import DocumentEncoder, RawText
from gensim_pmivec.sklearn import DocumentVectorizer


@pytest.fixture
def texts(topics):
    return [", ".join(sentence).upper() + "." for sentence in topics[:60]]


@pytest.fixture
def vectorizer():
    return DocumentVectorizer(vector_size=12)


def test_the_defaults_are_the_encoders(texts):
    documents = [*texts, "singleton"]
    vectorizer = DocumentVectorizer()
    expected = DocumentEncoder(documents, workers=1).encode(documents)
    np.testing.assert_array_equal(vectorizer.fit_transform(documents), expected)
    assert (vectorizer.vector_size, vectorizer.min_count, vectorizer.max_final_vocab) == (256, 1, 250_000)


@pytest.mark.parametrize("kind", [list, iter, pd.Series, np.array])
def test_strings_and_tokens_give_the_encoders_vectors(kind, vectorizer, texts, topics):
    expected = DocumentEncoder(texts, 12, workers=1).encode(texts)
    np.testing.assert_array_equal(vectorizer.fit_transform(kind(texts)), expected)
    np.testing.assert_array_equal(vectorizer.fit(kind(topics[:60])).transform(kind(texts)), expected)


def test_settings_reach_the_encoder(lee):
    documents = [document[:100] for document in lee[:80]]
    settings = {"vector_size": 8, "min_count": 2, "max_final_vocab": 300, "window": 2, "epochs": 1, "seed": 3}
    table = DocumentVectorizer(**settings).fit(documents).encoder_.table
    np.testing.assert_array_equal(
        table.vectors, DocumentEncoder(documents, workers=1, **settings).table.vectors
    )


def test_a_record_of_raw_text_is_one_row(vectorizer, texts):
    documents = [*texts, "A1\nB2", ""]
    corpus = RawText(pd.DataFrame({"text": documents}), field="text")
    expected = vectorizer.fit_transform(documents)
    np.testing.assert_array_equal(vectorizer.fit_transform(corpus), expected)
    np.testing.assert_array_equal(vectorizer.transform(corpus), expected)


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="needs a name for a pipe")
def test_a_pipe_is_fitted_and_transformed_in_one_reading(vectorizer, texts):
    reader, writer = os.pipe()
    with os.fdopen(writer, "w") as pipe:
        pipe.write("\n".join(texts))
    with os.fdopen(reader):
        rows = vectorizer.fit_transform(RawText(f"/dev/fd/{reader}"))
    np.testing.assert_array_equal(rows, vectorizer.fit_transform(texts))


def test_grid_search(vectorizer, texts):
    pipeline = make_pipeline(vectorizer, RidgeClassifier(alpha=1e-4))
    search = GridSearchCV(pipeline, {"documentvectorizer__vector_size": [8, 16]}, cv=2)
    search.fit(texts, [text[0] for text in texts])
    assert search.best_score_ > 0.95
    assert list(search.predict(["c1 c2 c3", "A3, a4!"])) == ["C", "A"]


@pytest.mark.parametrize("tokenizer", [None, str.split])
def test_copies_and_the_saved_encoder_split_and_encode_alike(vectorizer, texts, tokenizer, tmp_path):
    expected = vectorizer.set_params(tokenizer=tokenizer).fit_transform(texts)
    joblib.dump(vectorizer, tmp_path / "dump")
    for copy in pickle.loads(pickle.dumps(vectorizer)), joblib.load(tmp_path / "dump"):
        np.testing.assert_array_equal(copy.transform(texts), expected)
    np.testing.assert_array_equal(clone(vectorizer).fit_transform(texts), expected)
    vectorizer.encoder_.save(tmp_path / "encoder")
    np.testing.assert_array_equal(DocumentEncoder.load(tmp_path / "encoder").encode(texts), expected)


def test_names_follow_the_fit(vectorizer, texts):
    with pytest.raises(NotFittedError):
        vectorizer.get_feature_names_out()
    frame = pd.DataFrame({"text": texts}).sample(frac=1, random_state=0)
    vectorizer.set_output(transform="pandas").fit(frame).set_params(vector_size=5)
    result = vectorizer.transform(frame)
    assert list(result.columns) == [f"documentvectorizer{number}" for number in range(12)]
    assert result.index.equals(frame.index)


def test_bars_show_only_on_request(vectorizer, texts, monkeypatch, capsys):
    monkeypatch.setattr("gensim_pmivec.documents._training.QUIET_SECONDS", 0)
    vectorizer.fit(texts).transform(texts)
    assert capsys.readouterr() == ("", "")
    vectorizer.set_params(progress=True).fit(texts).transform(texts)
    shown = capsys.readouterr().err
    assert "reading" in shown and "encoding" in shown
