import csv

import numpy as np
import pandas as pd
import pytest

from gensim_pmivec.comparison import CorpusComparison, compare


@pytest.fixture(scope="module")
def table(speeches):
    """From 2003, "a3" and "Self-Rule" take the places of words of topic b, and "c4" gives way to "novel"."""
    text = speeches.text.str.replace(r"\bd1\b", "Self-Rule", regex=True)
    later = text.replace({r"\bb1\b": "a3", r"\bb2\b": "Self-Rule", r"\bc4\b": "novel"}, regex=True)
    return speeches.assign(text=text.mask(speeches.year >= 2003, later))


@pytest.fixture(scope="module")
def years(table, settings):
    return compare(table, by="year", cluster="author", field="text", **settings)


def test_a_trajectory_shows_where_a_word_went_and_when(years):
    trajectory = years.trajectory("a3", ["b0"], axis=("a0", ["b0", "b3"]))
    assert (
        trajectory.groups == [str(year) for year in range(2000, 2006)] and trajectory.changed_most == "2003"
    )
    for series in trajectory.similarity["b0"], trajectory.axis:
        assert max(each.high for each in series[:3]) < min(each.low for each in series[3:])
    assert [near[0][0][0] for near in trajectory.neighbours] == [*"aaabbb"]
    assert pd.DataFrame(trajectory.table()).groupby("measure").size().to_dict() == {
        "axis": 6,
        "similarity to b0": 6,
    }


@pytest.mark.parametrize("collection", [list, tuple, iter, np.array, pd.Series])
def test_several_words_have_a_trajectory_each(years, collection):
    words = ["a3", "Self-Rule", "g3"]
    found = years.trajectory(collection(words), collection(["b0"]), axis=("a0", collection(["b0", "b3"])))
    expected = [years.trajectory(word, "b0", axis=("a0", ["b0", "b3"])) for word in words]
    assert found == expected and [each.changed_most for each in found] == ["2003", "2003", None]
    assert pd.DataFrame(found.table()).groupby("word").size().to_dict() == dict.fromkeys(words, 12)


def test_mistakes_about_a_trajectory_are_named(years):
    with pytest.raises(KeyError, match="the text does not have 'zebra'"):
        years.trajectory(["a3", "zebra"])
    for axis in "ab", 2, ["a0"], ["a0", "b0", "c0"]:
        with pytest.raises(ValueError, match="an axis has two poles"):
            years.trajectory("a3", axis=axis)
    with pytest.raises(ValueError, match="each pole of an axis needs a word"):
        years.trajectory("a3", axis=("a0", []))


def test_a_word_that_did_not_change_has_no_change_point(years):
    assert years.row("g3").q_value > 0.05 and years.trajectory("g3").changed_most is None
    assert years.trajectory("novel").changed_most is None


def test_intervals_cover_the_truth_95_times_in_100(text, settings):
    """Group 0 is so large that it stands for the truth."""
    sentences = np.array(text(0, 24_000)).reshape(-1, 200)
    groups = np.maximum(np.arange(len(sentences)) // 20 - 49, 0)
    table = pd.DataFrame({"group": groups, "text": list(map(" ".join, sentences))})
    result = compare(table, by="group", field="text", cluster=False, **settings)
    covered = []
    for word in (f"{topic}{n}" for topic in "abcdefgh" for n in range(1, 9)):
        truth, *others = result.trajectory(word, [f"{word[0]}0"]).similarity[f"{word[0]}0"]
        covered += [each.low <= truth.mean <= each.high for each in others]
    assert len(covered) == 640 and 0.93 <= np.mean(covered) <= 0.98


def test_words_that_appear_and_vanish(years):
    assert [row.word for row in years.appeared(max_q=0.05)] == ["novel"]
    assert {row.word for row in years.vanished(max_q=0.05)} == {"b1", "b2", "c4"}
    assert years.counts("novel")[:3] == [0, 0, 0] and years.quotes("novel")[-1][0].word == "novel"


def test_a_hyphenated_word_or_a_phrase_is_compared_and_quoted_as_it_was_written(years, table):
    assert years.row("self-rule")[1:] == years.row("Self Rule")[1:] and years.row("self-rule").q_value < 0.01
    assert sum(years.counts("self-rule")) == table.text.str.count("Self-Rule").sum()
    for quote in years.quotes("self-rule")[-1]:
        row = table.iloc[quote.line]
        assert quote.word == "Self-Rule" and str(quote).strip("…") in row.text.replace("\n", " ")
        assert quote.metadata == {"author": row.author, "bloc": row.bloc, "year": str(row.year)}


@pytest.mark.parametrize(
    ("periods", "groups"),
    [(2, ["2000 to 2002", "2003 to 2005"]), ([2001, 2004], ["2000", "2001 to 2003", "2004 to 2005"])],
)
def test_numbers_are_cut_into_periods(brief, settings, periods, groups):
    assert compare(brief, by="year", field="text", periods=periods, **settings).groups == groups


def test_a_file_and_dates_give_what_a_frame_and_years_give(years, table, settings, tmp_path):
    dated = table.assign(year=table.year.astype(str) + "-09-21").rename(columns=str.title)
    dated.to_csv(tmp_path / "table.csv", sep=";", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    result = compare(tmp_path / "table.csv", by="year", cluster="author", field="text", **settings)
    assert result.groups == years.groups and result.table() == years.table()


@pytest.mark.parametrize("written", ["%a %d/%m/%Y", "%d. %m. %Y", "%d-%b-%y", "%B %Y"])
def test_dates_of_any_one_format_are_cut_into_periods(brief, settings, written):
    dated = brief.assign(year=pd.to_datetime(brief.year.astype(str) + "-09-21").dt.strftime(written))
    day = "-21" * ("%d" in written)
    groups = compare(dated, by="year", field="text", periods=["2003-02"], **settings).groups
    assert groups == [f"2000-09{day} to 2002-09{day}", f"2003-09{day} to 2005-09{day}"]


def test_a_saved_result_answers_as_before(years, tmp_path):
    years.save(tmp_path / "result")
    loaded = CorpusComparison.load(tmp_path / "result")
    assert loaded.records() == years.records() and loaded.settings == years.settings
    assert loaded.trajectory("self-rule", ["b0"]) == years.trajectory("self-rule", ["b0"])
    assert loaded.quotes("a3") == years.quotes("a3")


def test_a_word_in_the_csv_is_never_a_formula(corpora, settings, tmp_path):
    names = {"a1": "=1+1", "a2": "@SUM(A1)", "a4": "-2+3", "a5": 'x,"y'}
    result = compare(*([[names.get(w, w) for w in words] for words in each] for each in corpora), **settings)
    result.to_csv(tmp_path / "words.csv")
    with (tmp_path / "words.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["word"]: row for row in csv.DictReader(file)}
    assert {"'=1+1", "'@SUM(A1)", "'-2+3", 'x,"y', "novel"} <= rows.keys()
    assert float(rows["a3"]["change"]) == pytest.approx(result.change("a3"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"by": "era"}, "era"),
        ({"by": "bloc", "cluster": "bloc"}, "leaves each group one cluster"),
        ({"by": "bloc", "periods": 2}, "neither a number nor a date"),
        ({"by": "year", "periods": [1990]}, "from 2 to 100 groups"),
    ],
)
def test_mistakes_about_columns_are_named(brief, arguments, message):
    with pytest.raises(ValueError, match=message):
        compare(brief, field="text", **arguments)


@pytest.mark.parametrize(
    "names",
    [
        ["before", "after"],
        ["pre-2000", "post-2000"],
        ["Q4 2019", "Q3 2020"],
        ["1990-1999", "2000-2009"],
        ["2011-12", "2012-13"],
        ["Decade 1990", "Decade 2000"],
    ],
)
def test_named_periods_are_put_in_order(brief, settings, names):
    named = brief.assign(year=np.where(brief.year < 2003, *names))
    assert compare(named, by="year", field="text", **settings).groups == names


def test_an_ordered_categorical_keeps_its_order(brief, settings):
    ordered = brief.assign(bloc=pd.Categorical(brief.bloc, ["south", "west", "north"], ordered=True))
    assert compare(ordered, by="bloc", field="text", **settings).groups == ["south", "north"]
