import pickle

import pytest
from checks import assert_same, train
from gensim.models.callbacks import CallbackAny2Vec

from gensim_pmivec import PMIVec
from gensim_pmivec.callbacks import EarlyStopping


def test_it_stops_a_model_that_overfits(lee, small):
    stopping = EarlyStopping(lee[20:60], patience=2)
    watcher, seen = CallbackAny2Vec(), []
    watcher.on_epoch_end = lambda model: seen.append(model.held_out_loss(lee[20:60]))
    model = PMIVec(lee[:20], callbacks=[stopping, watcher], **small | {"epochs": 60, "vector_size": 32})
    assert stopping.stopped
    assert len(stopping.losses) == len(model.loss_history) < 60
    assert min(stopping.losses) == stopping.losses[-3]
    assert stopping.losses == seen
    assert model.loss_history[-1] < model.loss_history[-3]


def test_watching_changes_nothing(topics, topics_file, small, model):
    stopping = EarlyStopping(corpus_file=topics_file, patience=5)
    assert_same(PMIVec(topics, callbacks=[stopping], **small), model)
    assert (len(stopping.losses), stopping.stopped) == (2, False)


@pytest.mark.parametrize(
    ("losses", "rule", "epochs", "stopped"),
    [
        ([5, 4, 4, 1], {}, 3, True),
        ([5, 4, 3, 3], {}, 4, False),
        ([5, 6, 4, 5, 4.5, 1], {"patience": 2}, 5, True),
        ([5, 4.7, 1], {"min_delta": 0.5}, 2, True),
        ([5, 4.7, 4.4, 4.1, 3.8], {"min_delta": 0.5, "patience": 2}, 5, False),
    ],
)
def test_the_rule(model, topics, monkeypatch, losses, rule, epochs, stopped):
    monkeypatch.setattr(
        PMIVec, "held_out_loss", lambda model, *text: [9, *losses][len(model.loss_history) - 2]
    )
    stopping = EarlyStopping(topics, **rule)
    train(model, topics, epochs=len(losses), callbacks=[stopping])
    assert (stopping.losses, stopping.stopped) == (losses[:epochs], stopped)


def test_each_run_starts_afresh(model, topics):
    stopping = EarlyStopping(topics, min_delta=99)
    train(model, topics, epochs=5, callbacks=[stopping])
    assert (len(stopping.losses), stopping.stopped, model.epochs) == (2, True, 5)
    train(model, topics, epochs=1, callbacks=[stopping])
    assert (len(stopping.losses), stopping.stopped) == (1, False)


def test_stopping_does_not_hide_divergence(model, topics):
    stopping = EarlyStopping(topics, min_delta=99)
    with pytest.raises(RuntimeError, match="diverged"):
        train(model, topics * 5, epochs=9, start_alpha=1000, callbacks=[stopping])
    assert stopping.stopped


@pytest.mark.parametrize("text", [[], [["unknown", "words"]], [["a1"], ["a2"]]])
def test_useless_text_fails_before_any_epoch(model, topics, text):
    before = pickle.loads(pickle.dumps(model))
    with pytest.raises(ValueError, match="held-out text: no sentence"):
        train(model, topics, callbacks=[EarlyStopping(text)])
    assert_same(model, before)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({}, TypeError, "give the corpus"),
        ({"sentences": iter([["a"]])}, TypeError, "only once"),
        ({"corpus_file": "missing.txt"}, TypeError, "missing.txt"),
        ({"sentences": [], "patience": 0}, ValueError, "patience"),
        ({"sentences": [], "min_delta": float("nan")}, ValueError, "min_delta"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        EarlyStopping(**arguments)
