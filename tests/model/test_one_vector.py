"""A word has one trained row, and post-processing loses nothing of it."""

import copy
import io
import pickle
import signal
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from checks import assert_same, train
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from gensim_pmivec import PMIVec, RandomWalks
from gensim_pmivec._core.postprocessing import Transform

SETTINGS = {"vector_size": 40, "workers": 1}


def built(text, **settings):
    model = PMIVec(**SETTINGS | settings)
    model.build_vocab(text)
    return model


def lengths(vectors):
    return np.linalg.norm(vectors, axis=1)


def train_epochs(model, text, numbers):
    """These epochs of ten, each in a call of its own."""
    rates = np.linspace(0.025, 0.0001, 11)
    for number in numbers:
        train(model, text, start_alpha=rates[number], end_alpha=rates[number + 1])


def assert_alike(model, other):
    np.testing.assert_allclose(lengths(model.wv.vectors), lengths(other.wv.vectors), rtol=0.03)
    assert (model.wv.get_normed_vectors() * other.wv.get_normed_vectors()).sum(axis=1).min() > 0.999


def test_ten_calls_give_the_vectors_of_one(lee, lee_model):
    train_epochs(model := built(lee), lee, range(10))
    assert_alike(model, lee_model)


def test_so_does_a_run_that_goes_on_after_ctrl_c(lee, lee_model):
    class Interrupt(CallbackAny2Vec):
        def on_epoch_begin(self, model):
            if len(model.loss_history) == 4:
                raise KeyboardInterrupt

    model = built(lee)
    with pytest.raises(KeyboardInterrupt):
        train(model, lee, epochs=10, callbacks=[Interrupt()])
    train_epochs(model, lee, range(4, 10))
    assert_alike(model, lee_model)


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_cannot_leave_the_vectors_half_post_processed(lee, monkeypatch):
    train(expected := built(lee), lee)
    forward, main = Transform.forward, threading.get_ident()

    def interrupted(self, rows, rarity):
        if len(rarity):
            signal.pthread_kill(main, signal.SIGINT)
        return forward(self, rows, rarity)

    monkeypatch.setattr(Transform, "forward", interrupted)
    model = built(lee)
    with pytest.raises(KeyboardInterrupt):
        train(model, lee)
    assert_same(model, expected)


def test_the_loss_does_not_jump_when_a_run_ends(lee):
    class Losses(CallbackAny2Vec, list):
        def on_epoch_end(self, model):
            self.append(model.held_out_loss(lee))
            if len(self) == 5:
                model.epochs = 5

    model = PMIVec(lee, epochs=6, callbacks=[losses := Losses()], **SETTINGS)
    assert model.wv.vectors[:, -1].any()
    assert model.held_out_loss(lee) == pytest.approx(losses[4], rel=1e-4)


def saved(model):
    model.save(file := io.BytesIO())
    return PMIVec.load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize("copied", [saved, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_save_from_another_thread_in_mid_epoch_is_whole(lee, lee_model, copied):
    model, copies = copy.deepcopy(lee_model), []

    def text():
        yield from lee[:50]
        with ThreadPoolExecutor(1) as pool:
            copies.append(pool.submit(copied, model).result())
        yield from lee[50:60]

    model.train(text(), total_examples=60, epochs=1)
    np.testing.assert_array_equal(copies[0].wv.vectors, lee_model.wv.vectors)
    assert copies[0].held_out_loss(lee) == pytest.approx(lee_model.held_out_loss(lee), rel=0.01)


def test_a_pickle_that_is_under_way_when_a_run_ends_is_whole(lee):
    has_begun, has_ended, model = threading.Event(), threading.Event(), built(lee)

    class SlowPickler(pickle.Pickler):
        def reducer_override(self, value):
            if type(value) is type(model.wv):
                has_begun.set()
                assert has_ended.wait(60)
            return NotImplemented

    class Begin(CallbackAny2Vec):
        def on_epoch_begin(self, model):
            if len(model.loss_history) == 9:
                self.loss, self.job = model.held_out_loss(lee), pool.submit(SlowPickler(file).dump, model)
                assert has_begun.wait(60)

    with ThreadPoolExecutor(1) as pool, io.BytesIO() as file:
        train(model, lee, epochs=10, callbacks=[begin := Begin()])
        has_ended.set()
        begin.job.result()
        assert pickle.loads(file.getvalue()).held_out_loss(lee) == begin.loss


def test_rarity_does_not_choose_a_rare_items_neighbours():
    random = np.random.default_rng(0)
    visits = [[f"hit-{item}" for item in random.zipf(1.3, 8) % 300] for _ in range(5000)]
    for niche in list(range(100)) * 3:
        visits.append([f"{niche}-{item}" for item in random.permutation(3)[:2]])
    wv = PMIVec(visits, min_count=1, workers=1).wv

    def share_in_own_niche():
        items = [item for item in wv.index_to_key if not item.startswith("hit")]
        return np.mean([wv.most_similar(item, topn=1)[0][0][:-2] == item[:-2] for item in items])

    with_rarity = share_in_own_niche()
    wv.vectors[:, -1], wv.norms = 0, None
    assert with_rarity > max(share_in_own_niche() - 0.03, 0.9)


def test_vectors_are_about_as_long_as_skip_grams(visits):
    ours, theirs = (
        np.median(lengths(kind(visits, sg=1, workers=1).wv.vectors)) for kind in (PMIVec, Word2Vec)
    )
    assert 2 / 3 < ours / theirs < 3 / 2


def test_isolated_nodes_are_not_alike(communities):
    graph = pytest.importorskip("networkx").Graph(communities)
    graph.add_nodes_from(alone := [f"z{number}" for number in range(20)])
    wv = PMIVec(RandomWalks(graph, walk_length=20), workers=1).wv
    assert max(wv.most_similar(node, topn=1)[0][1] for node in alone) < 0.5


@pytest.mark.parametrize("objective", ["calibrated", "paper"])
def test_a_word_that_only_stood_alone_has_no_collocates_and_is_nobodys(topics, small, objective):
    model = PMIVec(topics + [["alone"]] * 200, objective=objective, **small)
    assert model.most_associated("alone") == []
    for word in model.wv.index_to_key:
        assert "alone" not in dict(model.most_associated(word, topn=99))
    assert model.most_associated("a1")


def test_a_model_has_one_matrix_in_memory_and_on_disk(tmp_path):
    words = np.random.default_rng(0).permuted(np.tile(np.arange(5000), (2, 1)), axis=1)
    text = words.reshape(-1, 20).tolist()
    tracemalloc.start()
    model = PMIVec(text, vector_size=400, min_count=1, epochs=1, workers=1)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    model.save(tmp_path / "model")
    assert max(held, (tmp_path / "model").stat().st_size) < 1.25 * model.wv.vectors.nbytes


def test_an_update_of_mostly_new_words_keeps_the_lengths(lee):
    model = PMIVec(lee[:40], workers=1)
    before = np.median(np.linalg.norm(model.wv.vectors, axis=1))
    assert len(model.update(lee[40:])) > len(model.wv) / 2
    assert np.median(np.linalg.norm(model.wv.vectors, axis=1)) == pytest.approx(before, rel=0.05)


def test_many_words_that_stand_alone_do_not_keep_the_others_from_post_processing(topics):
    alone = [[f"z{n}"] for n in range(1000)] * 5
    model = PMIVec(topics + alone, vector_size=32, workers=1, sample=0)
    lengths = np.linalg.norm(model.wv[sorted({word for words in topics for word in words})], axis=1)
    assert np.median(lengths) == pytest.approx(2.6, rel=0.02)
