"""A model turns raw text into words as its own text was turned into them."""

import pickle

import numpy as np
import pytest
from gensim.models import Phrases, Word2Vec
from gensim.models.word2vec import LineSentence

from gensim_pmivec import PMIVec, RawText, Recipe, comparison
from gensim_pmivec.evaluation import Score, _evaluate, evaluate, sentence_similarity

NEW_YORK = Phrases([["new", "york"]] * 99, threshold=1e-6).freeze()
CITY = Phrases(
    [["new_york", "city"], ["new"], ["york"]] * 99, threshold=1e-6, connector_words={"york"}
).freeze()
READERS = {
    "raw": RawText,
    "spaces": LineSentence,
    "paragraphs": lambda path: RawText(path, paragraphs=True),
    "phrases": lambda path: CITY[NEW_YORK[RawText(path)]],
}


@pytest.fixture(autouse=True)
def no_english_sets(monkeypatch):
    """These tests read only the corpus's score, and the sets would take most of the time."""
    for task in "word_similarity", "analogy_accuracy", "sentence_similarity":
        monkeypatch.setattr(_evaluate, task, lambda *_, **__: Score("accuracy", 0, 0, 0, 0, 0))


@pytest.fixture
def prose(tmp_path, topics):
    (tmp_path / "texts").mkdir()
    lines = (" ".join(words).replace("a1", "New York City").capitalize() + ".\n" for words in topics)
    (path := tmp_path / "texts" / "prose.txt").write_text(
        "".join(line + "\n" * (n % 2) for n, line in enumerate(lines))
    )
    return path


def criterion(vectors, corpus):
    return evaluate(vectors, corpus=corpus).scores["Corpus PMI, Pearson"].to_dict()


@pytest.mark.parametrize("name", READERS)
def test_a_path_gives_what_the_models_own_corpus_does(prose, small, name):
    model, words = (
        pickle.loads(pickle.dumps(PMIVec(READERS[name](prose), **small))),
        list(READERS[name](prose)),
    )
    for vectors in model.wv, model.word_vectors, model.subword_vectors():
        assert criterion(vectors, prose) == criterion(vectors, prose.parent) == criterion(vectors, words)


def test_raw_sentences_get_the_models_words_and_phrases(prose, small):
    model = PMIVec(READERS["phrases"](prose), **small)
    model.build_vocab([["new_york_city", "b1"]], update=True)
    assert (model.recipe, model.phrases) == (Recipe(phrases=(NEW_YORK, CITY)), CITY)
    found = model.sentence_vectors(["B1, New York City!", "", ["b1", "new_york_city"]])
    np.testing.assert_array_equal(found[0], found[2])
    assert found.any(axis=1).tolist() == [True, False, True]
    joined = list(READERS["phrases"](prose))
    np.testing.assert_array_equal(model.sentence_vectors(RawText(prose)), model.sentence_vectors(joined))
    assert model.held_out_loss(RawText(prose)) == model.held_out_loss(joined)
    pairs = [("New York City", word, rating) for rating, word in enumerate(["b1", "c1", "a2"])]
    assert sentence_similarity(model.wv, pairs).covered == 3


def test_a_model_with_no_recipe_asks_or_is_told(prose, topics_file, small):
    words = list(RawText(prose))
    model = PMIVec(words, **small)
    for vectors in model.wv, Word2Vec(words, vector_size=4, epochs=1).wv:
        with pytest.raises(ValueError, match=r"prose\.txt can be split.*more than one way.*RawText"):
            criterion(vectors, prose)
        assert criterion(vectors, RawText(prose)) == criterion(vectors, words)
        assert criterion(vectors, topics_file) == criterion(vectors, LineSentence(topics_file))
    with pytest.raises(TypeError, match=r"model\.recipe"):
        model.sentence_vectors(["B1, b2"])
    model.recipe = Recipe()
    assert criterion(model.wv, prose) == criterion(model.wv, words)
    assert model.sentence_vectors(["B1,"]).any()


def test_a_tokenizer_that_cannot_be_saved_leaves_no_recipe(prose, small):
    assert PMIVec(RawText(prose, tokenizer=lambda line: line.split()), **small).recipe is None


def test_a_comparison_reads_a_path_by_the_recipe(prose, small):
    corpus = READERS["phrases"](prose)
    assert "new_york_city" in comparison.compare(prose, corpus, **small)
    assert "new_york_city" in comparison.compare(prose, prose, recipe=PMIVec(corpus, **small).recipe, **small)
    assert "york" in comparison.compare(prose, prose, **small)
