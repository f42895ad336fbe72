import pytest
from checks import assert_same
from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.models.fasttext import save_facebook_model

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
