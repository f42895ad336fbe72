"""`evaluate` splits a file into words as the vectors' own text was split."""

import pytest
from gensim.models.word2vec import LineSentence

from gensim_pmivec import PMIVec, RawText
from gensim_pmivec.evaluation import _evaluate, analogy_accuracy, corpus_pmi, evaluate

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(autouse=True)
def one_analogy(monkeypatch, tmp_path):
    """The whole set would take most of the time."""
    path = tmp_path / "analogy.txt"
    path.write_text(": section\na1 a2 b1 b2\n")
    monkeypatch.setattr(_evaluate, "analogy_accuracy", lambda vectors, _: analogy_accuracy(vectors, path))


@pytest.fixture
def prose(tmp_path, topics):
    (tmp_path / "texts").mkdir()
    path = tmp_path / "texts" / "prose.txt"
    path.write_text("".join(" ".join(words).capitalize() + ".\n" for words in topics))
    return path


def criterion(model, corpus):
    return evaluate(model.wv, corpus=corpus).scores["Corpus PMI, Pearson"].to_dict()


@pytest.mark.parametrize("reader", [RawText, LineSentence])
def test_a_path_gives_what_the_models_own_corpus_does(prose, small, reader):
    model = PMIVec(reader(prose), **small | {"min_count": 15})
    assert criterion(model, prose) == criterion(model, prose.parent) == criterion(model, list(reader(prose)))


def test_corpus_pmi_splits_at_spaces_and_says_what_that_costs(prose, model):
    with pytest.warns(UserWarning, match=r"prose\.txt is split at white space.*RawText"):
        counts = corpus_pmi(prose, model.wv.index_to_key).counts
    assert (counts != corpus_pmi(list(LineSentence(prose)), model.wv.index_to_key).counts).nnz == 0


def test_words_that_no_splitting_gives_are_named(topics, topics_file, small):
    model = PMIVec([[word.replace("a1", "new_york") for word in words] for words in topics], **small)
    with pytest.warns(UserWarning, match="lacks common words.*'new_york'"):
        criterion(model, topics_file)


def test_records_need_their_field(prose, model):
    with pytest.raises(ValueError, match=r"a\.csv is taken for csv.*RawText"):
        criterion(model, prose.rename(prose.with_name("a.csv")))
