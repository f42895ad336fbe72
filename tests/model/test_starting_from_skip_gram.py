"""`start_from` takes over a whole skip-gram model, and only the vectors of any other of gensim's."""

import copy

import numpy as np
import pytest
from checks import assert_same, assert_sound, counts_of, purity
from gensim.models import Doc2Vec, FastText, Word2Vec
from gensim.models.doc2vec import TaggedDocument

from gensim_pmivec import PMIVec
from gensim_pmivec.errors import UnknownWordError

SETTINGS = {"vector_size": 12, "window": 3, "min_count": 2, "epochs": 10, "sample": 0, "workers": 1}
every_objective = pytest.mark.parametrize("objective", ["calibrated", "paper"])


@pytest.fixture(scope="module", params=[Word2Vec, FastText])
def source(request, topics):
    subwords = {"bucket": 500} if request.param is FastText else {}
    return request.param(topics, sg=1, **SETTINGS, **subwords)


def assert_pmi_tells_the_topics_apart(model):
    words = model.wv.index_to_key
    pairs = [(one, other) for row, one in enumerate(words) for other in words[:row]]
    values = model.pmi(*zip(*pairs, strict=True))
    is_same_topic = np.array([one[0] == other[0] for one, other in pairs])
    assert values[is_same_topic].min() > 0 > values[~is_same_topic].max()


@every_objective
@pytest.mark.parametrize("limit", [None, 25])
def test_it_keeps_the_counts_and_settings_and_gives_pmi_at_once(source, objective, limit):
    model = PMIVec.start_from(source, objective=objective, limit=limit)
    assert counts_of(model) == counts_of(source)[:limit]
    assert (model.corpus_count, model.corpus_total_words) == (600, 7200)
    assert (model.window, model.min_count, model.objective) == (3, 2, objective)
    assert purity(model.wv, among=3) == 1
    assert_pmi_tells_the_topics_apart(model)
    assert_sound(model)


def test_the_source_is_left_as_it_is(source, topics):
    before = copy.deepcopy(source)
    PMIVec.start_from(source, topics[:40], workers=1)
    assert counts_of(source) == counts_of(before)
    np.testing.assert_array_equal(source.wv.vectors, before.wv.vectors)
    np.testing.assert_array_equal(source.syn1neg, before.syn1neg)


def test_given_settings_come_before_the_sources(source):
    model = PMIVec.start_from(source, window=7, min_count=4)
    assert (model.window, model.min_count) == (7, 4)


@pytest.mark.parametrize("limit", [None, 25])
def test_a_saved_source_gives_the_same_model(source, tmp_path, limit):
    source.save(str(tmp_path / "source.model"))
    model = PMIVec.start_from(tmp_path / "source.model", limit=limit)
    assert_same(model, PMIVec.start_from(source, limit=limit))
    assert counts_of(model) == counts_of(source)[:limit]
    assert (model.corpus_count, model.window, model.min_count) == (600, 3, 2)


@every_objective
def test_it_answers_and_trains_the_same_after_saving_and_loading(source, topics, tmp_path, objective):
    model = PMIVec.start_from(source, objective=objective, workers=1)
    model.save(tmp_path / "model")
    loaded = PMIVec.load(tmp_path / "model")
    assert loaded.pmi("a1", "a2") == model.pmi("a1", "a2")
    assert (loaded.corpus_count, loaded.window, loaded.min_count) == (600, 3, 2)
    for each in model, loaded:
        assert each.update([*topics[:40], ["a1", "a-new", "a2", "a-new"]]) == ["a-new"]
    assert_same(loaded, model)
    assert counts_of(loaded) == counts_of(model)
    assert_sound(loaded)


@every_objective
def test_an_undertrained_source_does_not_hold_training_back(lee, objective):
    source = Word2Vec(lee, sg=1, vector_size=24, epochs=1, workers=1)
    same = {"objective": objective, "workers": 1, "sample": 1e-3}
    started = PMIVec.start_from(source, lee, **same)
    fresh = PMIVec(lee, vector_size=24, **same)
    assert started.held_out_loss(lee) < 1.015 * fresh.held_out_loss(lee)


@pytest.mark.parametrize("kind", ["DBOW", "CBOW", "hierarchical softmax"])
def test_another_kind_of_model_gives_only_its_vectors(topics, kind):
    if kind == "DBOW":
        documents = [TaggedDocument(words, [number]) for number, words in enumerate(topics)]
        source = Doc2Vec(documents, dm=0, **SETTINGS | {"epochs": 1})
        assert source.sg and source.syn1neg.any()  # as in a skip-gram model
    elif kind == "CBOW":
        source = Word2Vec(topics, sg=0, **SETTINGS)
    else:
        source = Word2Vec(topics, sg=1, hs=1, negative=0, **SETTINGS)
    model = PMIVec.start_from(source)
    assert_same(model, PMIVec.start_from(source.wv))
    assert (model.corpus_count, model.window, model.min_count) == (0, 5, 5)
    with pytest.raises(UnknownWordError, match="no text has trained it"):
        model.pmi("a1", "a2")
