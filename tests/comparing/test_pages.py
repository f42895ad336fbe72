"""The web page, and what a notebook shows."""

import json
from html.parser import HTMLParser

import pandas as pd
import pytest

from gensim_pmivec import Recipe
from gensim_pmivec.comparison import compare

MARKUP = "</script><img/src=x>&amp;$\\frac$"
PLAIN_TAGS = {"table", "caption", "tr", "th", "td", "bdi"}


class Parsed(HTMLParser):
    """The tags of some HTML, its text, the cells of its tables, and a page's data."""

    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.texts = []
        self.rows = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "tr":
            self.rows.append([])

    def handle_data(self, text):
        self.texts.append(text)
        if self.tags[-2:] in (["th", "bdi"], ["td", "bdi"]):
            self.rows[-1].append(text.strip())
        if self.tags[-1:] == ["script"] and text.startswith('{"'):
            self.data = json.loads(text)


@pytest.fixture(scope="module")
def table(topics):
    """From 2003, the word that is markup has spread from topic a to topic b. Other names are markup too."""
    rows = []
    for row in range(72):
        year = 2000 + row % 6
        swaps = {"a1": MARKUP, "b1": MARKUP} if year >= 2003 else {"a1": MARKUP}
        words = [swaps.get(word, word) for words in topics[8 * row : 8 * row + 8] for word in words]
        rows.append((f"{year} <img>", f"<img src={row // 6}>", f"private{row}", row, " ".join(words)))
    return pd.DataFrame(rows, columns=["year", "<img>", "email", "room", "text"])


@pytest.fixture(scope="module")
def result(table, settings):
    return compare(table, by="year", cluster="<img>", field="text", recipe=Recipe(tokenized=True), **settings)


@pytest.fixture(scope="module")
def phrase(table):
    return " ".join(table.text[4].split()[:6])


@pytest.fixture(scope="module")
def page(result, phrase, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "page.html"
    result.to_html(path, [MARKUP, phrase], similar_to="b0", axis=("a0", [MARKUP, "b0"]), cite="room")
    return Parsed(path.read_text("utf-8"))


def test_on_the_page_the_users_words_stay_text(page, result):
    assert "img" not in page.tags and page.tags.count("script") == 2
    assert {result.eras[0], "<img>"} <= set(page.texts)
    assert page.data["words"][0] == MARKUP and page.data["groups"] == result.groups


def test_the_page_has_the_results_figures_and_evidence(page, result):
    words = page.data["words"]
    assert [words[place] for place in page.data["ranking"]] == [row.word for row in result.table()]
    first, second, (change, *_), _ = page.data["figures"][0]
    assert (first, second, change) == pytest.approx(result.row(MARKUP)[1:4], abs=5e-4)
    for side, shown in zip((0, -1), page.data["evidence"][0], strict=True):
        neighbours = [word for word, _ in result.neighbours(MARKUP, 8)[side]]
        assert [words[place] for place, _ in shown["neighbours"]] == neighbours
        assert ["".join(each[:3]) for each in shown["quotes"]] == list(map(str, result.quotes(MARKUP)[side]))
    series = dict(page.data["trajectories"][0]["series"])
    expected = [each.mean for each in result.trajectory(MARKUP, "b0").similarity["b0"]]
    assert [mean for mean, _, _ in series["Similarity to b0"]] == pytest.approx(expected, rel=5e-3)
    assert f"From a0 (below 0) to {MARKUP}, b0 (above)" in series


def test_a_rare_phrase_is_counted_in_the_periods_that_the_page_names(page, result, phrase):
    assert result.eras[-1] == "2004 <img> to 2005 <img>" and result.counts(phrase) == [0, 0, 0, 0, 1, 0]
    assert page.data["figures"][1] == [0, 1, None, None]
    assert page.data["evidence"][1][1]["quotes"][0][3].endswith("room: 4")


def test_the_page_cites_only_the_columns_that_were_named(page):
    citations = [quote[3] for sides in page.data["evidence"] for side in sides for quote in side["quotes"]]
    assert citations and all("<img>: <img src=" in each and "private" not in each for each in citations)


def test_a_mistake_is_named_and_no_page_is_written(result, tmp_path):
    with pytest.raises(KeyError, match="the text does not have 'zebra'"):
        result.to_html(tmp_path / "page.html", ["zebra"])
    with pytest.raises(ValueError, match="there is no folder"):
        result.to_html(tmp_path / "absent" / "page.html")
    assert not list(tmp_path.iterdir())


def test_a_notebook_shows_the_most_changed_words(result):
    view = Parsed(result._repr_html_())
    heading, top, *others = view.rows
    row = result.row(MARKUP)
    _, low, high = result.interval(MARKUP)
    assert set(view.tags) == PLAIN_TAGS and heading[-2:] == [f"in {result.eras[n]}" for n in (0, -1)]
    assert top[:3] == [MARKUP, f"{row.change:.3f}", f"{low:.3f} to {high:.3f}"]
    assert list(map(float, top[3:])) == pytest.approx([row.q_value, *row[1:3]], rel=0.05)
    assert [each[0] for each in others] == [each.word for each in result.most_changed()[1:]]
    assert f"{len(result.most_changed(99, max_q=0.05))} of {len(result.table())} words" in view.texts[0]


def test_a_notebook_says_why_there_is_no_test(table, settings):
    result = compare(table[:24], by="year", cluster="<img>", field="text", **settings)
    view = Parsed(result._repr_html_())
    assert result.untested in view.texts[0] and "nan" not in "".join(view.texts[1:])


def test_a_notebook_shows_a_trajectory_by_group(result):
    trajectory = result.trajectory(MARKUP, ["b0", MARKUP], axis=("a0", "b0"), topn=2)
    view = Parsed(trajectory._repr_html_())
    heading, *rows = view.rows
    assert set(view.tags) == PLAIN_TAGS and view.texts[0] == f"{MARKUP}, changed most from 2003 <img>"
    assert heading == ["group", "uses", "similarity to b0", f"similarity to {MARKUP}", "axis", "neighbours"]
    assert [row[0] for row in rows] == result.groups
    assert [int(row[1]) for row in rows] == result.counts(MARKUP)
    assert [row[4] for row in rows] == [
        f"{mean:.2f} ± {high - mean:.2f}" for mean, _, high in trajectory.axis
    ]
    assert [row[5].split(", ") for row in rows] == [list(dict(each)) for each in trajectory.neighbours]


def test_a_notebook_shows_a_table_for_each_word_of_a_list(result):
    words = [MARKUP, "c3"]
    expected = "".join(result.trajectory(word, "b0")._repr_html_() for word in words)
    assert result.trajectory(words, "b0")._repr_html_() == expected
