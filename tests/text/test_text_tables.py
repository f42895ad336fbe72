"""Text in a table's column, wherever the table is."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from gensim_pmivec import PMIVec, RawText

COLUMNS = {"id": [1, 2, 3], "Text": ["Tom, and Jerry", None, "Cats chased.\r\nMice"]}
SENTENCES = [["tom", "and", "jerry"], ["cats", "chased"], ["mice"]]
FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]


@pytest.mark.parametrize("make", FRAMES)
@pytest.mark.parametrize("field", ["text", 1, np.int64(1)])
def test_a_frame_is_read_as_its_file_is(make, field, small):
    text = RawText(make(COLUMNS), field=field)
    assert list(text) == list(text) == SENTENCES
    model = PMIVec(text, **small)
    assert set(model.wv.index_to_key) == {"tom", "and", "jerry", "cats", "chased", "mice"}
    assert model.recipe.words("Tom!") == ["tom"]


@pytest.mark.parametrize("make", FRAMES)
def test_a_frames_tokens_keep_their_type(make):
    assert list(RawText(make({"items": [[7, 8], None, [9]]}), field=0)) == [[7, 8], [9]]


@pytest.mark.parametrize("make", FRAMES)
def test_a_frames_field_is_never_guessed(make):
    for field, cause in (None, "'id', 'Text'.*give the field"), ("body", "no column 'body'"), (2, "too few"):
        with pytest.raises(ValueError, match=cause):
            RawText(make(COLUMNS), field=field)
    with pytest.raises(ValueError, match="the DataFrame, row 0: the field 'id' holds 1"):
        list(RawText(make(COLUMNS), field="id"))
    for field in True, -1, 1.0:
        with pytest.raises(TypeError, match="place from 0"):
            RawText(make(COLUMNS), field=field)


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("separator", ",;\t")
def test_a_field_by_place_needs_no_header(tmp_path, header, separator):
    frame = pd.DataFrame(COLUMNS)[["Text", "id"]]
    frame.to_csv(tmp_path / "a.csv", header=header, sep=separator, index=False)
    assert list(RawText(tmp_path, field=0)) == SENTENCES


def test_a_field_by_place_in_other_formats(tmp_path):
    pd.DataFrame(COLUMNS).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame(COLUMNS).to_json(tmp_path / "b.jsonl", orient="records", lines=True)
    (tmp_path / "c.txt").write_text("Prose")
    assert list(RawText(tmp_path, field=1)) == [*SENTENCES, *SENTENCES, ["prose"]]
    with pytest.raises(ValueError, match="has no field 0: give its format"):
        list(RawText(tmp_path / "c.txt", field=0))


def test_a_tsv_of_one_column_keeps_what_follows_a_comma(tmp_path):
    (tmp_path / "a.tsv").write_text("Well, yes\nOh, no\n")
    assert list(RawText(tmp_path, field=0)) == [["well", "yes"], ["oh", "no"]]
