"""A corpus that may differ between passes is read as gensim reads it, and any other is read once."""

import gzip
import queue
import random
import tempfile
import threading
import time
import tracemalloc
from itertools import count

import numpy as np
import pytest
import smart_open
from checks import assert_same, purity, train
from gensim.models import Phrases, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.word2vec import LineSentence, Text8Corpus

from gensim_pmivec import PMIVec, RawText
from gensim_pmivec._corpus import cache
from gensim_pmivec._training import diagnostics
from gensim_pmivec.callbacks import Checkpoint


class ByPass:
    """Gives `make(n)` on its nth pass, and notes each pass's start and end."""

    def __init__(self, make):
        self.make, self.numbers, self.events = make, count(), []

    def __iter__(self):
        self.events.append("start")
        yield from self.make(next(self.numbers))
        self.events.append("end")


def shuffling(text):
    return ByPass(lambda number: random.Random(number).sample(text, len(text)))


class Crash(CallbackAny2Vec):
    def __init__(self, epochs_done):
        self.epochs_done = epochs_done

    def on_epoch_begin(self, model):
        if len(model.loss_history) == self.epochs_done:
            raise InterruptedError


@pytest.fixture
def text(topics):
    return [[*sentence, f"rare{number}"] for number, sentence in enumerate(topics * 5)]


@pytest.fixture
def settings(small):
    return small | {"epochs": 4, "min_count": 2}


@pytest.fixture(params=["in memory", "in a file"])
def place(request, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    if request.param == "in a file":
        monkeypatch.setattr(cache, "MEMORY_BYTES", 1000)


@pytest.mark.parametrize("shuffle", [False, True])
def test_an_iterable_gets_gensims_passes_and_no_other(text, settings, tmp_path, shuffle):
    ours, theirs = ByPass(lambda number: text), ByPass(lambda number: text)
    model = PMIVec(ours, callbacks=[Checkpoint(tmp_path / "run")], shuffle=shuffle, **settings)
    for each, corpus in (model, ours), (Word2Vec(theirs, **settings), theirs):
        each.train(corpus, total_examples=len(text), epochs=3)
    assert ours.events == theirs.events == ["start", "end"] * 8


@pytest.mark.parametrize("shuffle", [False, True])
def test_fresh_sentences_after_a_fixed_opening_are_trained(topics, settings, shuffle):
    words = [word for sentence in topics for word in sentence]
    noise = np.random.default_rng(0).choice(words, (700, 12)).tolist()
    corpus = ByPass(lambda number: noise[:100] + (topics if number else noise[100:]))
    assert purity(PMIVec(corpus, shuffle=shuffle, **settings).wv) == 1


def test_each_shard_is_trained(model, topics):
    shards = [[words for words in topics if words[0][0] == topic] for topic in "abcd"]
    before = model.wv.vectors.copy()
    model.train(ByPass(lambda number: shards[number]), total_examples=150, epochs=4)
    assert (model.wv.vectors != before).any(axis=1).all()


def test_a_queue_that_a_thread_fills_gives_whole_passes(text, settings):
    waiting = queue.Queue(50)

    def fed(number):
        threading.Thread(target=lambda: [*map(waiting.put, [*text, None])], daemon=True).start()
        return iter(waiting.get, None)

    assert_same(PMIVec(ByPass(fed), **settings), PMIVec(text, shuffle=False, **settings))


def test_a_subclass_of_a_reader_is_read_afresh(topics_file, settings):
    class Counting(RawText):
        passes_made = 0

        def __iter__(self):
            self.passes_made += 1
            return super().__iter__()

    PMIVec(corpus := Counting(topics_file), **settings)
    assert corpus.passes_made == 5


@pytest.mark.parametrize("read", [RawText, lambda path: LineSentence(path, limit=10**6), Text8Corpus])
@pytest.mark.parametrize("with_phrases", [False, True])
def test_a_file_is_read_once(topics, topics_file, settings, read, with_phrases):
    class Remover(CallbackAny2Vec):
        def on_train_begin(self, model):
            topics_file.unlink()

    corpus = Phrases(topics).freeze()[read(topics_file)] if with_phrases else read(topics_file)
    expected = PMIVec(corpus, cache_corpus=False, **settings)
    assert_same(PMIVec(corpus, callbacks=[Remover()], shuffle=False, **settings), expected)


def test_the_user_hears_once_what_reading_once_would_save(topics, settings, monkeypatch):
    monkeypatch.setattr(diagnostics, "perf_counter", time.perf_counter)

    def slowly(text):
        time.sleep(0.2)
        return text

    with pytest.warns(UserWarning, match=r"every pass gave the same text. Pass iter\(corpus\)") as caught:
        PMIVec(ByPass(lambda number: slowly(topics)), **settings | {"epochs": 3})
    assert len(caught) == 1
    PMIVec(ByPass(lambda number: slowly(topics[number:] + topics[:number])), **settings | {"epochs": 2})


@pytest.mark.parametrize("epochs_done", [0, 1, 3])
def test_a_corpus_that_shuffles_itself_resumes(text, settings, tmp_path, epochs_done):
    with pytest.raises(InterruptedError):
        PMIVec(shuffling(text), callbacks=[Checkpoint(tmp_path / "run"), Crash(epochs_done)], **settings)
    if epochs_done:
        with pytest.raises(ValueError, match="corpus has changed"):
            PMIVec.resume(tmp_path / "run", shuffling([words[:1] + words[:-1] for words in text]))
        assert len(PMIVec.load(tmp_path / "run").loss_history) == epochs_done
    model = PMIVec.resume(tmp_path / "run", corpus := shuffling(text))
    assert (len(model.loss_history), purity(model.wv), len(corpus.events)) == (4, 1, 2 * (4 - epochs_done))


def test_a_list_that_a_callback_shuffles_resumes(text, settings, tmp_path):
    class Shuffler(CallbackAny2Vec):
        def on_epoch_end(self, model):
            random.Random(0).shuffle(text)

    with pytest.raises(InterruptedError):
        PMIVec(text, callbacks=[Checkpoint(tmp_path / "run"), Shuffler(), Crash(2)], **settings)
    assert len(PMIVec.resume(tmp_path / "run", text).loss_history) == 4


def test_a_shuffled_run_resumes_to_the_same_vectors(topics_file, settings, tmp_path, place):
    with pytest.raises(InterruptedError):
        PMIVec(
            None, topics_file, callbacks=[Checkpoint(tmp_path / "run"), Crash(2)], shuffle=True, **settings
        )
    assert_same(
        PMIVec.resume(tmp_path / "run", None, topics_file),
        PMIVec(None, topics_file, shuffle=True, **settings),
    )


def test_shuffling_keeps_the_last_period_from_counting_most(topics, small):
    """The word x is used as an a word in one period, and as a b word in the other."""
    early, late = (
        [[word.replace(own, "x") for word in words] for words in topics * 8] for own in ("a1", "b1")
    )

    def swing(**more):
        models = (PMIVec(text, **small | {"epochs": 1}, **more) for text in (early + late, late + early))
        return np.ptp([model.wv.similarity("x", "a2") for model in models])

    assert max(swing(), swing(shuffle=True)) < 0.1 < 0.3 < swing(shuffle=False)


def test_a_compressed_file_is_opened_once(topics_file, settings, monkeypatch, tmp_path, place):
    packed, opened, real_open = tmp_path / "text.gz", [], smart_open.open
    packed.write_bytes(gzip.compress(topics_file.read_bytes()))
    monkeypatch.setattr(
        smart_open, "open", lambda name, *a, **k: opened.append(name) or real_open(name, *a, **k)
    )
    model = PMIVec(corpus_file=packed, callbacks=[Checkpoint(tmp_path / "run")], **settings)
    assert opened == [str(packed)]
    assert_same(model, PMIVec(corpus_file=topics_file, **settings))
    assert_same(model, PMIVec.resume(tmp_path / "run", corpus_file=topics_file))


def test_what_can_be_read_only_once_gives_the_vectors_of_a_list(text, settings, place):
    class Classic:
        rest = iter(text)

        def __iter__(self):
            return self

        def __next__(self):
            return next(self.rest)

    expected = PMIVec(text, **settings)
    for once in iter(text), map(tuple, text), (sentence for sentence in text):
        assert_same(PMIVec(once, **settings), expected)
    assert_same(PMIVec(Classic(), **settings), PMIVec(text, shuffle=False, **settings))  # it might rewind
    assert expected.train(iter(text), total_examples=len(text), epochs=3)[1] == 3 * 13 * len(text)


@pytest.mark.parametrize("change", [{"cache_corpus": False}, {"max_vocab_size": 1000}], ids=str)
def test_a_generator_that_cannot_be_kept_is_refused_unread(topics, change):
    once = iter(topics)
    with pytest.raises(TypeError, match=f"read only once.*{next(iter(change))}"):
        PMIVec(once, **change)
    assert next(once) == topics[0]


def test_a_corpus_that_rewinds_only_at_its_end_loses_no_text(text, settings):
    class RewindsLate:
        place = 0

        def __iter__(self):
            while self.place < len(text):
                self.place += 1
                yield text[self.place - 1]
            self.place = 0

    corpus = RewindsLate()
    for epochs in 1, 3:
        assert_same(
            PMIVec(corpus, **settings | {"epochs": epochs}),
            PMIVec(text, shuffle=False, **settings | {"epochs": epochs}),
        )


def test_a_list_that_grows_is_read_afresh(model, text):
    class Doubler(CallbackAny2Vec):
        def on_epoch_end(self, model):
            text.extend(list(text))

    with pytest.warns(UserWarning, match="changed during training"):
        assert train(model, text, epochs=2, callbacks=[Doubler()])[1] == 3 * 13 * 3000


def test_a_subclass_sees_the_users_own_corpus(topics, topics_file, small):
    seen = []

    class Watching(PMIVec):
        def build_vocab(self, corpus_iterable=None, corpus_file=None, **more):
            seen.append((corpus_iterable, corpus_file))
            super().build_vocab(corpus_iterable, corpus_file, **more)

    Watching(topics, **small), Watching(corpus_file=topics_file, **small)
    assert seen == [(topics, None), (None, topics_file)]


@pytest.mark.parametrize("kind", [list, iter])
def test_a_word_that_a_callback_adds_is_trained(topics, model, kind):
    class Adder(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.build_vocab([["c-new"]], update=True)

    text = [[*words, "c-new"] if words[0][0] == "c" else words for words in topics]
    model.train(kind(text), total_examples=600, epochs=4, callbacks=[Adder()])
    assert purity(model.wv) == 1


def test_with_no_room_a_file_is_read_again_and_a_generator_fails(topics_file, text, settings, monkeypatch):
    expected = PMIVec(RawText(topics_file), shuffle=False, **settings)
    monkeypatch.setattr(cache, "MEMORY_BYTES", 1000)
    monkeypatch.setattr(tempfile, "tempdir", str(topics_file.with_name("no-room")))
    with pytest.warns(UserWarning, match="no-room.*read again"):
        assert_same(PMIVec(RawText(topics_file), **settings), expected)
    with pytest.raises(OSError, match=r"no-room.*TMPDIR"):
        PMIVec(iter(text), **settings)


@pytest.mark.parametrize("shuffle", [False, True])
def test_memory_does_not_follow_the_corpus(topics, monkeypatch, shuffle):
    monkeypatch.setattr(cache, "MEMORY_BYTES", 100_000)
    sentence = [word for words in topics[:80] for word in words]
    tracemalloc.start()
    PMIVec((sentence for _ in range(3000)), vector_size=2, sample=1e-4, epochs=2, workers=1, shuffle=shuffle)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * len(sentence)  # a quarter of what its ids take
