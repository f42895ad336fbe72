import numpy as np
import pytest
from checks import assert_sound, purity, train
from gensim.models import KeyedVectors, Word2Vec

import gensim_pmivec
from gensim_pmivec import PMIVec
from gensim_pmivec._core.objective import OBJECTIVES
from gensim_pmivec._core.weights import PAIR_LOG_Z
from gensim_pmivec.evaluation import corpus_pmi, pmi_correlation


@pytest.mark.parametrize("objective", ["calibrated", "paper"])
@pytest.mark.parametrize("workers", [1, 3])
def test_planted_topics_are_recovered_and_the_loss_falls(topics, objective, workers):
    model = PMIVec(topics * 3, workers=workers, objective=objective, epochs=10, compute_loss=True)
    assert type(model.wv) is KeyedVectors
    assert isinstance(model, Word2Vec)
    assert purity(model.wv) == purity(model.word_vectors) == 1
    assert len(model.loss_history) == 10
    chance = OBJECTIVES[objective].baseline_loss(model.negative, model.pair_weight)
    assert model.loss_history[-1] < min(model.loss_history[0], 0.8 * chance)  # the first epoch learns most
    assert_sound(model)


@pytest.mark.parametrize("name", gensim_pmivec.available_instruction_sets())
def test_each_instruction_set_can_be_chosen(name, topics, small, model):
    fastest = gensim_pmivec.get_instruction_set()
    assert fastest == gensim_pmivec.available_instruction_sets()[0]
    gensim_pmivec.set_instruction_set(name)
    try:
        assert gensim_pmivec.get_instruction_set() == name
        other = PMIVec(topics, **small)
    finally:
        gensim_pmivec.set_instruction_set(fastest)
    np.testing.assert_allclose(other.wv.vectors, model.wv.vectors, atol=0.01)
    assert np.array_equal(other.wv.vectors, model.wv.vectors) == (name == fastest)


def test_an_unknown_instruction_set_is_refused():
    with pytest.raises(ValueError, match="portable, but not 'sse'"):
        gensim_pmivec.set_instruction_set("sse")


@pytest.mark.parametrize(
    "change",
    [{"vector_size": size} for size in (7, 300, 1024)]
    + [{"window": 1}, {"window": 10_000}, {"negative": 1}, {"negative": 50}, {"pair_weight": 0}]
    + [{"shared_negatives": 2}, {"shrink_windows": False}, {"ns_exponent": -0.5}, {"init_angle": 180}],
    ids=str,
)
def test_settings_in_real_use_learn(topics, small, change):
    model = PMIVec(topics, **small | change | {"epochs": 5})
    assert purity(model.wv) == 1
    assert_sound(model)


def agreement_with_pmi(sentences, **settings):
    model = PMIVec(sentences, vector_size=48, workers=1, **settings)
    truth = corpus_pmi(sentences, model.wv.index_to_key, window=model.window)
    return pmi_correlation(model.wv, truth).value


def test_other_negatives_learn_nearly_as_well_as_the_default(lee):
    default = agreement_with_pmi(lee, negative=5)
    assert default > 0.5
    for negative in 1, 30:
        assert agreement_with_pmi(lee, negative=negative) > default - 0.05, negative


def test_a_wide_window_learns_the_pmi_of_that_window(lee):
    assert agreement_with_pmi(lee, window=100) > 0.45


def test_the_fewest_shared_negatives_stay_stable_through_a_long_run(lee):
    model = PMIVec(lee, shared_negatives=2, epochs=20, workers=1)
    assert model.loss_history[-1] < 0.95 * model.loss_history[0]
    assert_sound(model)


def test_two_dimensions_learn(topics, small):
    assert purity(PMIVec(topics, **small | {"vector_size": 2, "epochs": 10}).wv) > 0.7


@pytest.mark.parametrize("objective", ["calibrated", "paper"])
@pytest.mark.parametrize(("symbols", "window"), [(4, 5), (4, 100), (50, 5), (50, 100), (50, 10_000)])
def test_few_symbols_and_wide_windows_are_stable(symbols, window, objective, small):
    """On random symbols there is nothing to learn, so PMI is 0 and the loss is that of chance."""
    sentences = np.random.default_rng(0).integers(symbols, size=(40, 300)).tolist()
    model = PMIVec(**small | {"window": window, "objective": objective})
    model.build_vocab(sentences)
    chance = model.held_out_loss(sentences)
    train(model, sentences, epochs=2)
    assert model.held_out_loss(sentences) == pytest.approx(chance, rel=0.05)
    assert abs(model.pmi(range(symbols - 1), range(1, symbols))).max() < (0.1 if symbols == 4 else 0.35)
    usual = 2 * np.log(symbols) if objective == "paper" else 0
    assert abs(model._state.weights.scalars[:, PAIR_LOG_Z] - usual).max() < 3


@pytest.mark.parametrize(("dims", "angle"), [(2, 30), (3, 5), (100, 30), (100, 120)])
def test_start_vectors_are_within_the_angle(lee, dims, angle):
    model = PMIVec(vector_size=dims, init_angle=angle, objective="paper")
    model.build_vocab(lee[:60])
    unit = np.vstack([model.wv.get_normed_vectors(), model.syn1neg])
    assert 0.6 * angle < np.degrees(np.arccos((unit @ unit.T).min())) < angle + 0.01
    assert_sound(model)


def test_held_out_loss_tells_fitting_text_from_shuffled(model, topics):
    shuffled = np.random.default_rng(0).permutation(np.ravel(topics)).reshape(-1, 12).tolist()
    train(model, topics, epochs=10, compute_loss=True)
    before = model.wv.vectors.copy()
    assert model.held_out_loss(topics) == pytest.approx(model.loss_history[-1], rel=0.05)
    assert model.held_out_loss(shuffled) > 1.5 * model.held_out_loss(topics)
    np.testing.assert_array_equal(model.wv.vectors, before)
    with pytest.raises(ValueError, match="two known words"):
        model.held_out_loss([["nothing", "known"]])


def test_starting_from_skip_gram_beats_starting_from_nothing(lee, lee_skip_gram):
    source = lee_skip_gram
    before = source.wv.vectors.copy()
    same = {"workers": 1, "sample": source.sample}  # since the loss depends on the subsampling
    warm, cold = PMIVec.start_from(source, **same), PMIVec(vector_size=40, **same)
    assert warm.wv.index_to_key == source.wv.index_to_key
    assert_sound(warm)
    cold.build_vocab(lee)
    train(warm, lee), train(cold, lee)
    assert warm.held_out_loss(lee) < cold.held_out_loss(lee) - 0.1
    np.testing.assert_array_equal(source.wv.vectors, before)
