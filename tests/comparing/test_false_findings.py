import os
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gensim_pmivec.comparison import compare


@pytest.fixture(scope="module")
def by_bloc(settings):
    return lambda table, **more: compare(table, by="bloc", field="text", **settings, **more)


@pytest.fixture(scope="module")
def blocs(speeches, by_bloc):
    return by_bloc(speeches)


def findings(result):
    return [row.word for row in result.most_changed(999, max_q=0.05) + result.keyness(max_q=0.05)]


def in_the_north(table, change):
    return table.assign(text=table.text.mask(table.bloc == "north", table.text.map(change)))


def test_the_habits_of_authors_are_no_finding_and_their_column_is_found(blocs, speeches, brief, by_bloc):
    assert (blocs.unit, blocs.clusters, findings(blocs)) == ("author", [20, 20], [])
    assert by_bloc(brief).table() == by_bloc(brief, cluster="author").table()
    assert len(findings(by_bloc(speeches, cluster=False))) > 10


@pytest.mark.parametrize("moved", [3, 60])
def test_authors_who_span_the_groups_stay_one_cluster_each(speeches, by_bloc, moved):
    other = speeches.bloc.sample(moved, random_state=0).map({"north": "south", "south": "north"})
    result = by_bloc(speeches.assign(bloc=other.combine_first(speeches.bloc)))
    assert (result.unit, findings(result)) == ("author", [])


def test_authors_who_write_in_every_period_are_found(brief, settings):
    assert compare(brief, by="year", field="text", **settings).unit == "author"


def test_the_books_of_an_author_are_one_cluster(brief, by_bloc):
    assert by_bloc(brief.assign(book=brief.index // 3)).unit == "author"


def test_where_the_column_of_authors_is_unclear_it_is_asked_for(brief, by_bloc):
    rivals = brief.assign(country=brief.bloc + brief.year.astype(str))
    gaps = brief.assign(author=brief.author.mask(brief.index % 3 == 0))
    for table, named in (rivals, "'author' or 'country'"), (gaps, "'author'"):
        with pytest.raises(ValueError, match=f"unclear whether {named} holds the authors.*cluster="):
            by_bloc(table)
    assert by_bloc(rivals, cluster="author").unit == "author"


@pytest.mark.parametrize("header", ["author", "Speaker ID", "user_name", "country"])
def test_the_header_says_which_column_holds_the_authors(brief, by_bloc, header):
    table = brief.assign(bloc=brief.index // 3 % 2, book=brief.index // 3).drop(columns="author")
    assert by_bloc(table.assign(**{header: 1001 + brief.index // 6})).unit == header


def test_values_never_say_which_column_holds_the_authors(brief, by_bloc):
    table = brief.drop(columns="author")
    stars = np.random.default_rng(0).integers(1, 6, len(brief))
    for values in stars, brief.author, 1001 + brief.index // 2 % 20:
        with pytest.raises(ValueError, match=r"unclear whether 'other' holds the authors.*cluster="):
            by_bloc(table.assign(other=values))
    assert by_bloc(table).unit == "document"


@pytest.mark.parametrize("separator", ["; ", ", ", " and ", "|"])
def test_lists_of_authors_are_not_taken_for_one_author_each(brief, by_bloc, separator):
    with pytest.raises(ValueError, match=r"several authors.*cluster="):
        by_bloc(brief.assign(author=brief.author + separator + brief.index.astype(str)))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_the_authors_of_a_table_in_a_pipe_are_asked_for(by_bloc, tmp_path):
    os.mkfifo(tmp_path / "table.csv")
    with pytest.raises(ValueError, match=r"pipe.*cluster="):
        by_bloc(tmp_path / "table.csv")


def test_a_change_that_authors_share_is_found(speeches, by_bloc):
    result = by_bloc(in_the_north(speeches, lambda text: text.replace("b1 ", "a3 ")))
    _, low, high = result.interval("a3")
    assert result.most_changed(1, max_q=0.001)[0].word == "a3" and 0 < low < result.change("a3") < high
    assert all(row["low"] > 0 and row["change"] > 0 for row in result.records() if row["q_value"] <= 0.05)
    assert {row.word for row in result.keyness(2, max_q=0.05)} == {"a3", "b1"}


def test_the_order_of_rows_and_the_layout_change_nothing(blocs, speeches, by_bloc):
    expected = blocs.table()
    assert by_bloc(speeches.sample(frac=1, random_state=0)).table() == expected
    assert by_bloc(in_the_north(speeches, lambda text: textwrap.fill(text, 17))).table() == expected


@pytest.mark.parametrize("footer", ["a1 b2 c3 d4 e5 f6 g7 h8", "a1 b2 c3 {} d4 e5 f6 g7 of {}", "{}"])
def test_boilerplate_on_one_side_is_no_finding(speeches, by_bloc, footer):
    numbers = iter(range(10**6))

    def in_pages(text):
        return "\n".join(f"{line}\n{footer.format(next(numbers), 99)}" for line in text.split("\n"))

    assert findings(by_bloc(in_the_north(speeches, in_pages))) == []


def test_typesetting_changes_nothing(lee, settings):
    table = pd.DataFrame({"text": map(" ".join, lee[:100]), "bloc": ["north", "south"] * 50})

    def typeset(text):
        text = (
            text.replace("fi", "\ufb01").replace("government", "govern- ment").replace("people", "peo-\nple")
        )
        return f"[Applause]\n{text}\nOfficial Records {len(text)}"

    plain, other = (
        compare(each, by="bloc", field="text", **settings) for each in (table, in_the_north(table, typeset))
    )
    assert findings(other) == [] and {row[:3] for row in other.table()} == {row[:3] for row in plain.table()}


def test_a_compound_that_is_wrapped_at_its_hyphen_stays_one(brief, by_bloc):
    table = brief.assign(text=brief.text.replace({r"\ba1\b": "co-op", r"\ba2\b": "coop"}, regex=True))
    wrapped = in_the_north(table, lambda text: text.replace("co-op", "co-\nop"))
    assert by_bloc(wrapped).table() == by_bloc(table).table()


def test_reposts_count_once(text, settings):
    random = np.random.default_rng(0)
    corpora = []
    for seed in 0, 1:
        odd = random.permuted(np.array(text(seed + 2, 30)), axis=0).tolist()
        corpora.append(random.permutation(text(seed) + odd * 10).tolist())
    assert findings(compare(*corpora, **settings)) == []


def test_too_few_authors_give_a_ranking_and_the_reason(speeches, by_bloc):
    few = speeches[speeches.author.isin([f"state {n}" for n in range(7)])]
    result = by_bloc(few)
    table = pd.DataFrame(result.records())
    assert "north has 3 independent clusters (by author)" in result.untested and findings(result) == []
    assert table.change.is_monotonic_decreasing and table[["q_value", "low", "high"]].isna().all(axis=None)


def test_in_a_folder_each_file_is_a_document(speeches, settings, tmp_path):
    for (bloc, author), rows in speeches.groupby(["bloc", "author"]):
        (tmp_path / bloc).mkdir(exist_ok=True)
        (tmp_path / bloc / f"{author}.txt").write_text("\n".join(rows.text))
    result = compare(tmp_path / "north", tmp_path / "south", **settings)
    assert (result.unit, result.clusters, findings(result)) == ("document", [20, 20], [])
    quote = result.quotes("a3")[0][0]
    assert "a3" in Path(quote.source).read_text().splitlines()[quote.line - 1].replace(".", "").split()
