import gzip
import random
import tempfile
import tracemalloc

import pytest
import smart_open
from checks import assert_same, purity, train
from gensim.models.callbacks import CallbackAny2Vec

from gensim_pmivec import PMIVec
from gensim_pmivec._text import batch_store
from gensim_pmivec.callbacks import Checkpoint

CHECKED_SHARE = 77 / 3000  # the sentences of `text` that hold its first 1,000 words


class Counted:
    """It notes how many passes' worth of sentences it has given."""

    def __init__(self, sentences, shuffled=False):
        self.sentences, self.passes, self.random = list(sentences), 0, shuffled and random.Random(0)

    def __iter__(self):
        if self.random:
            self.random.shuffle(self.sentences)
        for sentence in self.sentences:
            self.passes += 1 / len(self.sentences)
            yield sentence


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
        monkeypatch.setattr(batch_store, "MEMORY_BYTES", 1000)


def test_one_reading_gives_the_vectors_of_many(text, settings, place, tmp_path):
    once, often = Counted(text), Counted(text)
    model, other = PMIVec(once, **settings), PMIVec(often, **settings, cache_corpus=False)
    assert (once.passes, often.passes) == pytest.approx((1 + 5 * CHECKED_SHARE, 5))
    for each, corpus in (model, once), (other, often):
        each.train(corpus, total_examples=len(text), epochs=3)
    assert (once.passes, often.passes) == pytest.approx((2 + 8 * CHECKED_SHARE, 8))
    assert_same(model, other)
    assert not list(tmp_path.iterdir())


def test_a_checkpoint_costs_no_reading(text, settings, tmp_path):
    corpus = Counted(text)
    model = PMIVec(corpus, callbacks=[Checkpoint(tmp_path / "run")], **settings)
    assert corpus.passes < 1.2
    assert_same(PMIVec.resume(tmp_path / "run", iter(text)), model)
    assert_same(PMIVec.resume(tmp_path / "run", text, cache_corpus=False), model)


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
    class Hidden:
        rest = iter(text)

        def __iter__(self):
            return self.rest

    expected = PMIVec(text, **settings)
    for once in iter(text), map(tuple, text), (sentence for sentence in text), Hidden():
        assert_same(PMIVec(once, **settings), expected)
    assert expected.train(iter(text), total_examples=len(text), epochs=3)[1] == 3 * 13 * len(text)


@pytest.mark.parametrize("change", [{"cache_corpus": False}, {"max_vocab_size": 1000}], ids=str)
def test_a_generator_that_cannot_be_kept_is_refused_unread(topics, change):
    once = iter(topics)
    with pytest.raises(TypeError, match=f"read only once.*{next(iter(change))}"):
        PMIVec(once, **change)
    assert next(once) == topics[0]


def test_a_corpus_that_changes_gives_every_pass(text, settings):
    changing = Counted(text, shuffled=True)
    model = PMIVec(changing, **settings)
    assert changing.passes == pytest.approx(5)
    assert_same(model, PMIVec(Counted(text, shuffled=True), **settings, cache_corpus=False))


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
            PMIVec(corpus, **settings | {"epochs": epochs}), PMIVec(text, **settings | {"epochs": epochs})
        )


def test_a_list_that_grows_is_read_afresh(model, text):
    class Doubler(CallbackAny2Vec):
        def on_epoch_end(self, model):
            text.extend(list(text))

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


def test_with_no_room_a_corpus_is_read_again_and_a_generator_fails(text, settings, monkeypatch, tmp_path):
    expected, corpus = PMIVec(text, **settings), Counted(text)
    monkeypatch.setattr(batch_store, "MEMORY_BYTES", 60_000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "no-room"))
    with pytest.warns(UserWarning, match="no-room.*read again"):
        assert_same(PMIVec(corpus, **settings), expected)
    assert corpus.passes == pytest.approx(5)
    with pytest.raises(OSError, match=r"no-room.*only once"):
        PMIVec(iter(text), **settings)


def test_memory_does_not_follow_the_corpus(topics, monkeypatch):
    monkeypatch.setattr(batch_store, "MEMORY_BYTES", 100_000)
    sentence = [word for words in topics[:80] for word in words]
    tracemalloc.start()
    PMIVec((sentence for _ in range(3000)), vector_size=2, sample=1e-4, epochs=2, workers=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * len(sentence)  # a quarter of what its ids take
