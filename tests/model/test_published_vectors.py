import gzip
import pickle
import struct
from pathlib import Path

import numpy as np
import pytest
import smart_open
from checks import assert_same
from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model
from gensim.test.utils import datapath

from gensim_pmivec import PMIVec


@pytest.fixture(scope="module")
def given(topics):
    return Word2Vec(topics, sg=1, vector_size=12, epochs=10, sample=0, workers=1).wv


WRITERS = {
    "text": lambda wv, path: wv.save_word2vec_format(path),
    "binary": lambda wv, path: wv.save_word2vec_format(path, binary=True),
    "glove": lambda wv, path: wv.save_word2vec_format(path, write_header=False),
    "pickle": lambda wv, path: wv.save(str(path)),
}


@pytest.mark.parametrize("name", ["given", "given.gz"])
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
        (b"a,1,0\nb,0,1\n", "needs a header"),
        (b",count,0,1\na,5,1,0\nb,4,0,1\n", "needs a header"),
        (b"word,d1,d2\na,1,0\nb,,1\n", "line 3: expected 2 numbers"),
        (b"a 1 0\nb nan 1\n", "'b' is NaN"),
        (b"1 2\na 1 0\nb 0 1\n", "promises 1 words, but it has 2"),
        (b"2 2\n" + b"a \0\0\0\0\0\0\0\0" * 3, "goes on after the 2 words"),
        (b"2 2\na \0\0\0\0", "unexpected end"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        PMIVec.start_from(tmp_path / "vectors")


@pytest.mark.parametrize("kind", ["text", "binary", "glove"])
@pytest.mark.parametrize("word", [" ", "\t", "  ", "", "\N{NO-BREAK SPACE}", "\x01"])
@pytest.mark.parametrize("row", [0, 3])
def test_a_word_may_be_white_space(given, tmp_path, kind, word, row):
    words, source = given.index_to_key[:5], KeyedVectors(12)
    words[row] = word
    source.add_vectors(words, given.vectors[:5])
    WRITERS[kind](source, tmp_path / "vectors")
    model = PMIVec.start_from(tmp_path / "vectors")
    assert model.wv.index_to_key == words
    assert_same(model, PMIVec.start_from(source))


@pytest.mark.parametrize(("limit", "count"), [(None, 4), (2, 2), (3, 3), (4, 4), (9, 4)])
def test_gloves_header_does_not_count_its_unknown_word(tmp_path, limit, count):
    (path := tmp_path / "vectors.txt").write_text("3 2\na 1 0\nb 0 1\nc 1 2\n<unk> 1 1\n")
    assert PMIVec.start_from(path, limit=limit).wv.index_to_key == ["a", "b", "c", "<unk>"][:count]


class Trap:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize(
    "name",
    [
        "glove.50d.txt", "a.VEC", "a.bin", "a.bin.gz", "a.txt.bz2", "a.txt.1", "a.txt.word2vec", "a.kv.tsv",
        "g.w2v", "g.word2vec", "g.fasttext", "g.ft", "g.txt_1", "vectors-txt", "glove.6B.50d", "g.dat",
        "g.model.w2v", "word2vec-news-300.gz",
    ],
)  # fmt: skip
def test_a_name_that_says_plain_vectors_is_never_unpickled(tmp_path, name):
    with smart_open.open(tmp_path / name, "wb") as file:
        pickle.dump(Trap(tmp_path / "ran"), file)
    with pytest.raises(ValueError, match="never unpickled"):
        PMIVec.start_from(tmp_path / name)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["glove.txt.kv", "a.model.gz", "a.pkl.1", "w2v_model", "saved", "saved.gz"])
def test_a_name_of_a_saved_model_or_a_plain_one_is_unpickled(given, tmp_path, name):
    given.save(str(tmp_path / name))
    assert_same(PMIVec.start_from(tmp_path / name), PMIVec.start_from(given))


def assert_same_cosines(found, source, words):
    assert found.index_to_key[: len(words)] == words
    words = [word for word in words if word != "</s>"]  # gensim gives it n-grams, and fastText does not
    ours, theirs = (np.array([wv.get_vector(word, norm=True) for word in words]) for wv in (found, source))
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-5)


@pytest.mark.parametrize("name", ["cc.xx.300.bin", "cc.xx.300.bin.gz", "cc.xx.300.bin.xz"])
@pytest.mark.parametrize("max_n", [0, 6])
def test_facebooks_format(topics, tmp_path, name, max_n):
    source = FastText(topics, vector_size=12, bucket=100, max_n=max_n, workers=1)
    with smart_open.open(tmp_path / name, "wb") as file:
        save_facebook_model(source, file)
    for limit in None, 7:
        model = PMIVec.start_from(tmp_path / name, limit=limit)
        assert type(model.wv) is KeyedVectors
        assert len(model.wv) == (limit or len(source.wv))
        assert_same_cosines(model.wv, source.wv, source.wv.index_to_key[:limit])


@pytest.mark.parametrize("name", ["lee_fasttext.bin", "lee_fasttext_new.bin", "non_ascii_fasttext.bin"])
def test_files_that_fasttext_wrote(tmp_path, name):
    content, source = Path(datapath(name)).read_bytes(), load_facebook_vectors(datapath(name))
    (path := tmp_path / "vectors.bin.gz").write_bytes(gzip.compress(content, 1))
    assert_same_cosines(PMIVec.start_from(path).wv, source, source.index_to_key[:150])
    path.write_bytes(gzip.compress(content[: len(content) // 3], 1))
    with pytest.raises(ValueError, match="cut short"):
        PMIVec.start_from(path)


def test_an_early_fasttext_file_of_128_dimensions_starts_like_a_pickle(tmp_path):
    content = struct.pack("<12id3iq", 128, 5, 5, 5, 5, 1, 2, 2, 0, 0, 0, 100, 1e-4, 2, 2, 0, 9)
    content += b"".join(word + struct.pack("<xqb", 5, 0) for word in (b"a", b"b"))
    (tmp_path / "vectors.bin").write_bytes(
        content + struct.pack("<2q", 2, 128) + np.tri(2, 128, 0, "<f4").tobytes()
    )
    assert PMIVec.start_from(tmp_path / "vectors.bin").wv.similarity("a", "b") == pytest.approx(0.5**0.5)


@pytest.mark.parametrize(
    "text",
    [
        ',0,1\nNA,1.5,0\n"a, b",0,2\nc,1,1\n',
        "word\t0\t1\nNA\t1.5\t0\na, b\t0\t2\nc\t1\t1\n",
        '\ufeff"";"V1";"V2"\r\n"NA";1,5;0\r\n\r\n"a, b";0;2\r\n"c";1;1\r\n',
        'dim_0,dim_1,sku\n1.5,0,NA\n0,2,"a, b"\n1,1,c',
        ',word,x,y\n0,NA,1.5,0\n1,"a, b",0,2\n2,c,1,1\n',
    ],
)
def test_a_table_with_a_header_and_a_column_of_names(tmp_path, text):
    (tmp_path / "vectors.csv").write_bytes(text.encode())
    wv = PMIVec.start_from(tmp_path / "vectors.csv", limit=2).wv
    assert wv.index_to_key == ["NA", "a, b"]
    (tmp_path / "plain.txt").write_text("a 1.5 0\nb 0 2\n")
    np.testing.assert_array_equal(wv.vectors, PMIVec.start_from(tmp_path / "plain.txt").wv.vectors)
