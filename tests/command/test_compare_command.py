import csv
import json
import re
from pathlib import Path

import pytest

from gensim_pmivec import RawText, __version__
from gensim_pmivec.comparison import compare

MARKUP = "</script><img/src=x>$\\frac$"
OPTIONS = "--tokenized --vector-size 12 --workers 1"


@pytest.fixture
def expected(pmivec, topics):
    """In later.txt, the word that is markup has spread from topic a to topic b, and "novel" is new."""
    for name, swaps in (
        ("early.txt", {"a1": MARKUP}),
        ("later.txt", {"a1": MARKUP, "b1": MARKUP, "b2": "novel"}),
    ):
        lines = (" ".join(swaps.get(word, word) for word in words) + "\n" for words in topics)
        Path(name).write_text("".join(lines))
    return compare(
        *(RawText(name, tokenizer=str.split) for name in ("early.txt", "later.txt")),
        vector_size=12,
        workers=1,
    )


def test_the_command_lists_what_python_finds(pmivec, expected):
    table = expected.table()
    found = pmivec.json(f"compare early.txt later.txt -n 2 {OPTIONS} --word", table[-1].word.upper())
    assert found["words"] == expected.records(row.word for row in (*table[:2], table[-1]))
    assert found["words"][0]["word"] == MARKUP
    assert (found["compared"], found["significant"]) == (38, len(expected.most_changed(99, max_q=0.05)))
    status, out, err = pmivec(f"compare early.txt later.txt {OPTIONS} --word novel")
    assert status == 0 and out.splitlines()[1].startswith(MARKUP)
    assert (
        "epoch 5/5" in err and "early.txt lacks it" in err and "in later.txt, but not early.txt: novel" in out
    )
    assert (found["version"], found["seed"], found["settings"]["vector_size"]) == (__version__, 1, 12)
    assert pmivec(f"compare early.txt later.txt {OPTIONS} -q").err == ""


def test_mistakes_get_one_line(pmivec):
    Path("other.txt").write_text("ganz andere wörter stehen hier\n" * 20, "utf-8")
    Path("clauses.txt").write_text("今天天气很好我们去公园散步\n" * 20, "utf-8")
    assert "too little vocabulary" in pmivec.refusal("compare topics.txt other.txt")
    assert "clauses.txt has whole clauses" in pmivec.refusal("compare topics.txt clauses.txt")
    assert "absent" in pmivec.refusal("compare topics.txt absent")
    assert "also an input" in pmivec.refusal("compare topics.txt other.txt -o other.txt --force")
    assert "window" in pmivec.refusal("compare topics.txt topics.txt --window 0")


def test_the_page_needs_nothing_else_and_holds_words_as_text(pmivec, expected):
    Path("later.txt").rename("<img>.txt")
    assert pmivec.json(f"compare early.txt <img>.txt -o page.html {OPTIONS}")["files"] == ["page.html"]
    html = Path("page.html").read_text("utf-8")
    assert "default-src 'none'" in html and __version__ in html
    assert "<img" not in html and html.count("</script>") == 2


def test_with_a_limited_vocabulary_the_page_has_true_counts(pmivec, expected):
    pmivec.json(f"compare early.txt later.txt -o page.html --max-final-vocab 20 {OPTIONS}")
    data = json.loads(re.search('"application/json">(.*?)</script>', Path("page.html").read_text("utf-8"))[1])
    texts = [Path(name).read_text().split() for name in ("early.txt", "later.txt")]
    for word, figures in zip(data["words"], data["figures"], strict=True):
        assert figures[:2] == [text.count(word) for text in texts]


def test_in_a_browser_a_word_shows_its_evidence(browser, pmivec, expected):
    pmivec.json(f"compare early.txt later.txt -o page.html {OPTIONS}")
    browser.get(Path("page.html").resolve().as_uri())

    def find(selector):
        return browser.find_elements("css selector", selector)

    def texts(selector):
        return [element.text for element in find(selector)]

    def search(keys):
        find("#search")[0].clear()
        find("#search")[0].send_keys(keys)
        return find("#detail")[0].text

    assert texts("#chosen") == texts("#dots text.chosen") == [MARKUP] and not find("img")
    assert f"{expected.change(MARKUP):.3f}, beyond chance" in texts("#detail")[0]
    for side in 0, 1:
        assert texts(f"#neighbours{side} bdi") == [word for word, _ in expected.neighbours(MARKUP, 8)[side]]
        assert texts(f"#collocates{side} bdi") == [each.word for each in expected.collocates(MARKUP, 8)[side]]
        quotes = expected.quotes(MARKUP)[side]
        assert texts(f"#quotes{side} li") == [f"{quote}\n{quote.citation}" for quote in quotes]
    assert set(texts("mark")) == {MARKUP}
    gained = texts("#collocates1 bdi")[0]
    find("#collocates1 button")[0].click()
    assert texts("#chosen") == [gained]
    assert "within chance" in search("C3") and texts("#chosen") == ["c3"]
    assert "Used never in early.txt" in search("novel") and texts("#appeared bdi") == ["novel"]
    assert "Not on this page" in search("zebra\n")
    assert len(find("#dots a")) == len(find("#ranking li")) == 38
    [dot] = find('#dots a[*|href="#0"]')
    dot.click()
    assert texts("#chosen") == [MARKUP] and len(browser.window_handles) == 1
    assert browser.get_log("browser") == []


@pytest.fixture
def table(pmivec, topics):
    """From 2002, "a1" has spread to topic b. An author's name is markup."""
    with Path("table.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Year", "Author", "Text", "Email", "Born", "PIN"])
        for row in range(75):
            text = "\n".join(" ".join(words) for words in topics[8 * row : 8 * row + 8])
            year = 2000 + row % 4
            writer.writerow(
                [
                    year,
                    f"<img src={row % 15}>",
                    text.replace("b1", "a1") if year > 2001 else text,
                    f"private{row}",
                    f"{1900 + row}-03-04",
                    1604,
                ]
            )
    return "compare table.csv --field text --by year --cluster author --vector-size 12 --workers 1"


def test_a_table_is_compared_once_and_queried_later(pmivec, table):
    query = "--word a1 --near b0 --axis a0 b0"
    found = pmivec.json(f"{table} {query} --save result --csv words.csv")
    assert found["words"][0]["word"] == "a1" and found["significant"] and found["clusters"] == [15] * 4
    assert found["trajectories"][0]["changed_most"] == "2002"
    assert pmivec.json(f"compare --load result {query}") == found | {"files": []}
    assert len(Path("words.csv").read_text("utf-8").splitlines()) == 41
    assert pmivec.json(f"{table} --cut 2002")["groups"] == ["2000 to 2001", "2002 to 2003"]
    assert "--word" in pmivec.refusal("compare --load result --near b0")
    assert "saved" in pmivec.refusal("compare --load saved")


def test_the_page_shows_other_columns_only_if_asked(pmivec, table):
    def cited(command):
        pmivec.json(f"{command} -o page.html --force")
        return set(
            re.findall(r"; (year|author|email|born|pin): ", Path("page.html").read_text("utf-8").lower())
        )

    assert cited(f"{table} --save result") == cited("compare --load result") == {"year", "author"}
    assert cited("compare --load result --cite email") == {"year", "author", "email"}
    found = table.replace("--cluster author", "--save result")
    assert cited(found) == cited("compare --load result") == {"year"}


def test_in_a_browser_a_trajectory_is_drawn(browser, pmivec, table):
    pmivec.json(f"{table} --word a1 --near b0 -o page.html")
    browser.get(Path("page.html").resolve().as_uri())
    figure = browser.find_element("css selector", "#series figure")
    heights = [float(dot.get_attribute("cy")) for dot in figure.find_elements("css selector", "circle")]
    assert "Similarity to b0" in figure.text and len(figure.find_elements("css selector", ".interval")) == 4
    assert min(heights[:2]) > max(heights[2:])
    assert "<img src=" in browser.find_element("css selector", "cite").text
    assert not browser.find_elements("css selector", "img") and browser.get_log("browser") == []


def test_columns_by_place(pmivec, topics):
    rows = (f"{'xy'[n // 4 % 2]}\t{n // 4 % 12}\t{' '.join(words)}\n" for n, words in enumerate(topics))
    Path("a.tsv").write_text("".join(rows))
    found = pmivec.json(f"compare a.tsv --by 0 --cluster 1 --field 2 {OPTIONS}")
    assert (found["settings"]["by"], found["settings"]["cluster"]) == ("column 0", "column 1")
    assert found["compared"] == len({word for words in topics for word in words})
