import hashlib
import logging
import tracemalloc
from collections import UserDict

import pandas as pd
import pytest
import smart_open
from checks import assert_same, counts_of, purity, train
from gensim.models import Phrases, Word2Vec
from gensim.models.doc2vec import TaggedDocument
from gensim.models.word2vec import BrownCorpus, LineSentence, PathLineSentences, Text8Corpus
from hypothesis import given
from hypothesis import strategies as st

from gensim_pmivec import PMIVec
from gensim_pmivec._corpus import line_files
from gensim_pmivec._corpus.line_files import LineFiles
from gensim_pmivec._corpus.sources import as_corpus
from gensim_pmivec.evaluation import corpus_pmi


class Rewinding:
    """An iterator that can be read again, as some users write them."""

    def __init__(self, sentences):
        self.sentences = sentences

    def __iter__(self):
        self.rest = iter(self.sentences)
        return self

    def __next__(self):
        return next(self.rest)


def brown(sentences, path):
    path.write_text("".join(" ".join(f"{word}/nn" for word in words) + "\n" for words in sentences))
    return BrownCorpus(str(path.parent))


@pytest.mark.parametrize(
    "make",
    [
        lambda sentences, path: tuple(map(tuple, sentences)),
        lambda sentences, path: pd.Series(sentences, index=range(5, 605)),
        lambda sentences, path: pd.DataFrame(sentences).to_numpy(),
        lambda sentences, path: Rewinding(sentences),
        lambda sentences, path: LineSentence(path),
        lambda sentences, path: LineSentence(path, limit=500),
        lambda sentences, path: PathLineSentences(path.parent),
        lambda sentences, path: Text8Corpus(str(path), max_sentence_length=12),
        lambda sentences, path: Phrases(sentences)[sentences],
        lambda sentences, path: [[], ["a1"], *sentences, []],
        brown,
    ],
)
def test_each_kind_of_corpus_gives_gensims_counts_and_learns(make, topics, topics_file, small):
    corpus = make(topics, topics_file)
    ours, theirs = PMIVec(corpus, **small), Word2Vec(min_count=1)
    theirs.build_vocab(corpus)
    assert counts_of(ours) == counts_of(theirs)
    assert (ours.corpus_count, ours.corpus_total_words) == (theirs.corpus_count, theirs.corpus_total_words)
    assert purity(ours.wv) == 1


def test_sentences_with_nothing_to_learn_are_harmless(model):
    before = model.wv.vectors.copy()
    with pytest.warns(UserWarning, match="next to nothing"):
        assert train(model, [[], ["a1"], ["unknown", "words"], ["b1", "unknown"]], epochs=3) == (6, 15)
    assert (model.wv.vectors == before).all()


def test_strings_for_sentences_get_gensims_warning(caplog):
    with caplog.at_level(logging.WARNING), pytest.warns(UserWarning, match="list of words.*a string"):
        PMIVec(["not split"], min_count=1)
    assert "should be a list of words" in caplog.text


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [({"title": "t", "body": "a b"}, "dict"), (UserDict(a=1), "dict"), ("a b", "string"), (b"a b", "string")],
)
@pytest.mark.parametrize("place", [0, 600])
def test_what_only_looks_like_a_sentence_is_named(model, topics, small, sentence, kind, place):
    corpus = [*topics[:place], sentence, *topics[place:]]
    with pytest.warns(UserWarning, match=f"should be a list of words.*One is a {kind}"):
        PMIVec(corpus, **small)
    for use in model.sentence_vectors, model.held_out_loss, lambda text: corpus_pmi(text, ["a1"]):
        with pytest.raises(TypeError, match=f"must be a list of words.* is a {kind}"):
            use(corpus)


def test_nested_lists_are_named(model):
    with pytest.raises(TypeError, match=r"flat list of words, not TaggedDocument"):
        PMIVec([TaggedDocument(["a", "b"], [0])])
    with pytest.raises(TypeError, match=r"flat list of words, not \[\['a1'\]\]"):
        model.sentence_vectors([[["a1"]]])


def test_a_whole_text_in_a_list_is_not_taken_for_a_word_in_silence(model, small):
    with pytest.warns(UserWarning, match="'a1 a2'.* is one unknown word") as caught:
        model.sentence_vectors([["a1"], ["a1 a2"], ["b1 b2"]])
    assert len(caught) == 1
    cities = PMIVec([["new york", "paris"]] * 9, **small)
    assert cities.sentence_vectors([["new york"], ["rome"]]).any(axis=1).tolist() == [True, False]


@pytest.mark.parametrize("reader", [LineSentence, PathLineSentences])
@pytest.mark.parametrize("text", ["a b\rc d\re\r\nf g\r\n\rh\r" * 40, "a\rb\r" * 300], ids=["mixed", "only"])
def test_a_lone_cr_is_a_space_in_gensims_line_readers(tmp_path, monkeypatch, reader, text):
    monkeypatch.setattr(line_files, "BLOCK_BYTES", 64)
    (tmp_path / "cr.txt").write_bytes(text.encode())
    corpus = reader(str(tmp_path / "cr.txt"))
    ours, theirs = PMIVec(min_count=1), Word2Vec(min_count=1)
    for model in ours, theirs:
        model.build_vocab(corpus)
    assert (counts_of(ours), ours.corpus_count) == (counts_of(theirs), theirs.corpus_count)
    # Checkpoints know a file by its bytes, whatever is made of them.
    digest = hashlib.sha256(text.encode() + b"\n").hexdigest()
    assert as_corpus(corpus, None).fingerprint({})["sha256"] == digest


def test_windows_cross_a_lone_cr_in_a_line_sentence(topics_file, small):
    clean = PMIVec(LineSentence(topics_file), **small)
    topics_file.write_bytes(topics_file.read_bytes().replace(b" ", b"\r"))
    assert_same(PMIVec(LineSentence(topics_file), **small), clean)


def test_what_is_no_corpus_is_named(topics, tmp_path):
    with pytest.raises(TypeError, match="corpus_file="):
        PMIVec("text.txt")
    with pytest.raises(TypeError, match="sentence 600 of the corpus is nan"):
        PMIVec([*topics, float("nan")])
    for path in tmp_path, tmp_path / "missing.txt":
        with pytest.raises(TypeError, match=path.name):
            PMIVec(corpus_file=path)


@pytest.mark.parametrize("batch_words", [1, 10_000, 10**12])
def test_a_very_long_sentence_is_all_trained(small, batch_words):
    sentence = ["a"] * 30_000 + ["x", "y"] * 300
    model = PMIVec(batch_words=batch_words, **small)
    model.build_vocab([sentence])
    before = model.word_vectors["y"].copy()  # it moves only where its word is the centre
    assert train(model, [sentence]) == (30_600, 30_600)
    assert abs(model.word_vectors["y"] - before).max() > 1e-4


@pytest.mark.parametrize(
    "tokens", [[7, 0, 3, 10**20], ["new york", "", "é", "東京"], [b"a", ("b", 1), 2.5, "c"]]
)
def test_any_tokens_train_save_and_load(tokens, small, tmp_path):
    model = PMIVec([tokens[:2] * 5, tokens[2:] * 5] * 200, **small)
    model.save(tmp_path / "m")
    loaded = PMIVec.load(tmp_path / "m")
    assert_same(model, loaded)
    assert loaded.pmi(tokens[0], tokens[1]) > 0 > loaded.pmi(tokens[0], tokens[2])


@pytest.mark.parametrize(
    ("spoil", "compression"),
    [
        (lambda text: "\ufeff" + text, ".gz"),
        (lambda text: "\ufeff" + text.replace("\n", "\n\ufeff", 300), ".bz2"),
        (lambda text: text.replace("\n", "\r\n"), ".xz"),
        (lambda text: text.replace("\n", "\r"), ".gz"),
        (lambda text: text.replace(" ", "\t \u00a0").rstrip(), ".bz2"),
        (lambda text: "\n" + text.replace("\n", " \n\n \n"), ".xz"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(topics_file, small, spoil, compression):
    clean = PMIVec(corpus_file=str(topics_file), **small)
    for suffix in "", compression:
        saved = topics_file.with_name(f"saved.txt{suffix}")
        with smart_open.open(saved, "wb") as file:
            file.write(spoil(topics_file.read_text()).encode())
        model = PMIVec(corpus_file=saved, **small)
        assert (counts_of(model), model.corpus_count) == (counts_of(clean), 600)
        assert_same(model, clean)


@pytest.mark.parametrize("workers", [1, 2, 7])
@pytest.mark.parametrize("line_end", ["\n", " "])
def test_every_token_of_a_file_is_trained_once(topics_file, small, workers, line_end, monkeypatch):
    monkeypatch.setattr(line_files, "BLOCK_BYTES", 1000)
    topics_file.write_text(topics_file.read_text().replace("\n", line_end))
    model = PMIVec(**small | {"workers": workers})
    model.build_vocab(corpus_file=topics_file)
    assert model.train(corpus_file=topics_file, total_words=7200, epochs=3) == (21_600, 21_600)


def test_one_long_line_is_read_in_bounded_memory(tmp_path):
    path = tmp_path / "line.txt"
    path.write_bytes((b"x" * 40 + b" " + b"y" * 58 + b" ") * 400_000)
    tracemalloc.start()
    model = PMIVec(corpus_file=path, vector_size=4, epochs=1, workers=1, shuffle=False)  # which has a buffer
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert dict(counts_of(model)) == {"x" * 40: 400_000, "y" * 58: 400_000}
    assert peak < path.stat().st_size / 4


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_other_encodings_name_the_file(tmp_path, model, encoding):
    path = tmp_path / "old.txt"
    path.write_text(("café" if encoding == "latin-1" else "cafe") + " creme\n" * 9, encoding=encoding)
    with pytest.raises(UnicodeDecodeError, match=r"old\.txt is not UTF-8"):
        PMIVec(corpus_file=path)
    with pytest.raises(UnicodeDecodeError, match=r"old\.txt is not UTF-8"):
        model.train(corpus_file=path, total_words=18, epochs=1)


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz"])
def test_a_damaged_archive_names_the_file(topics_file, suffix):
    path = topics_file.with_suffix(suffix)
    with smart_open.open(path, "wb") as file:
        file.write(topics_file.read_bytes())
    for damaged in path.read_bytes()[:-30], b"never compressed":
        path.write_bytes(damaged)
        with pytest.raises(OSError, match=path.name):
            PMIVec(corpus_file=path)


SPACES = [chr(code) for code in range(0x3100) if chr(code).isspace()]
PIECES = st.sampled_from([*SPACES, "a", "é", "\u200b", "\0", "😀", "long" * 9, "\u2027", "\x84"]).map(
    str.encode
)


@given(
    st.lists(PIECES, max_size=60),
    st.just(b"") | st.binary(max_size=3),
    st.integers(0, 60),
    st.integers(4, 90),
)
def test_the_splitter_agrees_with_python(tmp_path, monkeypatch, pieces, junk, place, block_bytes):
    monkeypatch.setattr(line_files, "BLOCK_BYTES", block_bytes)
    data = b"".join([*pieces[:place], junk, *pieces[place:]])
    (tmp_path / "fuzz").write_bytes(data)
    corpus = LineFiles([tmp_path / "fuzz"])
    try:
        words = data.decode("utf-8-sig").split()
    except UnicodeDecodeError:
        with pytest.raises(UnicodeDecodeError):
            corpus.count(1)
        return
    assert list(corpus.count(1)[0].items()) == [(word, words.count(word)) for word in dict.fromkeys(words)]
    assert [word for sentence in corpus for word in sentence] == words
    known = sorted(set(words))[::2]
    vocabulary = {word: row for row, word in enumerate(known)}
    ids = [number for pending in corpus.batches(vocabulary, 1) for number in pending().ids]
    assert ids == [known.index(word) if word in known else -1 for word in words]
