import copy

import numpy as np
import pytest
from checks import assert_same, assert_sound
from gensim.models import KeyedVectors, Word2Vec

from gensim_pmivec import PMIVec


@pytest.fixture(scope="module")
def given(topics):
    return Word2Vec(topics, sg=1, vector_size=12, epochs=10, sample=0, workers=1).wv


@pytest.fixture(scope="module")
def text(topics):
    """It lacks topics c and d, and has a new word."""
    return [["a-new" if word == "a1" else word for word in words] for words in topics if words[0][0] in "ab"]


def test_absent_words_keep_their_cosines_and_new_words_land_among_old_ones(given, text):
    before = given.vectors.copy()
    model = PMIVec.start_from(given, iter(text), workers=1)
    assert model.wv.index_to_key == [*given.index_to_key, "a-new"] and (given.vectors == before).all()
    assert model.wv.similarity("c1", "d2") == pytest.approx(given.similarity("c1", "d2"), abs=1e-5)
    assert {word[0] for word, _ in model.wv.most_similar("a-new")} == {"a"}
    assert model.wv.most_similar("a1", topn=1)[0][0][0] == "a"
    assert model.pmi("a2", "a3") > 0 > model.pmi("a2", "b3")
    assert {word for word, _ in model.most_associated("a2", 99)}.isdisjoint(["a1", "c1"])
    with pytest.raises(KeyError, match="'c1' has a vector but no PMI"):
        model.pmi("a2", "c1")
    assert_sound(model)


def test_one_of_our_models_is_updated_whole(model, text, tmp_path):
    model.save(tmp_path / "model")
    expected = copy.deepcopy(model)
    expected.update(text)
    for source in model, tmp_path / "model":
        assert_same(PMIVec.start_from(source, text), expected)
    assert "a-new" not in model.wv and len(PMIVec.start_from(model, limit=9).wv) == 9
    with pytest.raises(ValueError, match="objective='calibrated'"):
        PMIVec.start_from(model, objective="paper")


def test_conflicts_are_named_before_training(given, text):
    with pytest.raises(ValueError, match="12 dimensions, so vector_size cannot be 100"):
        PMIVec.start_from(given, text, vector_size=100)
    with pytest.raises(ValueError, match="none of the given words"):
        PMIVec.start_from(given, [[1, 2, 3]] * 9)
    for change, cause in (str.upper, "cased"), ("{},".format, "split"):
        with pytest.warns(UserWarning, match=f"lack 8% of the text.*{cause} otherwise"):
            PMIVec.start_from(given, [[change(first), *rest] for first, *rest in text])
    cased = KeyedVectors(12)
    cased.add_vectors([word.replace("c", "C") for word in given.index_to_key], np.array(given.vectors))
    with pytest.warns(UserWarning, match="have capitals.*the text has none"):
        PMIVec.start_from(cased, text)
