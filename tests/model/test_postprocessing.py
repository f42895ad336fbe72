"""What the end of a run does to `wv`, and what it must leave alone."""

import copy

import numpy as np
import pytest
from checks import assert_sound, train
from scipy.stats import spearmanr

from gensim_pmivec import PMIVec
from gensim_pmivec._core.hyperparameters import RARITY_LENGTH


@pytest.fixture
def news(lee_model):
    return copy.deepcopy(lee_model)


def kept_neighbours(before, after):
    near = (
        [set(dict(wv.most_similar(key))) for key in before.index_to_key[:500:2]] for wv in (before, after)
    )
    return np.mean([len(one & other) / 10 for one, other in zip(*near, strict=True)])


def test_the_last_coordinate_says_how_rare_a_word_is(news):
    rarity, lengths = news.wv.vectors[:, -1], np.linalg.norm(news.wv.vectors[:, :-1], axis=1)
    counts = news.wv.expandos["count"]
    expected = np.log(counts.max() / counts)
    expected *= RARITY_LENGTH * np.minimum(lengths, np.median(lengths)) / expected.max()
    np.testing.assert_allclose(rarity, expected, atol=1e-5)


def test_it_has_no_part_in_pmi_or_in_training(news, lee):
    other = copy.deepcopy(news)
    other.wv.vectors[:, -1] = 0
    assert other.pmi("west", "bank") == news.pmi("west", "bank")
    for model in news, other:
        train(model, lee)
    np.testing.assert_array_equal(other.syn1neg, news.syn1neg)


@pytest.mark.parametrize("change", [{"vector_size": 16}, {"objective": "paper"}])
def test_a_small_size_and_the_papers_objective_train_every_coordinate(lee, change):
    model = PMIVec(lee, workers=1, **{"vector_size": 40} | change)
    assert model.syn1neg[:, -1].all()
    assert abs(spearmanr(model.wv.vectors[:, -1], model.wv.expandos["count"])[0]) < 0.9


def test_locked_absent_and_added_vectors_stay_exactly_as_they_are(news, lee):
    news.wv.add_vectors(["<pad>", "<given>"], [np.zeros(40), np.arange(40)])
    news.update_weights()
    news.wv.vectors_lockf[:50], before = 0, news.wv.vectors.copy()
    train(news, lee[:20], epochs=3)
    met = {word for story in lee[:20] for word in story}
    still = np.array([row < 50 or word not in met for row, word in enumerate(news.wv.index_to_key)])
    np.testing.assert_array_equal(news.wv.vectors[still], before[still])
    assert (news.wv.vectors != before).any(axis=1)[~still].mean() > 0.95
    assert_sound(news)


def test_a_small_update_moves_the_neighbours_little(news, lee):
    before = copy.deepcopy(news.wv)
    train(news, lee[:3], start_alpha=0.001)
    assert kept_neighbours(before, news.wv) > 0.97


def test_a_skip_gram_model_keeps_its_neighbours(lee, lee_skip_gram):
    model = PMIVec.start_from(lee_skip_gram, workers=1)
    train(model, lee)
    assert kept_neighbours(lee_skip_gram.wv, model.wv) > 0.75
