"""Details of formats' specifications, and raw text that comes as strings."""

import pandas
import polars
import pyarrow
import pytest
from checks import assert_same

from gensim_pmivec import PMIVec, RawText, Recipe


def words_of(path, text, **options):
    path.write_text(text, "utf-8")
    return [*RawText(path, **options)]


@pytest.mark.parametrize("tokenizer", [None, str.split])
def test_a_treebanks_word_with_a_space_stays_one_word(tmp_path, tokenizer):
    rows = (f"{n}\t{word}\t{word}" + "\t_" * 7 + "\n" for n, word in enumerate(["sinh viên", "học"], 1))
    assert words_of(tmp_path / "a.conllu", "".join(rows), tokenizer=tokenizer) == [["sinh_viên", "học"]]


def test_wikiextractors_placeholders_are_no_words(tmp_path):
    text = '<doc id="1" url="u" title="T">\nA formula, formula_12, in codice_1.\n</doc>\n'
    assert words_of(tmp_path / "wiki_00", text) == [["a", "formula", "in"]]


@pytest.mark.parametrize("ruby", ["<ruby>base<rt>reading</rt></ruby>", "<ruby>base<rt.small>reading</ruby>"])
def test_ruby_text_is_left_out(tmp_path, ruby):
    text = f"WEBVTT\n\n00:01.000 --> 00:02.000\nthe {ruby} here\n"
    assert words_of(tmp_path / "a.vtt", text) == [["the", "base", "here"]]


@pytest.mark.parametrize("mark", ["'", "\u2019", "\u02bc"])
def test_every_apostrophe_is_dropped_at_a_words_end(mark):
    assert Recipe().words(f"dogs{mark} {mark}tis don{mark}t cats{mark}") == ["dogs", "tis", "don't", "cats"]


@pytest.mark.parametrize(
    "column", [pandas.Series, polars.Series, lambda cells: pyarrow.chunked_array([cells])]
)
def test_a_column_of_strings_is_split_as_raw_text(topics, small, column):
    model = PMIVec(column([None, *(", ".join(words).upper() for words in topics)]), **small)
    assert_same(model, PMIVec(topics, **small))
    assert model.recipe == Recipe()
    assert model.update(column(["A1, New! a2", None])) == ["new"]
    assert model.update(["A1, Newer!", ["a1", "Newest"]]) == ["newer", "Newest"]


def test_a_whole_table_is_refused_and_so_is_raw_text_without_a_recipe(model):
    with pytest.raises(TypeError, match="name its column"):
        PMIVec(pandas.DataFrame({"text": ["a b"]}))
    with pytest.raises(TypeError, match="list of words"):
        model.update(["a1 a2"])
