"""What every kind of corpus must do. A new kind joins `KINDS`."""

import gzip
import json
from collections import Counter
from contextlib import ExitStack
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pytest
from checks import assert_same, purity
from gensim.models import Phrases
from gensim.models.word2vec import LineSentence, PathLineSentences, Text8Corpus
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from gensim_pmivec import Events, PMIVec, RawText
from gensim_pmivec._corpus import cache
from gensim_pmivec._corpus.batches import Batch, rebatched
from gensim_pmivec._corpus.corpus import Passes, numbered
from gensim_pmivec._corpus.sources import as_corpus
from gensim_pmivec.comparison._study import Text

BATCH_WORDS = 100
NO_PHRASES = Phrases([["unheard", "of"]] * 99, threshold=1e-6).freeze()


def lines(text, form="{}\n"):
    return "".join(form.format(" ".join(words)) for words in text)


def saved(path, content):
    path.write_bytes(gzip.compress(content.encode()) if path.suffix == ".gz" else content.encode())
    return path


def as_parquet(text, folder):
    parquet.write_table(pa.table({"tokens": text}), folder / "a.parquet")
    return RawText(folder, field="tokens")


def as_events(text, folder):
    rows = (f"{word},s{number}\n" for number, words in enumerate(text) for word in words)
    return Events(saved(folder / "a.csv", "".join(["item,visit\n", *rows])), item="item", session="visit")


def as_conllu(text, folder):
    rows = ("".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(words, 1)) for words in text)
    return RawText(saved(folder / "a.conllu", "\n".join(rows)))


FIXED, FRESH, ONCE = Passes
KINDS = {
    "list": (FRESH, lambda text, folder: text),
    "iterator": (ONCE, lambda text, folder: iter(text)),
    "arrow": (FIXED, lambda text, folder: pa.chunked_array([text[:9], text[9:]])),
    "file": (FIXED, lambda text, folder: as_corpus(None, saved(folder / "a", lines(text)))),
    "compressed": (FIXED, lambda text, folder: as_corpus(None, saved(folder / "a.gz", lines(text)))),
    "LineSentence": (FIXED, lambda text, folder: LineSentence(saved(folder / "a", lines(text)), limit=10**6)),
    "folder": (FIXED, lambda text, folder: PathLineSentences(saved(folder / "a", lines(text)).parent)),
    "text8": (FIXED, lambda text, folder: Text8Corpus(saved(folder / "a", lines(text)), 12)),
    "raw": (FIXED, lambda text, folder: RawText(saved(folder / "a", lines(text, "{}.\n\n").upper()))),
    "tokenizer": (
        FIXED,
        lambda text, folder: RawText(saved(folder / "a", lines(text)), tokenizer=lambda s: s.split()),
    ),
    "csv": (
        FIXED,
        lambda text, folder: RawText(saved(folder / "a.csv", "n,t\n" + lines(text, "1,{}\n")), field="t"),
    ),
    "jsonl": (
        FIXED,
        lambda text, folder: RawText(
            saved(folder / "a.jsonl", "\n".join(json.dumps({"t": s}) for s in text)), field="t"
        ),
    ),
    "subtitles": (
        FIXED,
        lambda text, folder: RawText(
            saved(folder / "a.srt", lines(text, "1\n0:00:01,0 --> 0:00:02,0\n{}\n\n"))
        ),
    ),
    "parquet": (FIXED, as_parquet),
    "conllu": (FIXED, as_conllu),
    "events": (FIXED, as_events),
    "phrases of a file": (FIXED, lambda text, folder: NO_PHRASES[RawText(saved(folder / "a", lines(text)))]),
    "phrases of a list": (FRESH, lambda text, folder: NO_PHRASES[text]),
    "phrases of an iterator": (ONCE, lambda text, folder: NO_PHRASES[iter(text)]),
    "sample": (FIXED, lambda text, folder: Text.read(as_corpus(text)).taking([(0, 9), (9, len(text))])),
}


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def text(topics):
    """Enough sentences for several batches."""
    return topics[:40]


@pytest.fixture(params=["as it is", "cached"])
def make(request, kind, text, tmp_path):
    def make():
        corpus = as_corpus(KINDS[kind][1](text, tmp_path))
        assert corpus.passes is KINDS[kind][0]
        return (
            corpus if request.param == "as it is" else caches.enter_context(cache.Cache(corpus, BATCH_WORDS))
        )

    with ExitStack() as caches:
        yield make


def sentences_in(batches, words):
    spans = ((batch.ids, span) for batch in batches for span in pairwise([0, *batch.ends]))
    return [[words[id] for id in ids[start:end]] for ids, (start, end) in spans if end > start]


def test_it_gives_its_sentences(make, text):
    assert list(make()) == text


def test_counting_gives_the_words_in_order_of_appearance_and_their_batches(make, text):
    batches = []
    counts = make().count(BATCH_WORDS, batches.append)
    assert list(counts.by_word.items()) == list(Counter(chain(*text)).items())
    assert (counts.words, counts.sentences, sum(batch.sentences for batch in batches)) == (480, 40, 40)
    assert sentences_in(batches, list(counts.by_word)) == text


def test_batches_have_the_rows_of_a_vocabulary(make, text):
    known = ["b2", "a1", "c3"]
    batches = [
        pending() for pending in make().batches({word: row for row, word in enumerate(known)}, BATCH_WORDS)
    ]
    assert sentences_in(batches, [*known, None]) == [[w if w in known else None for w in s] for s in text]
    assert {array.dtype for batch in batches for array in (batch.ids, batch.ends)} == {np.dtype(np.int32)}


def test_a_shuffled_pass_has_each_sentence_once_in_the_order_of_its_seed(make, text):
    words = sorted(set(chain(*text)))

    def shuffled(seed):
        rows, random = {word: row for row, word in enumerate(words)}, np.random.default_rng(seed)
        with cache.Cache(make(), BATCH_WORDS) as kept:
            return sentences_in(
                [each() for each in kept.shuffled_batches(rows, BATCH_WORDS, random, True)], words
            )

    assert sorted(shuffled(1)) == sorted(text)
    assert text != shuffled(1) == shuffled(1) != shuffled(2)


def test_its_fingerprint_repeats(make):
    assert make().fingerprint({}) == make().fingerprint({})


def test_it_trains(kind, topics, small, model, tmp_path):
    trained = PMIVec(KINDS[kind][1](topics, tmp_path), **small)
    assert purity(trained.wv) == 1
    assert {type(word) for word in trained.wv.index_to_key} == {str}
    assert_same(trained, model)


@given(st.lists(st.lists(st.integers(1, 30), max_size=9), max_size=5), st.integers(1, 40))
def test_rebatching_gives_the_batches_of_a_list(groups, size):
    texts, numbers = [[[0] * length for length in group] for group in groups], {0: 0}
    parts = [batch for text in texts for batch in numbered(text, numbers, 99, False)]
    expected = numbered(chain(*texts), numbers, size, False)
    assert [b.ends.tolist() for b in rebatched(parts, size)] == [b.ends.tolist() for b in expected]


def test_a_batch_is_cut_and_reordered():
    batch = Batch(np.arange(6, dtype=np.int32), np.array([2, 2, 3, 6], np.int32), 4)
    cut = batch.cut_at(2).taking(np.array([3, 0, 2, 1]))
    assert (cut.ids.tolist(), cut.ends.tolist()) == ([5, 0, 1, 3, 4, 2], [1, 3, 5, 6])
