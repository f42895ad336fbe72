import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

from gensim_pmivec import PMIVec
from gensim_pmivec._queries import subwords


def test_an_unknown_word_points_to_subwords_and_they_answer(pmivec, model):
    assert "--vectors subword" in pmivec.refusal("similar saved A77")
    answer = pmivec.json("similar saved A77 --vectors subword --min-n 2")
    expected = model.subword_vectors(min_n=2).most_similar("a77")
    assert answer["words"] == ["a77"]
    assert [found["word"] for found in answer["similar"]] == [word for word, _ in expected]


@pytest.mark.parametrize(
    ("options", "load"),
    [
        ("--format fasttext", load_facebook_vectors),
        ("--format keyedvectors --vectors subword", KeyedVectors.load),
    ],
)
def test_export_keeps_the_ngrams(pmivec, model, options, load):
    assert pmivec.json(f"export saved -o out -n 7 --bucket 500 {options}")["vocabulary"] == 7
    read, expected = load("out"), model.subword_vectors(bucket=500)
    assert read.index_to_key == expected.index_to_key[:7]
    words = [*read.index_to_key, "a77"]
    np.testing.assert_allclose(read[words], expected[words], atol=1e-5)


def test_the_other_commands_take_subwords(pmivec, model):
    pmivec.json("export saved -o out --format text --vectors subword")
    read = KeyedVectors.load_word2vec_format("out")
    np.testing.assert_allclose(read.vectors, model.subword_vectors().vectors, atol=1e-6)
    assert pmivec.json("evaluate saved --vectors subword")["vectors"] == "subword"
    assert pmivec.json("report saved -o page.html --vectors subword")["files"] == ["page.html"]


def test_the_spelling_weight_is_a_number_or_auto(pmivec):
    line = "similar saved a1 --vectors subword"
    automatic, whole = (pmivec.json(f"{line} --spelling-weight {weight}") for weight in ("auto", 1))
    assert pmivec.json(line) == automatic != whole
    assert "'much' is neither auto nor a number" in pmivec.refusal(f"{line} --spelling-weight much")


@pytest.mark.parametrize(
    "command", ["evaluate saved", "similar saved a1", "export saved -o out --force --format fasttext"]
)
def test_a_long_fit_shows_progress_unless_quiet(pmivec, monkeypatch, command):
    line = f"{command} --vectors subword"
    assert pmivec(line).err == ""
    monkeypatch.setitem(subwords._BAR, "delay", 0)
    assert "fitting n-grams" in pmivec(line).err
    assert pmivec(line, "-q").err == ""


def test_subword_mistakes_get_one_line(pmivec, small):
    PMIVec([[1, 2, 3]] * 50, **small).save("numbers")
    assert "strings" in pmivec.refusal("export numbers -o out --format fasttext")
    assert "subword" not in pmivec.refusal("similar numbers 7")
    assert "needs --vectors subword" in pmivec.refusal("export saved -o out --format fasttext --vectors word")
    assert "--min-n needs --vectors subword" in pmivec.refusal("similar saved a1 --min-n 2")
    assert "greater than" in pmivec.refusal("similar saved a1 --vectors subword --min-n 7")
    assert "no n-grams" in pmivec.refusal("similar saved z --vectors subword --min-n 5")
