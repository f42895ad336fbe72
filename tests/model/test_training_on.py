"""Training a model that knows something already."""

import numpy as np
import pytest
from checks import assert_same, purity, train
from gensim.models import KeyedVectors

from gensim_pmivec import PMIVec


@pytest.mark.parametrize(
    "how", [{"workers": 1}, {"workers": 2}, {"workers": 2, "deterministic": True}], ids=str
)
def test_a_word_that_the_new_text_lacks_does_not_move(lee, how):
    model = PMIVec(lee, vector_size=24, epochs=2, **how)
    model.wv.add_vectors(["<pad>"], np.zeros((1, 24)))
    model.build_vocab(lee[:20], update=True)
    before = model.wv.vectors.copy(), model.syn1neg.copy()
    train(model, lee[:20], epochs=5)
    present = {word for sentence in lee[:20] for word in sentence}
    for old, new in zip(before, (model.wv.vectors, model.syn1neg), strict=True):
        assert (old != new).any(axis=1).tolist() == [word in present for word in model.wv.index_to_key]
    assert not model.wv["<pad>"].any()


@pytest.mark.parametrize("length", [1, 3, 6])
def test_imported_vectors_are_refined_and_not_forgotten(tmp_path, length):
    random, letters = np.random.default_rng(0), "abcdefghijklmnopqrst"
    vectors = np.repeat(random.normal(size=(20, 50)), 15, axis=0) + 0.6 * random.normal(size=(300, 50))
    known = KeyedVectors(50)
    vectors *= length / np.linalg.norm(vectors, axis=1, keepdims=True)
    known.add_vectors([f"{letter}{number}" for letter in letters for number in range(15)], vectors)
    known.save_word2vec_format(tmp_path / "known")
    groups = np.where(
        random.random((200, 6)) < 0.3, random.integers(20, size=(200, 6)), random.integers(20, size=(200, 1))
    )
    baskets = [[f"{letters[group]}{random.integers(15)}" for group in basket] for basket in groups]
    model = PMIVec(vector_size=50, min_count=1, workers=1)
    model.build_vocab(baskets)
    model.wv.intersect_word2vec_format(tmp_path / "known", lockf=1)
    train(model, baskets, epochs=5)
    assert purity(model.wv) == 1
    assert (model.wv.vectors != known[model.wv.index_to_key]).any(axis=1).all()


def test_the_scale_of_given_counts_does_not_matter(lee):
    def trained(scale):
        model = PMIVec(vector_size=12, workers=1, min_count=1)
        model.build_vocab_from_freq({word: int(count) * scale for word, count in counts})
        train(model, lee, epochs=2)
        return model

    counts = list(zip(*np.unique(np.concatenate(lee), return_counts=True), strict=True))
    assert_same(trained(1), trained(2**16))


def test_after_long_training_new_text_teaches_new_words_and_moves_old_ones(topics):
    model = PMIVec(topics * 10, vector_size=12, epochs=10, workers=1)
    new = [
        [*words, "b-new", "a1"] if words[0][0] == "b" else [w for w in words if w != "a1"] for words in topics
    ]
    model.build_vocab(new, update=True)
    train(model, new, epochs=5)
    for word in "b-new", "a1":
        assert sum(near[0] == "b" for near, _ in model.wv.most_similar(word)) >= 9
