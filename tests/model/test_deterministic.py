import threading

import pytest
from checks import assert_same, assert_sound, purity, train
from gensim.models.callbacks import CallbackAny2Vec
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_pmivec import PMIVec
from gensim_pmivec._core import hyperparameters
from gensim_pmivec._training import threads
from gensim_pmivec.callbacks import Checkpoint


@pytest.fixture(autouse=True)
def many_threads_and_tiles(monkeypatch):
    """As on a large corpus and a large machine."""
    monkeypatch.setattr(threads, "usable_cores", lambda: 64)
    monkeypatch.setattr(hyperparameters, "WORDS_FOR_A_TILE", 200)


def test_any_number_of_workers_gives_the_same_model(lee):
    first, *others = (
        PMIVec(lee, vector_size=20, epochs=2, workers=n, deterministic=True) for n in (1, 2, 3, 64)
    )
    for other in others:
        assert_same(other, first)
        assert other.loss_history == first.loss_history


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.integers(0, 40), min_size=2, max_size=120), min_size=5, max_size=30),
    st.integers(2, 40), st.integers(1, 70), st.integers(2, 40), st.integers(1, 500), st.integers(2, 7),
)  # fmt: skip
def test_any_shape_of_batch_does(sentences, vector_size, window, shared_negatives, batch_words, workers):
    chosen = {"vector_size": vector_size, "window": window, "shared_negatives": shared_negatives, "epochs": 2}
    chosen |= {"batch_words": batch_words, "min_count": 1, "deterministic": True}
    model = PMIVec(sentences, workers=workers, **chosen)
    assert_sound(model)
    assert_same(model, PMIVec(sentences, workers=1, **chosen))


def test_a_run_may_be_resumed_with_other_workers(topics, topics_file, small, tmp_path):
    class Crash(CallbackAny2Vec):
        def on_epoch_end(self, model):
            if len(model.loss_history) == 2:
                raise InterruptedError

    topics_file.write_text(topics_file.read_text() * 30)
    chosen = small | {"corpus_file": topics_file, "deterministic": True, "epochs": 3}
    with pytest.raises(InterruptedError):
        PMIVec(callbacks=[Checkpoint(tmp_path / "run"), Crash()], **chosen | {"workers": 2})
    resumed = PMIVec.resume(tmp_path / "run", corpus_file=topics_file, workers=5)
    assert_same(resumed, PMIVec(**chosen))
    assert purity(resumed.wv) == 1


def test_bad_bytes_that_a_worker_meets_are_named(model, topics_file):
    topics_file.write_bytes(topics_file.read_bytes() * 99 + b"\xff\n" + topics_file.read_bytes() * 99)
    model.deterministic, model.workers, before = True, 4, threading.active_count()
    with pytest.raises(ValueError, match=topics_file.name):
        model.train(corpus_file=topics_file, total_words=10**6, epochs=1)
    assert threading.active_count() == before


def test_a_corpus_error_and_ctrl_c_stop_every_thread(model, topics, ctrl_c_soon):
    def broken():
        yield from topics * 9
        raise ZeroDivisionError

    model.deterministic, model.workers, before = True, 4, threading.active_count()
    with pytest.raises(ZeroDivisionError):
        model.train(broken(), total_examples=5400, epochs=1)
    with pytest.raises(KeyboardInterrupt):
        ctrl_c_soon.start()
        train(model, [*topics[:99], ["a1", "a2"] * 10**6], epochs=10**6)
    ctrl_c_soon.join()
    assert threading.active_count() == before
    assert_sound(model)
