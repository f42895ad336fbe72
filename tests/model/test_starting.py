import copy

import numpy as np
import pytest
from checks import assert_same, assert_sound
from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.models.fasttext import save_facebook_model

from gensim_pmivec import PMIVec


@pytest.fixture(scope="module")
def given(topics):
    return Word2Vec(topics, sg=1, vector_size=12, epochs=10, sample=0, workers=1).wv


@pytest.fixture(scope="module")
def text(topics):
    """It lacks topics c and d, and has a new word."""
    return [["a-new" if word == "a1" else word for word in words] for words in topics if words[0][0] in "ab"]


def test_absent_words_keep_their_cosines_and_new_words_land_among_old_ones(given, text):
    before = given.vectors.copy()
    model = PMIVec.start_from(given, iter(text), workers=1)
    assert model.wv.index_to_key == [*given.index_to_key, "a-new"] and (given.vectors == before).all()
    assert model.wv.similarity("c1", "d2") == pytest.approx(given.similarity("c1", "d2"), abs=1e-5)
    assert {word[0] for word, _ in model.wv.most_similar("a-new")} == {"a"}
    assert model.wv.most_similar("a1", topn=1)[0][0][0] == "a"
    assert model.pmi("a2", "a3") > 0 > model.pmi("a2", "b3")
    assert {word for word, _ in model.most_associated("a2", 99)}.isdisjoint(["a1", "c1"])
    with pytest.raises(KeyError, match="'c1' has a vector but no PMI"):
        model.pmi("a2", "c1")
    assert_sound(model)


WRITERS = {
    "text": lambda wv, path: wv.save_word2vec_format(path),
    "binary": lambda wv, path: wv.save_word2vec_format(path, binary=True),
    "glove": lambda wv, path: wv.save_word2vec_format(path, write_header=False),
    "pickle": lambda wv, path: wv.save(str(path)),
}


@pytest.mark.parametrize("name", ["vectors", "vectors.gz"])
@pytest.mark.parametrize("kind", WRITERS)
def test_every_format_gives_the_same_model(given, tmp_path, kind, name):
    WRITERS[kind](given, tmp_path / name)
    for limit in None, 7:
        model = PMIVec.start_from(tmp_path / name, limit=limit)
        assert_same(model, PMIVec.start_from(given, limit=limit))
        assert model.wv.index_to_key == given.index_to_key[:limit]


@pytest.mark.parametrize("kind", ["text", "glove"])
def test_a_text_file_as_people_save_it(given, tmp_path, kind):
    WRITERS[kind](given, path := tmp_path / "vectors.txt")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b" ", b"\t").replace(b"\n", b" \r\n\r\n"))
    assert_same(PMIVec.start_from(path), PMIVec.start_from(given))


def test_a_word_may_stand_twice_or_hold_spaces(tmp_path):
    (path := tmp_path / "glove.txt").write_text("a 1 0\nnew york 0 1\na 5 5\nb 1 2\n")
    assert PMIVec.start_from(path).wv.index_to_key == ["a", "new york", "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it has none"),
        (b"3 2\na 1 0\nb 0 1\n", "promises 3 words, but it has 2"),
        (b"a 1.0 0.5\nb 0.5\n", "line 2 is not a word and 2 numbers"),
        (b"a 1.0 0.5\nb 0.5 0.5 0.5\n", "line 2 is not a word and 2 numbers"),
        (b"a,1,0\nb,0,1\n", "white space"),
        (b"a 1 0\nb nan 1\n", "'b' is NaN"),
        (b"2 2\na \0\0\0\0", "unexpected end"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        PMIVec.start_from(tmp_path / "vectors")


def test_facebooks_format(topics, tmp_path):
    source = FastText(topics, vector_size=12, bucket=100, workers=1)
    save_facebook_model(source, str(tmp_path / "vectors.bin"))
    model = PMIVec.start_from(tmp_path / "vectors.bin")
    assert type(model.wv) is KeyedVectors
    assert model.wv.similarity("a1", "b1") == pytest.approx(source.wv.similarity("a1", "b1"), abs=1e-5)


def test_one_of_our_models_is_updated_whole(model, text, tmp_path):
    model.save(tmp_path / "model")
    expected = copy.deepcopy(model)
    expected.update(text)
    for source in model, tmp_path / "model":
        assert_same(PMIVec.start_from(source, text), expected)
    assert "a-new" not in model.wv and len(PMIVec.start_from(model, limit=9).wv) == 9
    with pytest.raises(ValueError, match="objective='calibrated'"):
        PMIVec.start_from(model, objective="paper")


def test_conflicts_are_named_before_training(given, text):
    with pytest.raises(ValueError, match="12 dimensions, so vector_size cannot be 100"):
        PMIVec.start_from(given, text, vector_size=100)
    with pytest.raises(ValueError, match="none of the given words"):
        PMIVec.start_from(given, [[1, 2, 3]] * 9)
    for change, cause in (str.upper, "cased"), ("{},".format, "split"):
        with pytest.warns(UserWarning, match=f"lack 8% of the text.*{cause} otherwise"):
            PMIVec.start_from(given, [[change(first), *rest] for first, *rest in text])
    cased = KeyedVectors(12)
    cased.add_vectors([word.replace("c", "C") for word in given.index_to_key], np.array(given.vectors))
    with pytest.warns(UserWarning, match="have capitals.*the text has none"):
        PMIVec.start_from(cased, text)
