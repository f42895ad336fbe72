import gzip
import itertools
import os
import random
import signal
import time
from functools import partialmethod
from multiprocessing import get_context

import numpy as np
import pytest
from checks import assert_same, assert_sound, needs_fork, train
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.word2vec import LineSentence

from gensim_pmivec import PMIVec
from gensim_pmivec.callbacks import Checkpoint, EarlyStopping, ProgressBar


class Crash(CallbackAny2Vec):
    """Ends the run as its `epoch`th epoch is all but done."""

    def __init__(self, epoch):
        self.epoch = epoch

    def on_epoch_end(self, model):
        if len(model.loss_history) == self.epoch:
            raise InterruptedError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def settings(small):
    return small | {"epochs": 4, "sample": "auto", "compute_loss": True}


@pytest.fixture
def crash(path, settings):
    def run(*corpus, epoch=3, callbacks=(), **changes):
        with pytest.raises(InterruptedError):
            callbacks = [Checkpoint(path, overwrite=True), *callbacks, Crash(epoch)]
            PMIVec(*corpus, callbacks=callbacks, **settings | changes)

    return run


def assert_same_run(model, other):
    assert_same(model, other)
    for name in "loss_history", "train_count", "running_training_loss", "min_alpha_yet_reached":
        assert getattr(model, name) == getattr(other, name)


@pytest.mark.parametrize("epoch", [1, 2, 4])
@pytest.mark.parametrize("objective", ["calibrated", "paper"])
def test_a_resumed_run_is_the_unbroken_run(topics, settings, path, crash, epoch, objective):
    crash(topics, epoch=epoch, objective=objective)
    assert len(PMIVec.load(path).loss_history) == epoch - 1
    unbroken = PMIVec(topics, objective=objective, **settings)
    assert_same_run(PMIVec.resume(path, topics, **settings), unbroken)
    assert_same(PMIVec.load(path), unbroken)


def test_a_finished_run_is_returned_as_it_is(topics, settings, path):
    model = PMIVec(topics, callbacks=[Checkpoint(path)], **settings)
    assert_same_run(PMIVec.resume(path, topics, callbacks=[ProgressBar()]), model)
    model.save(path)
    assert_same_run(PMIVec.resume(path, topics), model)


def test_a_later_call_of_train_keeps_its_own_rates(model, topics, path):
    rates = {"epochs": 3, "start_alpha": 0.01, "end_alpha": 0.002}
    with pytest.raises(InterruptedError):
        train(model, topics, callbacks=[Checkpoint(path), Crash(4)], **rates)
    PMIVec.resume(path, topics, alpha=0.01)
    assert PMIVec.load(path).min_alpha_yet_reached == pytest.approx(0.002)


def test_another_checkpoint_leaves_the_first_alone(topics, path, crash, tmp_path):
    crash(topics)
    before = path.read_bytes()
    model = PMIVec.resume(path, topics, callbacks=[Checkpoint(tmp_path / "other")])
    assert path.read_bytes() == before
    assert_same(PMIVec.load(tmp_path / "other"), model)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
@pytest.mark.parametrize("epoch", [3, 4])
def test_early_stopping_survives(topics, settings, path, order, epoch):
    settings["epochs"] = 9
    whole, first, second = (EarlyStopping(topics[:50], patience=3, min_delta=99) for _ in range(3))
    unbroken = PMIVec(topics, callbacks=[whole], **settings)
    callbacks = [first, Checkpoint(path), Crash(epoch)]
    with pytest.raises(InterruptedError):
        PMIVec(topics, callbacks=[callbacks[place] for place in order], **settings)
    for _ in range(2):  # the second time, the run has already stopped
        assert_same_run(PMIVec.resume(path, topics, callbacks=[second]), unbroken)
        assert (second.losses, second.stopped) == (whole.losses, True)
    assert len(whole.losses) == 4


def test_other_early_stopping_is_refused(topics, path, crash):
    crash(topics, callbacks=[EarlyStopping(topics, patience=9)])
    for callbacks, reason in [
        ([], "held-out text again"),
        ([EarlyStopping(topics, patience=8)], "patience=9.*not with patience=8"),
        ([EarlyStopping(topics[1:], patience=9)], "held-out text .*not with .*held-out text"),
    ]:
        with pytest.raises(ValueError, match=reason):
            PMIVec.resume(path, topics, callbacks=callbacks)
    crash(topics)
    with pytest.raises(ValueError, match="has no early stopping"):
        PMIVec.resume(path, topics, callbacks=[EarlyStopping(topics)])


def test_a_checkpoint_holds_plain_data_and_no_text(topics, path, crash):
    def check(value):
        assert type(value) in (dict, list, str, int, float, bool, type(None))
        for part in (
            [*value, *value.values()] if type(value) is dict else value if type(value) is list else []
        ):
            check(part)

    corpus = [*topics, ["too-rare-to-keep"]]
    crash(corpus, min_count=2, callbacks=[ProgressBar(), EarlyStopping(corpus, patience=9)])
    check(PMIVec.load(path).__reduce__()[2]["_run"])
    for name in b"too-rare-to-keep", b"gensim_pmivec.callbacks", b"gensim_pmivec._training", b"tqdm":
        assert name not in path.read_bytes()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda text: text[1:], "had 7,202 words, and now has 7,190"),
        (lambda text: text[::-1], "size is the same"),
        (lambda text: [text[0][::-1], *text[1:]], "size is the same"),
        (lambda text: [text[0] + text[1], *text[2:]], "size is the same"),
        (lambda text: [*text[:-1], ["a1", "other"]], "size is the same"),
    ],
)
def test_changed_sentences_are_refused(topics, path, crash, change, reason):
    corpus = [*topics, ["a1", "rare"]]
    crash(corpus, min_count=2)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=f"corpus has changed: .*{reason}"):
        PMIVec.resume(path, change(corpus))
    assert path.read_bytes() == before


def test_a_file_is_known_by_its_content(topics, topics_file, settings, path, crash, tmp_path):
    crash(None, topics_file)
    unbroken, text = PMIVec(corpus_file=topics_file, **settings), topics_file.read_bytes()
    topics_file.write_bytes(text.replace(b"a1", b"a2", 1))
    with pytest.raises(ValueError, match="size is the same"):
        PMIVec.resume(path, corpus_file=topics_file)
    with pytest.raises(ValueError, match="was a file, and is now an iterable"):
        PMIVec.resume(path, topics)
    moved = tmp_path / "moved.gz"
    moved.write_bytes(gzip.compress(text))
    assert_same_run(PMIVec.resume(path, LineSentence(moved)), unbroken)


def test_tokens_need_not_be_strings(settings, path, crash):
    walks = np.random.default_rng(0).integers(20, size=(50, 10))
    crash(walks.tolist())
    with pytest.raises(ValueError, match="corpus has changed"):
        PMIVec.resume(path, walks[::-1].tolist())
    assert_same_run(PMIVec.resume(path, list(walks)), PMIVec(walks.tolist(), **settings))


@pytest.mark.parametrize(
    ("changes", "error", "reason"),
    [
        ({"window": 3, "epochs": 5}, ValueError, "window=5, not 3; epochs=4, not 5"),
        ({"sample": 0}, ValueError, "sample=0.5, not 0"),
        ({"objective": "paper"}, ValueError, "objective='calibrated', not 'paper'"),
        ({"workers": 0}, ValueError, "workers"),
        ({"size": 12}, TypeError, "size is not a setting"),
        ({"trim_rule": print}, TypeError, "leave out trim_rule"),
    ],
)
def test_changed_settings_are_refused(topics, path, crash, changes, error, reason):
    crash(topics)
    with pytest.raises(error, match=reason):
        PMIVec.resume(path, topics, **changes)


def test_every_default_matches_and_workers_may_differ(topics, path):
    defaults = PMIVec.__init__.__kwdefaults__ | dict(
        zip(PMIVec.__init__.__code__.co_varnames[1:], PMIVec.__init__.__defaults__, strict=False)
    )
    with pytest.raises(InterruptedError):
        PMIVec(topics, callbacks=[Checkpoint(path), Crash(2)])
    model = PMIVec.resume(path, **defaults | {"sentences": topics, "workers": 2})
    assert (model.workers, len(model.loss_history)) == (2, 5)
    assert_sound(model)


def test_what_is_not_a_checkpoint(model, topics, path):
    with pytest.raises(FileNotFoundError):
        PMIVec.resume(path, topics)
    model.save(path)
    with pytest.raises(ValueError, match="not a checkpoint"):
        PMIVec.resume(path, topics)


def test_mistakes_fail_before_any_epoch(model, topics, topics_file, path, tmp_path):
    for corpus, target, error, reason in [
        (topics, tmp_path / "missing" / "run", FileNotFoundError, "no folder"),
        (topics, tmp_path, OSError, tmp_path.name),
        (LineSentence(topics_file), topics_file, ValueError, "would overwrite the corpus"),
    ]:
        with pytest.raises(error, match=reason):
            model.train(corpus, total_examples=600, epochs=1, callbacks=[Checkpoint(target, overwrite=True)])
    assert len(model.loss_history) == 2
    assert list(LineSentence(topics_file)) == topics


def train_until_killed(path, text, pipe):
    class Announce(EarlyStopping):
        def on_epoch_begin(self, model):
            os.write(pipe, b"%d\n" % len(model.loss_history))

    PMIVec.save = partialmethod(PMIVec.save, sep_limit=0)  # as a large model is saved
    stopping = Announce(corpus_file=text, patience=59, min_delta=99)
    if path.exists():
        PMIVec.resume(path, corpus_file=text, callbacks=[stopping])
    else:
        callbacks = [Checkpoint(path), stopping]
        PMIVec(corpus_file=text, callbacks=callbacks, vector_size=12, workers=1, epochs=999)


@needs_fork
def test_kill_9_at_random_moments(topics_file, path):
    delays, done = random.Random(0), 0
    for _ in range(3):
        read_end, write_end = os.pipe()
        child = get_context("fork").Process(target=train_until_killed, args=(path, topics_file, write_end))
        child.start()
        os.close(write_end)
        with os.fdopen(read_end, "rb") as announced:
            first = announced.readline()
            time.sleep(delays.uniform(0, 0.03))
            child.kill()
            child.join()
            begun = [int(epoch) for epoch in (first + announced.read()).split()] or [done]
        assert child.exitcode in (0, -signal.SIGKILL)
        assert begun[0] == done
        done = len(PMIVec.load(path).loss_history)
        assert done >= begun[-1]
    whole, resumed = (EarlyStopping(corpus_file=topics_file, patience=59, min_delta=99) for _ in range(2))
    unbroken = PMIVec(corpus_file=topics_file, callbacks=[whole], vector_size=12, workers=1, epochs=999)
    assert_same_run(PMIVec.resume(path, corpus_file=topics_file, callbacks=[resumed]), unbroken)
    assert resumed.losses == whole.losses
    assert len(whole.losses) == 60


def test_a_new_run_does_not_wipe_a_checkpoint_unasked(crash, path, topics, settings):
    crash(topics)
    with pytest.raises(FileExistsError, match=r"PMIVec\.resume"):
        PMIVec(topics, callbacks=[Checkpoint(path)], **settings)
    assert len(PMIVec.load(path).loss_history) == 2
    PMIVec(topics, callbacks=[Checkpoint(path, overwrite=True)], **settings)
    assert len(PMIVec.load(path).loss_history) == 4


def test_one_checkpoint_serves_runs_that_finish_in_turn(path, topics, settings):
    callbacks = [Checkpoint(path)]
    model = PMIVec(topics, callbacks=callbacks, **settings)
    train(model, topics, epochs=1, callbacks=callbacks)
    assert_same(PMIVec.load(path), model)
