"""A model whose settings, vectors or vocabulary were changed answers rightly, or refuses."""

import copy
import pickle
from functools import partial

import numpy as np
import pytest
from checks import assert_same, assert_sound, train
from gensim.models.callbacks import CallbackAny2Vec

from gensim_pmivec import PMIVec, comparison, evaluation
from gensim_pmivec._core.settings import SETTINGS

FOLLOWED = {
    "window": 2, "negative": 9, "shared_negatives": 8, "ns_exponent": 0.1, "alpha": 0.05, "min_alpha": 0.01,
    "pair_weight": 0.2, "shrink_windows": False, "deterministic": True, "batch_words": 500, "sample": 0.01,
    "cache_corpus": False, "workers": 1, "epochs": 3, "shuffle": True,
}  # fmt: skip
REFUSED = {"objective": "calibrated", "vector_size": 9, "init_angle": 90}
FOR_THE_VOCABULARY = {"min_count": 170, "max_final_vocab": 30, "max_vocab_size": 1000, "seed": 5}


def test_every_setting_is_in_one_of_the_lists():
    assert (FOLLOWED | REFUSED | FOR_THE_VOCABULARY).keys() == SETTINGS.keys()


@pytest.mark.parametrize(("name", "value"), [*FOLLOWED.items(), ("sample", "auto")])
def test_a_setting_that_is_assigned_later_is_followed(topics, small, name, value):
    late = PMIVec(**small)
    late.build_vocab(topics)
    setattr(late, name, value)
    train(late, topics, epochs=late.epochs)
    assert_same(late, PMIVec(topics, **small | {name: value}))


@pytest.mark.parametrize(("name", "value"), [*(REFUSED | FOR_THE_VOCABULARY).items(), ("sample", "auto")])
def test_any_setting_is_followed_by_a_new_vocabulary(topics, small, name, value):
    late = PMIVec(topics, **small | {"objective": "paper"})
    setattr(late, name, value)
    late.build_vocab(topics)
    train(late, topics, epochs=2)
    assert_same(late, PMIVec(topics, **small | {"objective": "paper", name: value}))
    assert late.wv.vector_size == late.vector_size


@pytest.mark.parametrize(("name", "value"), REFUSED.items())
def test_weights_refuse_a_setting_that_they_were_not_made_for(topics, small, name, value):
    model = PMIVec(**small, objective="paper")
    model.build_vocab(topics)
    setattr(model, name, value)
    model = pickle.loads(pickle.dumps(model))
    for use in (
        lambda: train(model, topics),
        lambda: model.pmi("a1", "a2"),
        lambda: model.build_vocab([["new"]], update=True),
    ):
        with pytest.raises(ValueError, match=f"made for {name}=.*init_weights"):
            use()
    assert len(model.wv) == 40
    model.init_weights()
    train(model, topics)
    assert_sound(model)


def test_a_later_seed_decides_the_draws(model, topics):
    others = [copy.deepcopy(model) for _ in range(3)]
    for other, seed in zip(others, (7, 7, 8), strict=True):
        other.seed = seed
        train(other, topics)
    assert_same(others[0], others[1])
    assert not np.array_equal(others[0].wv.vectors, others[2].wv.vectors)


@pytest.mark.parametrize("epochs", [2, 6])
def test_a_callback_may_change_the_number_of_epochs(topics, small, epochs):
    class Planner(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.epochs = epochs

    model = PMIVec(topics, callbacks=[Planner()], **small | {"epochs": 4})
    assert (len(model.loss_history), model.min_alpha_yet_reached) == (epochs, pytest.approx(model.min_alpha))


def test_another_algorithm_that_is_assigned_later_gets_the_same_warning(model, topics):
    model.sg, model.hs = 0, 1
    with pytest.warns(UserWarning, match="ignores sg=0 and hs=1"):
        train(model, topics)


@pytest.mark.parametrize(
    "then",
    [
        lambda model, topics: train(model, topics[:2]),
        lambda model, topics: model.build_vocab([[f"new{n}" for n in range(500)]], update=True),
        lambda model, topics: model.wv.add_vectors(["padding"], np.zeros((1, 12))),
        lambda model, topics: model.wv.vectors[0].fill(0),
    ],
)
def test_normalised_vectors_never_pass_for_the_trained_ones(model, topics, then):
    model.wv.unit_normalize_all()
    then(model, topics)
    for each in model, pickle.loads(pickle.dumps(model)):
        for ask in (
            partial(each.most_associated, "a1"),
            partial(each.predict_output_word, ["a1"]),
            partial(each.pmi, ["a1"], ["a1"]),
        ):
            with pytest.raises(RuntimeError, match="normalised in place"):
                ask()
        train(each, topics)
    model.init_weights()
    train(model, topics)
    assert model.pmi("a1", "a2") > 0


def test_unit_vectors_are_a_fair_start_for_a_new_model(model, topics, small):
    new = PMIVec(**small)
    new.build_vocab(topics)
    new.wv.vectors[:] = model.wv.get_normed_vectors()
    train(new, topics, epochs=5)
    assert new.pmi("a1", "a2") > 0 > new.pmi("a1", "b2")


def test_an_item_is_never_taken_for_a_row_or_for_its_digits(small):
    model = PMIVec([[100 + n for n in range(10)], ["1", "2"]] * 50, **small)
    assert model.predict_output_word([7]) is None
    assert model.predict_output_word([7, 101]) == model.predict_output_word([101])
    for text in "12", b"12":
        with pytest.raises(TypeError, match="list of words"):
            model.predict_output_word(text)


def test_the_commonest_words_include_those_of_an_update(model, monkeypatch):
    later = [["w", "x", "y", "z", "A1"] * 9] * 99
    model.build_vocab(later, update=True)
    train(model, later)
    assert evaluation.analogy_accuracy(model.wv, [tuple("wxyz")], restrict_vocab=5).covered == 1
    assert evaluation.analogy_accuracy(model.wv, [("a2", "a3", "b1", "b2")], restrict_vocab=5).covered == 0
    pairs = [("a1", word, rating) for rating, word in enumerate(["w", "b1", "c1", "a2"])]
    folded = evaluation.word_similarity(model.wv, pairs)
    cased = evaluation.word_similarity(model.wv, [("A1", *pair[1:]) for pair in pairs], case_sensitive=True)
    assert folded.value == cased.value
    monkeypatch.setattr(evaluation._evaluate, "PMI_WORDS", 5)
    assert evaluation.evaluate(model.wv, corpus=later).scores["Corpus PMI, Pearson"].covered == 10


def test_comparisons_take_callbacks_as_the_model_does(topics, small):
    class Counter(CallbackAny2Vec):
        runs = 0

        def on_train_end(self, model):
            self.runs += 1

    assert len(comparison.compare(topics, topics, callbacks=None, **small).table()) == 40
    comparison.stability(topics, runs=2, callbacks=iter([counter := Counter()]), **small)
    assert counter.runs == 2
