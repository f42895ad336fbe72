import inspect
import pickle

import joblib
import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from gensim_pmivec import PMIVec
from gensim_pmivec.sklearn import DocumentVectorizer, PMIVecTransformer

# The others feed the estimator a matrix of numbers.
CHECKS_THAT_APPLY_TO_TEXT = [
    "check_estimator_cloneable", "check_estimator_repr", "check_estimator_tags_renamed",
    "check_valid_tag_types", "check_no_attributes_set_in_init", "check_parameters_default_constructible",
    "check_get_params_invariance", "check_set_params", "check_do_not_raise_errors_in_init_or_set_params",
    "check_mixin_order", "check_transformers_unfitted",
]  # fmt: skip


@pytest.fixture
def texts(topics):
    return [", ".join(sentence).upper() + "." for sentence in topics]


@pytest.fixture
def transformer(small):
    return PMIVecTransformer(**small)


@pytest.fixture(params=["PMIVecTransformer", "DocumentVectorizer"])
def either(request, transformer):
    return transformer if request.param == "PMIVecTransformer" else DocumentVectorizer(vector_size=12)


@pytest.mark.parametrize("name", CHECKS_THAT_APPLY_TO_TEXT)
@pytest.mark.parametrize("kind", [PMIVecTransformer, DocumentVectorizer])
def test_scikit_learns_check(name, kind):
    getattr(estimator_checks, name)(kind.__name__, kind())


def test_defaults_are_the_models():
    theirs = inspect.signature(PMIVec).parameters
    ours = PMIVecTransformer().get_params()
    assert [name for name in ours if name in theirs and ours[name] != theirs[name].default] == ["workers"]


@pytest.mark.parametrize("kind", [list, iter, pd.Series, np.array])
def test_strings_and_tokens_give_the_models_sentence_vectors(kind, transformer, texts, topics, model):
    expected = model.sentence_vectors(topics)
    np.testing.assert_array_equal(transformer.fit_transform(kind(texts)), expected)
    np.testing.assert_array_equal(transformer.fit(kind(topics)).transform(kind(texts)), expected)


def test_grid_search_in_two_processes(transformer, texts, topics):
    grid = {"pmivectransformer__vector_size": [8, 12], "pmivectransformer__weighting": ["length", "sif"]}
    search = GridSearchCV(make_pipeline(transformer, RidgeClassifier(alpha=1e-4)), grid, cv=2, n_jobs=2)
    with joblib.parallel_config("multiprocessing"):  # which can fork, and so need not import all again
        search.fit(texts, [sentence[0][0] for sentence in topics])
    assert search.best_score_ > 0.95
    assert list(search.predict(["c1 c2", "A3!"])) == ["c", "a"]


@pytest.mark.parametrize("subwords", [False, True])
def test_clone_and_pickle(transformer, texts, subwords):
    transformer.set_params(subwords=subwords)
    expected = transformer.fit_transform(texts)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(transformer)).transform(texts), expected)
    with pytest.raises(NotFittedError):
        clone(transformer).transform(texts)
    np.testing.assert_array_equal(clone(transformer).fit_transform(texts), expected)


def test_with_subwords_unknown_words_count(transformer, texts, topics, model, monkeypatch):
    documents = [*topics, ["a77"], ["a1", "b22"]]
    expected = model.sentence_vectors(documents, subwords=True)
    assert expected[-2].any()
    transformer.set_params(subwords=True)
    np.testing.assert_array_equal(transformer.fit_transform(texts), expected[:-2])
    monkeypatch.delattr(PMIVec, "subword_vectors")  # only `fit` may fit them
    np.testing.assert_array_equal(transformer.transform([*texts, "A77!", "A1, B22"]), expected)


def test_each_fit_replaces_the_subword_vectors(transformer, topics):
    transformer.set_params(subwords=True).fit(topics).fit([*topics, ["new", "a1"]])
    assert "new" in transformer.subword_vectors_.key_to_index
    transformer.set_params(subwords=False).fit(topics)
    assert transformer.subword_vectors_ is None
    assert not transformer.transform(["a77"]).any()


def test_a_pickle_from_before_subwords_has_none(transformer, texts):
    blank, expected = clone(transformer), transformer.fit_transform(texts)
    del blank.subwords, transformer.subwords, transformer.subword_vectors_
    blank, fitted = pickle.loads(pickle.dumps([blank, transformer]))
    assert blank.subwords is fitted.subwords is False
    np.testing.assert_array_equal(fitted.transform(texts), expected)
    with pytest.raises(NotFittedError):
        blank.transform(texts)


def test_a_fit_that_cannot_have_subwords_leaves_nothing_fitted(transformer, topics):
    with pytest.raises(ValueError, match="subwords must be True or False, not 'no'"):
        transformer.set_params(subwords="no").fit(topics)
    with pytest.raises(TypeError, match="keys that are strings"):
        transformer.set_params(subwords=True).fit([[1, 2, 3]] * 50)
    with pytest.raises(NotFittedError):
        transformer.transform([[1, 2]])


def test_a_column_of_a_frame_gives_named_columns(either, texts):
    frame = pd.DataFrame({"text": texts}, index=range(7, 7 + len(texts)))
    columns = make_column_transformer((either, "text"), verbose_feature_names_out=False)
    result = columns.set_output(transform="pandas").fit_transform(frame)
    assert list(result.columns) == [f"{type(either).__name__.lower()}{number}" for number in range(12)]
    assert result.index.equals(frame.index)


@pytest.mark.parametrize(
    "form",
    [
        list,
        pd.Series,
        lambda cells: pd.Series(cells, dtype="string"),
        lambda cells: pd.DataFrame({"text": cells}),
        lambda cells: polars.DataFrame({"text": cells}),
        lambda cells: pyarrow.table({"text": cells}),
    ],
)
def test_a_missing_cell_gives_zeros_in_its_own_row(either, texts, form):
    expected = either.fit_transform([texts[0], "", *texts[1:40]])
    column = form([texts[0], None, *texts[1:40]])
    for rows in either.fit_transform(column), either.transform(column):
        np.testing.assert_array_equal(rows, expected)
        assert np.flatnonzero(~rows.any(axis=1)).tolist() == [1]


def test_another_tokenizer_and_unknown_words(either, texts):
    either.set_params(tokenizer=str.split).fit(texts)
    assert [row.any() for row in either.transform(["A1,", "a1", ""])] == [True, False, False]


@pytest.mark.parametrize(
    ("documents", "reason"),
    [
        ("one text", "not one str"),
        (pd.DataFrame({"title": ["a"], "text": ["a b"]}), "one column"),
        (np.array([["a b"], ["b c"]]), "one column"),
        (["a b", 7], "document 1 is 7"),
        (pd.DataFrame({"price": [1.5]}), "document 0 is 1.5"),
        ([b"a b"], "document 0"),
        ({"text": ["a b"]}, "not one dict"),
        (["a b", {"text": "a b"}], "document 1 is {'text'"),
        ([], "empty|no words"),
        ([["a b"], ["b c"], ["c"]], "one column"),
        ([[["a", "b"]], [["b", "c"]]], "document 0 holds"),
    ],
)
def test_bad_documents_are_named(either, documents, reason):
    with pytest.raises(ValueError, match=reason):
        either.fit(documents)


def test_a_bad_weighting_is_refused_before_training(texts):
    with pytest.raises(ValueError, match="weighting"):
        PMIVecTransformer(weighting="idf").fit(texts)


@pytest.mark.parametrize("column", ["text", ["text"]])
def test_the_rows_of_a_shuffled_frame_get_their_own_vectors(either, texts, column):
    frame = pd.DataFrame({"text": texts, "number": range(len(texts))}).sample(frac=1, random_state=0)
    columns = make_column_transformer((either, column), ("passthrough", ["number"]))
    expected = columns.fit_transform(frame)
    columns.set_output(transform="pandas")
    for result in columns.fit_transform(frame), columns.transform(frame):
        assert result.index.equals(frame.index)
        np.testing.assert_array_equal(result, expected)


@pytest.mark.parametrize(
    "rows",
    [
        [["a1 a2"], ["b1 b2"]],
        [["A1, a2."]],
        [["a1 a2"], None],
        [("a1",), ("b1 b2",)],
        [["a1 a2", "b1 b2"]],
        np.array([["Title", "a1 a2"], ["Other", "b1 b2"]]),
        pd.Series([["a1 a2"], ["b1 b2"]]),
    ],
)
@pytest.mark.filterwarnings("ignore:.* is one unknown word")  # which may come before the error
def test_rows_of_whole_texts_are_not_taken_for_tokens(either, texts, rows):
    either.fit(texts)
    with pytest.raises(ValueError, match=r"one column, \[text, text\]"):
        either.transform(rows)


def test_tokens_may_hold_spaces_and_documents_may_be_one_word(transformer, topics):
    def known(documents):
        return [row.any() for row in transformer.transform(documents)]

    transformer.fit(topics)
    assert known([["a1"], ["unknown"]]) == [True, False]
    for documents in [["a1", "a1 a2"], ["a1 a2"]], ["a1 a2", ["a1 a2"]]:
        with pytest.warns(UserWarning, match="'a1 a2'.* is one unknown word"):
            assert known(documents) == [True, False]
    transformer.fit([*topics, ["a1 a2", "a3"]])
    with pytest.warns(UserWarning, match="'b1 b2'.* is one unknown word"):
        assert known([["a1 a2"], ["b1 b2"]]) == [True, False]


def test_random_state_takes_the_place_of_seed(either, topics):
    def vectors(**parameters):
        return clone(either).set_params(**parameters).fit_transform(topics).tobytes()

    assert vectors(seed=0) == vectors(random_state=0) == vectors(seed=5, random_state=0) != vectors()
    first, again, other = (vectors(random_state=np.random.RandomState(seed)) for seed in (1, 1, 2))
    assert first == again != other
    with pytest.raises(ValueError, match="random_state must be"):
        vectors(random_state=-1)
