import copy
import os
import sys

import numpy as np
import pytest
from gensim.models.fasttext import FastTextKeyedVectors, load_facebook_model, load_facebook_vectors
from hypothesis import given
from hypothesis import strategies as st

from gensim_pmivec import PMIVec, save_facebook_vectors

KNOWN, UNKNOWN = ["plougha", "корабл" + "ami", "kartöfflem"], ["ploughungs", "кораблик", "x", "猫咪", "🙂🙂"]


def test_an_unknown_form_is_nearest_to_its_own_topic(subwords):
    assert type(subwords) is FastTextKeyedVectors
    for word, stems in [("ploughungs", ("plough", "harv", "kart")), ("кораблик", ("anch", "кор", "light"))]:
        assert word not in subwords.key_to_index
        assert all(near.startswith(stems) for near, _ in subwords.most_similar(word))


def test_spelling_weight_runs_from_wv_to_spelling_alone(inflected):
    fits = [inflected.subword_vectors(spelling_weight=weight) for weight in (0, 0.3, 0.7, 1)]
    np.testing.assert_allclose(fits[0].vectors, inflected.wv.vectors, rtol=1e-5, atol=1e-6)
    assert (np.diff([np.linalg.norm(fit.vectors - inflected.wv.vectors) for fit in fits]) > 0).all()
    np.testing.assert_array_equal(fits[0]["ploughungs"], fits[-1]["ploughungs"])


def test_the_automatic_weight_leaves_random_codes_alone(subwords):
    random = np.random.default_rng(0)
    codes = np.array([f"{code:08x}" for code in random.integers(2**32, size=1000)]).reshape(20, 50)
    model = PMIVec([random.choice(topic, 10).tolist() for topic in [*codes] * 100], vector_size=20, workers=1)
    assert model.subword_vectors().lifecycle_events[-1]["spelling_weight"] < 0.1
    assert subwords.lifecycle_events[-1]["spelling_weight"] == 0.8  # the most


def test_the_fit_changes_no_model_and_is_the_same_for_any_workers(inflected, subwords):
    other = copy.deepcopy(inflected)
    other.workers = 1
    np.testing.assert_array_equal(other.subword_vectors().vectors_ngrams, subwords.vectors_ngrams)
    np.testing.assert_array_equal(other.wv.vectors, inflected.wv.vectors)


def test_the_vectors_load_where_this_package_is_absent(subwords, tmp_path, without_this_package):
    subwords.save(str(tmp_path / "kv"))
    loaded = FastTextKeyedVectors.load(str(tmp_path / "kv"))
    np.testing.assert_allclose(loaded[KNOWN + UNKNOWN], subwords[KNOWN + UNKNOWN], atol=1e-5)


def test_gensim_reads_facebooks_format(inflected, tmp_path):
    vectors = inflected.subword_vectors(min_n=2, max_n=4, bucket=999)
    save_facebook_vectors(vectors, tmp_path / "x.bin")
    read = load_facebook_vectors(str(tmp_path / "x.bin"))
    assert (read.index_to_key, read.min_n, read.max_n, read.bucket) == (vectors.index_to_key, 2, 4, 999)
    np.testing.assert_allclose(read[KNOWN + UNKNOWN], vectors[KNOWN + UNKNOWN], atol=1e-5)
    assert load_facebook_model(str(tmp_path / "x.bin")).vector_size == 30


def in_float64(vectors):
    for name in "vectors", "vectors_vocab", "vectors_ngrams":
        setattr(vectors, name, getattr(vectors, name).astype(np.float64))


@pytest.mark.parametrize(
    "change",
    [
        in_float64,
        FastTextKeyedVectors.sort_by_descending_frequency,
        FastTextKeyedVectors.unit_normalize_all,
        lambda vectors: vectors.add_vectors(["added"], np.ones((1, 30))),
        lambda vectors: vectors.set_vecattr(vectors.index_to_key[-1], "count", 10**6),
    ],
)
def test_facebooks_format_holds_the_vectors_as_they_are_now(inflected, tmp_path, change):
    change(vectors := inflected.subword_vectors(bucket=999))
    save_facebook_vectors(vectors, tmp_path / "x.bin")
    read, words = load_facebook_vectors(str(tmp_path / "x.bin")), vectors.index_to_key + UNKNOWN
    np.testing.assert_allclose(read[words], vectors[words], atol=1e-5)
    assert (np.diff(read.expandos["count"]) <= 0).all()


@pytest.mark.parametrize("name", ["x.bin.gz", "x.bin.BZ2", "x.xz"])
def test_facebooks_format_is_never_compressed_since_nothing_reads_that(subwords, tmp_path, name):
    with pytest.raises(ValueError, match="no program reads"):
        save_facebook_vectors(subwords, tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_a_pipe_is_written_to_and_not_replaced(inflected, tmp_path):
    vectors, pipe = inflected.subword_vectors(bucket=2), tmp_path / "pipe"
    save_facebook_vectors(vectors, tmp_path / "x.bin")
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        save_facebook_vectors(vectors, pipe)  # which is small enough for the pipe's buffer
        assert reader.read() == (tmp_path / "x.bin").read_bytes()
    assert pipe.is_fifo()


@pytest.mark.parametrize("min_n", [1, 3])
def test_facebooks_own_package_gives_the_same_vectors(topics, small, tmp_path, min_n):
    fasttext = pytest.importorskip("fasttext")
    known = [*KNOWN, "</s>", "new york", "я"]
    vectors = PMIVec([*topics, *[known] * 20], **small).subword_vectors(min_n=min_n)
    save_facebook_vectors(vectors, tmp_path / "x.bin")
    theirs = fasttext.load_model(str(tmp_path / "x.bin"))
    assert theirs.words == vectors.index_to_key
    np.testing.assert_allclose(
        load_facebook_vectors(str(tmp_path / "x.bin"))[known], vectors[known], atol=1e-5
    )
    for word in known + UNKNOWN:
        np.testing.assert_allclose(theirs.get_word_vector(word), vectors[word], atol=1e-5)


@given(st.text("aZ0 <>\0\n\x7fé\u0301я猫\uffff🙂\U0010ffff", min_size=1, max_size=30))
def test_any_word_has_a_finite_vector_that_is_not_zero(subwords, word):
    assert np.isfinite(subwords.get_vector(word, norm=True)).all()


def test_a_word_too_short_for_an_ngram_gets_zeros(inflected):
    vectors = inflected.subword_vectors(min_n=5)
    assert [vectors[word].any() for word in ("", "xy", "xyz")] == [False, False, True]


def test_words_with_no_known_ngram_are_not_put_among_known_ones_or_each_other(subwords):
    unknown = [chr(code) for code in range(0x1200, 0x1228)]
    closest = [subwords.most_similar(word, topn=1)[0][1] for word in unknown]
    assert np.median(closest) < 0.55
    assert abs(np.mean([subwords.similarity(unknown[0], word) for word in unknown[1:]])) < 0.1


def test_single_characters_carry_meaning_in_a_script_without_spaces():
    random, topics = np.random.default_rng(0), ["鱼海船浪港帆", "田牛麦犁谷羊"]
    text = [
        ["".join(random.choice(list(topic), 2, replace=False)) for _ in range(8)] for topic in topics * 300
    ]
    vectors = PMIVec(text, vector_size=10, workers=1).subword_vectors(min_n=1, max_n=2)
    for topic in topics:
        assert all(set(near) <= set(topic) for near, _ in vectors.most_similar(topic[0]))


def test_words_too_short_for_an_ngram_and_huge_ones_keep_finite_vectors(small):
    model = PMIVec([["a", "b", "ab" * 20_000]] * 50, **small)
    for min_n in 3, 5:
        vectors = model.subword_vectors(min_n=min_n)
        assert np.isfinite(vectors.vectors_vocab).all()
    np.testing.assert_allclose(vectors["a"], model.wv["a"], rtol=1e-5)
    letters = PMIVec([["a", "b", "c"]] * 50, **small)
    np.testing.assert_allclose(letters.subword_vectors(min_n=5)["a"], letters.wv["a"], rtol=1e-5)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"min_n": 5, "max_n": 4}, "min_n must not be greater than max_n"),
        ({"min_n": 0}, "min_n must be"),
        ({"max_n": 1000}, "max_n must be"),
        ({"bucket": 0}, "bucket must be"),
        ({"spelling_weight": "Auto"}, "spelling_weight must be 'auto' or a number"),
        ({"spelling_weight": 1.5}, "spelling_weight must be"),
        ({"spelling_weight": float("nan")}, "spelling_weight must be"),
    ],
)
def test_a_bad_setting_is_named(model, settings, message):
    with pytest.raises(ValueError, match=message):
        model.subword_vectors(**settings)


def test_a_model_that_cannot_have_subwords_says_why(model, topics, small, tmp_path):
    with pytest.raises(TypeError, match=r"keys that are strings, and . is of type int"):
        PMIVec([[1, 2]] * 50, **small).subword_vectors()
    with pytest.raises(ValueError, match="valid Unicode"):
        PMIVec([["a", "b\udcff"]] * 50, **small).subword_vectors()
    blank = PMIVec(**small)
    with pytest.raises(RuntimeError, match="first build vocabulary"):
        blank.subword_vectors()
    blank.build_vocab(topics)
    with pytest.raises(RuntimeError, match="needs a trained model"):
        blank.subword_vectors()
    with pytest.raises(TypeError, match="subword_vectors"):
        save_facebook_vectors(model.wv, tmp_path / "x.bin")
    with pytest.raises(ValueError, match="NUL"):
        save_facebook_vectors(PMIVec(topics, **small, null_word=1).subword_vectors(), tmp_path / "x.bin")
    model.wv.unit_normalize_all()
    with pytest.raises(RuntimeError, match="normalised"):
        model.subword_vectors()


def test_a_whole_text_in_place_of_a_word_gets_one_warning(inflected, subwords):
    sentences = [["plougha"], ["new york", "plougha"], ["plougha anchorem"], ["anchorem plougha"], ["x"]]
    with pytest.warns(UserWarning, match="'plougha anchorem'.* one unknown word") as caught:
        rows = inflected.sentence_vectors(sentences, weighting="uniform", subwords=subwords)
    assert [warning.filename for warning in caught] == [__file__]
    np.testing.assert_array_equal(rows[2:], subwords[["plougha anchorem", "anchorem plougha", "x"]])


@pytest.mark.parametrize("weighting", ["uniform", "length", "sif"])
def test_unknown_words_count_in_sentences(inflected, subwords, weighting):
    sentences = [["plougha", "кораблик", "plougha"], [], ["ploughungs"]]
    share = subwords.get_vecattr("plougha", "count") / subwords.expandos["count"].sum()
    vectors = subwords[sentences[0]]
    weights = {"uniform": np.ones(3), "length": np.linalg.norm(vectors, axis=1)}
    weights["sif"] = np.array([1e-3 / (1e-3 + share), 1, 1e-3 / (1e-3 + share)])
    for option in True, subwords:
        rows = inflected.sentence_vectors(iter(sentences), weighting=weighting, subwords=option)
        np.testing.assert_allclose(rows[0], weights[weighting] @ vectors / 3, atol=1e-5)
        assert [row.any() for row in rows] == [True, False, True]
    assert not inflected.sentence_vectors([[]], weighting=weighting, subwords=subwords).any()
    assert not inflected.sentence_vectors(sentences, weighting=weighting)[2].any()


def test_a_vector_that_the_user_added_is_kept(inflected):
    model = copy.deepcopy(inflected)
    model.wv.add_vectors(["ploughungs"], [given := model.wv["anchora"].copy()])
    np.testing.assert_allclose(model.subword_vectors()["ploughungs"], given, atol=1e-5)
