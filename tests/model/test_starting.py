import copy

import numpy as np
import pytest
from checks import assert_same, assert_sound, purity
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


def test_build_vocab_keeps_the_given_vectors(given, text):
    model = PMIVec.start_from(given, workers=1)
    model.build_vocab(text)
    model.train(text, total_examples=len(text), total_words=model.corpus_total_words, epochs=model.epochs)
    assert_same(model, PMIVec.start_from(given, text, workers=1))


def test_the_counts_can_be_read_back(given, text, tmp_path):
    model, paths = PMIVec.start_from(given, text), (tmp_path / "vectors.txt", tmp_path / "counts.txt")
    model.wv.save_word2vec_format(*map(str, paths))
    again = KeyedVectors.load_word2vec_format(*map(str, paths))
    assert again.get_vecattr("a-new", "count") == sum(words.count("a-new") for words in text)
    spelled = model.subword_vectors()
    assert spelled.similarity("c1", "d2") == pytest.approx(given.similarity("c1", "d2"), abs=1e-5)
    assert (np.diff(spelled.expandos["count"]) <= 0).all()


@pytest.fixture(scope="module")
def shelves():
    """Sessions of 400 items on 20 shelves, and good vectors for these and many other items."""
    random = np.random.default_rng(0)
    names = np.array([[f"{chr(97 + shelf)}{n}" for n in range(20)] for shelf in range(20)])
    sessions = [random.choice(names[shelf], 4).tolist() for shelf in random.integers(20, size=1500)]
    good = KeyedVectors(32)
    vectors = random.normal(size=(20, 1, 32)) + 0.5 * random.normal(size=(20, 20, 32))
    good.add_vectors(names.ravel().tolist(), vectors.reshape(-1, 32))
    good.add_vectors([f"z{n}" for n in range(10_000)], random.normal(size=(10_000, 32)))
    return sessions, good


@pytest.mark.parametrize("fault", ["untrained", "undertrained"])
@pytest.mark.parametrize("first", [0, 3])
def test_a_poor_source_does_not_hold_training_back(shelves, fault, first):
    sessions, source = shelves[0], copy.deepcopy(shelves[1])
    if fault == "untrained":
        source.vectors = np.random.default_rng(1).permutation(source.vectors)
    else:
        source.vectors[:, 2:] *= 0.001
    model = PMIVec.start_from(source, sessions[:first] or None, workers=1)
    model.update(sessions)
    model.drop(source.index_to_key[400:])
    assert purity(model.wv) >= purity(PMIVec(sessions, vector_size=32, workers=1).wv) - 0.02


def test_a_good_source_is_kept_through_a_text_too_small_to_teach_it(shelves):
    sessions, source = shelves
    model = PMIVec.start_from(source, sessions[:100], workers=1)
    before, after = source.get_normed_vectors()[:400], model.wv.get_normed_vectors()[:400]
    assert np.einsum("ij,ij->i", before, after).mean() > 0.95


def test_training_recovers_from_undertrained_vectors(lee):
    source, fresh = Word2Vec(lee, epochs=1, workers=1), PMIVec(lee, workers=1)
    started = PMIVec.start_from(source.wv, lee, workers=1)
    assert started.held_out_loss(lee) < 1.035 * fresh.held_out_loss(lee)
