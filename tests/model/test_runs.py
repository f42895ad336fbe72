"""What callers see of a training run, and what is left when one goes wrong."""

import copy
import multiprocessing
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest
from checks import assert_same, assert_sound, purity, train
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_pmivec import PMIVec


class AfterEpoch(CallbackAny2Vec):
    def __init__(self, read):
        self.read, self.values = read, []

    def on_epoch_end(self, model):
        self.values.append(self.read(model))


def test_callbacks_and_counts_are_gensims(topics, small):
    class Recorder(list):
        def __getattr__(self, name):
            if not name.startswith("on_"):
                raise AttributeError(name)
            return lambda model: self.append(name)

    seen = []
    for kind in PMIVec, Word2Vec:
        model, calls = kind(topics, **small), Recorder()
        counts = train(model, [*topics, ["unknown"]], epochs=3, start_alpha=0.01, callbacks=[calls])
        seen.append((counts, calls, model.train_count, model.epochs, model.alpha))
    assert seen[0] == seen[1]


@pytest.mark.parametrize("totals", [{"total_examples": 600}, {"total_examples": None, "total_words": 7200}])
def test_the_rate_falls_in_a_straight_line(model, topics, totals):
    rates = AfterEpoch(lambda model: model.min_alpha_yet_reached)
    train(model, topics, epochs=4, start_alpha=0.05, end_alpha=0.01, callbacks=[rates], **totals)
    assert rates.values == pytest.approx([0.04, 0.03, 0.02, 0.01])


@pytest.mark.parametrize("total", [0, 1, 10**9])
def test_wrong_totals_keep_the_rate_in_range(topics, small, total):
    model, rates = PMIVec(**small), AfterEpoch(lambda model: model.min_alpha_yet_reached)
    model.build_vocab_from_freq({f"{topic}{n}": 180 for topic in "abcd" for n in range(10)})
    with pytest.warns(UserWarning, match="gave 600 sentences") if total else nullcontext():
        train(model, topics, total_examples=total, epochs=3, callbacks=[rates])
    assert len(rates.values) == 3
    assert all(0.0001 <= rate <= 0.025 for rate in rates.values)
    assert purity(model.wv) == 1


def test_the_loss_is_a_running_total_whatever_the_workers(topics, small):
    totals = [AfterEpoch(PMIVec.get_latest_training_loss) for _ in range(2)]
    for workers, total in zip((1, 4), totals, strict=True):
        model = PMIVec(
            topics * 5, **small
        )  # trained first, since racing threads start to learn a little later
        model.workers, model.loss_history = workers, []
        train(model, topics * 5, epochs=2, compute_loss=True, callbacks=[total])
        contexts = np.diff([0, *total.values]) / model.loss_history
        assert contexts == pytest.approx([3000 * 2 * sum((12 - d) * (6 - d) / 5 for d in range(1, 6))] * 2)
    assert totals[0].values == pytest.approx(totals[1].values, rel=0.03)


def test_the_running_total_keeps_growing_when_large(model, topics):
    class Head(CallbackAny2Vec):
        def on_train_begin(self, model):
            model.running_training_loss = 2.0**40

    train(model, topics[:1], compute_loss=True, callbacks=[Head()])
    assert model.get_latest_training_loss() > 2**40


def test_queries_inside_a_callback_use_current_norms(topics, small):
    itself = AfterEpoch(lambda model: model.wv.most_similar([model.wv["a1"]])[0][1])
    PMIVec(topics, callbacks=[itself], **small)
    assert itself.values == pytest.approx([1, 1], abs=1e-5)


@pytest.mark.parametrize("fault", ["corpus", "callback", "interrupt"])
def test_a_failure_stops_every_thread_and_leaves_a_usable_model(model, topics, tmp_path, fault):
    def corpus():
        yield from topics * 9
        if fault == "corpus":
            raise ZeroDivisionError
        if fault == "interrupt":
            signal.raise_signal(signal.SIGINT)

    model.workers, threads = 3, threading.active_count()
    with pytest.raises(KeyboardInterrupt if fault == "interrupt" else ZeroDivisionError):
        model.train(corpus(), total_examples=5400, epochs=1, callbacks=[AfterEpoch(lambda model: 1 / 0)])
    assert threading.active_count() == threads
    model.save(tmp_path / "m")
    model = PMIVec.load(tmp_path / "m")
    assert_sound(model)
    assert train(model, topics) == (7200, 7200)


def test_ctrl_c_cuts_short_a_batch_that_would_take_minutes(topics, small, ctrl_c_soon):
    model = PMIVec(**small | {"vector_size": 4096, "shared_negatives": 1024, "shuffle": False})
    model.build_vocab(topics)
    text = [["a1", "a2"] * 500_000]
    started = time.process_time()
    with pytest.raises(KeyboardInterrupt):
        ctrl_c_soon.start()
        train(model, text)
    assert time.process_time() - started < 5
    assert_sound(model)


def test_two_models_train_at_once(topics, small, model):
    with ThreadPoolExecutor(2) as pool:
        for other in pool.map(partial(PMIVec, **small), [topics] * 4):
            assert_same(other, model)


@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_a_seed_gives_the_same_vectors_in_another_process(topics, topics_file, small, monkeypatch, method):
    monkeypatch.setenv("PYTHONHASHSEED", "123")
    with multiprocessing.get_context(method).Pool(1) as pool:
        for corpus in [topics], [None, topics_file]:
            theirs = pool.apply_async(PMIVec, corpus, small | {"seed": 5}).get(timeout=120)
            assert_same(PMIVec(*corpus, seed=5, **small), theirs)
            assert not np.allclose(PMIVec(*corpus, seed=6, **small).wv.vectors, theirs.wv.vectors)


def test_64_workers_finish_a_tiny_corpus(topics, small):
    assert purity(PMIVec(topics, batch_words=30, **small | {"workers": 64}).wv) == 1


SENTENCES = st.lists(st.lists(st.integers(0, 25), max_size=70), max_size=6).map(lambda rest: [[0, 1], *rest])
SETTINGS = st.fixed_dictionaries(
    {
        "vector_size": st.integers(2, 70),
        "window": st.integers(1, 60),
        "negative": st.integers(1, 12),
        "shared_negatives": st.integers(2, 70),
        "workers": st.integers(1, 3),
        "batch_words": st.integers(1, 200),
        "objective": st.sampled_from(["calibrated", "paper"]),
        "sample": st.sampled_from([0, 0.01, "auto"]),
        "init_angle": st.floats(1, 180),
        "shrink_windows": st.booleans(),
    }
)
CALLS = st.sampled_from(["build", "update", "train", "train", "reload", "copy", "sort"])


# Some draws deserve these warnings.
@pytest.mark.filterwarnings("ignore:PMIVec learned next to nothing", "ignore:the corpus gave")
@settings(max_examples=60)
@given(SETTINGS, SENTENCES, st.lists(st.tuples(CALLS, SENTENCES), max_size=6))
def test_any_sequence_of_calls_leaves_a_sound_model(tmp_path, chosen, first, calls):
    model = PMIVec(first, min_count=1, epochs=2, **chosen)
    for call, sentences in calls:
        if call in ("build", "update"):
            model.build_vocab(sentences, update=call == "update")
        elif call == "train":
            train(model, sentences, epochs=2)
        elif call == "reload":
            model.save(tmp_path / "m", sep_limit=0)
            model = PMIVec.load(tmp_path / "m", mmap="r")
        elif call == "copy":
            model = copy.deepcopy(model)
        else:
            model.wv.sort_by_descending_frequency()
        assert_sound(model)
