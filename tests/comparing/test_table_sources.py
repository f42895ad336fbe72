"""A table gives one comparison, however it is held."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from gensim_pmivec import RawText
from gensim_pmivec.comparison import CorpusComparison, compare

NAMED = {"field": "text", "by": "bloc", "cluster": "author"}


@pytest.fixture(scope="module")
def frame(text):
    sentences = np.array([" ".join(words) for words in text(0, 240)]).reshape(60, -1)
    authors = np.arange(60) % 20
    blocs = np.where(authors % 2, "north", "south")
    return pd.DataFrame({"author": authors, "bloc": blocs, "text": list(map("\n".join, sentences))})


@pytest.fixture(scope="module")
def expected(frame, settings):
    return compare(frame, **NAMED, **settings).table()


@pytest.mark.parametrize("make", [pl.from_pandas, pa.table, lambda frame: RawText(frame, field="text")])
def test_other_frames(frame, expected, settings, make):
    result = compare(make(frame), field="text", by="bloc", **settings)
    assert (result.table(), result.unit) == (expected, "author")


def test_a_parquet_folder_whose_groups_are_its_partitions(frame, expected, settings, tmp_path):
    frame.to_parquet(tmp_path / "table", partition_cols=["bloc"])
    assert compare(tmp_path / "table", **NAMED, **settings).table() == expected


def test_columns_by_place_in_a_file_with_no_header(frame, expected, settings, tmp_path):
    frame.to_csv(tmp_path / "a.csv", header=False, index=False)
    result = compare(tmp_path / "a.csv", field=2, by=1, cluster=0, **settings)
    assert (result.table(), result.unit) == (expected, "column 0")


def test_a_quotation_is_cited_by_its_index_label(frame, expected, settings, tmp_path):
    labelled = frame.set_axis([f"speech {n // 2}" for n in range(60)])
    compare(labelled, **NAMED, **settings).save(tmp_path / "result")
    result = CorpusComparison.load(tmp_path / "result")
    assert result.table() == expected  # rows with one label stay apart
    quotes = [quote for side in result.quotes("a0") for quote in side]
    assert len(quotes) == 6
    for quote in quotes:
        assert quote.citation.startswith(f"the DataFrame, row {quote.line};")
        assert any(str(quote).strip("…") in " ".join(text.split()) for text in labelled.text[quote.line])


def test_ordered_categories_keep_their_order(frame, settings):
    order = ["south", "north"]
    ordered = frame.assign(bloc=pd.Categorical(frame.bloc, order, ordered=True))
    for each in ordered, pa.table(ordered), pl.from_pandas(frame).cast({"bloc": pl.Enum(order)}):
        assert list(compare(each, **NAMED, **settings).groups) == order


def test_years_as_they_are_written_beside_a_gap(frame, settings, tmp_path):
    frame.assign(bloc=[None, *(2000 + frame.author[1:] % 2)]).to_csv(tmp_path / "a.csv", na_rep="NA")
    with pytest.warns(UserWarning, match="1 rows have no bloc"):
        assert list(compare(tmp_path / "a.csv", **NAMED, **settings).groups) == ["2000", "2001"]


def test_a_row_may_lack_a_last_cell_that_is_only_metadata(frame, expected, settings, tmp_path):
    written = frame.assign(note=["x", ""] * 30).to_csv(index=False, lineterminator="\n")
    (tmp_path / "a.csv").write_text(written.replace(",\n", "\n"))
    assert compare(tmp_path / "a.csv", **NAMED, **settings).table() == expected
