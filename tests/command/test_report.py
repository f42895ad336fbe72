import base64
import hashlib
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from gensim_pmivec import PMIVec


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.texts = [], [], []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


def test_the_report_is_self_contained_and_words_stay_text(pmivec, topics, small):
    marked = {"a1": "</script><blink>", "a2": "<!--", "a3": '"&amp;$x{', "a4": "\u2028\\"}
    PMIVec([[marked.get(word, word) for word in words] for words in topics], **small).save("marked")
    pmivec.json("report marked -o marked.html --corpus topics.txt")
    page = Page("marked.html")
    assert "blink" not in page.tags
    assert page.tags.count("svg") == 5  # the map, two charts and two bars
    assert all(address.startswith(("data:", "#")) for address in page.addresses)
    [data] = [json.dumps(json.loads(text)) for text in page.texts if text.lstrip().startswith(('{"', "[{"))]
    shown = [word.replace("\u2028", r"\u2028") for word in marked.values()]  # it would break the line
    assert all(json.dumps(word) in data for word in shown)


def test_the_report_is_the_same_each_time_and_allows_only_its_script(pmivec, model):
    for name in "first", "second":
        pmivec.json(f"report saved -o {name} --corpus topics.txt")
    html = Path("first").read_text(encoding="utf-8")
    assert html == Path("second").read_text(encoding="utf-8")
    [script] = re.findall(r"(?s)<script>(.*?)</script>", html)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'" in html
    assert "<image" not in html
    assert f"<title>epoch 1: {model.loss_history[0]:.4f}</title>" in html
    assert re.search(r"r = -?[\d.]+, slope", html)
    ids = re.findall(r' id="([^"]*)"', html)
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize(("count", "size"), [(1, 8), (2, 2), (2, 8), (3, 2)])
def test_a_report_on_very_few_words(pmivec, count, size):
    words = ["東京", "मछली", "שלום"][:count]
    PMIVec([words * 9], vector_size=size, min_count=1, sample=0, workers=1).save("few")
    pmivec.json("report few -o few.html")
    labels = re.findall(r'data-word="\d">(.*?)<', Path("few.html").read_text(encoding="utf-8"))
    assert sorted(labels) == sorted(words)


def lists_in(path):
    """For "neighbours" and "collocates", each word's list of (word, score)."""
    data = json.loads(re.search(r'application/json">(.*?)</script>', Path(path).read_text("utf-8"))[1])
    words, result = data["words"], {}
    for name, packed in data["lists"].items():
        entries = np.frombuffer(base64.b64decode(packed["entries"]), "<i2").reshape(len(words), -1, 2)
        result[name] = {
            word: [(words[other], score / 10 ** packed["decimals"]) for other, score in row if other >= 0]
            for word, row in zip(words, entries.tolist(), strict=True)
        }
    return result


def assert_same_list(found, expected, decimals):
    # Words whose scores all but tie may come in either order.
    rounding = 0.51 * 10**-decimals
    assert [score for _, score in found] == pytest.approx([score for _, score in expected], abs=rounding)
    clear = {word for word, score in expected if score > expected[-1][1] + 1e-4}
    assert clear <= dict(found).keys()


@pytest.mark.parametrize("settings", [{}, {"shrink_windows": False, "objective": "paper"}])
def test_the_lists_are_those_of_the_model(pmivec, lee, small, settings, monkeypatch):
    monkeypatch.setattr("gensim_pmivec.report._word_map.MAPPED_WORDS", 20)  # t-SNE takes most of the time
    model = PMIVec(lee[:100], **small | {"min_count": 5} | settings)
    model.save("news")
    pmivec.json("report news -o page.html")
    lists = lists_in("page.html")
    assert lists["neighbours"].keys() == model.wv.key_to_index.keys()
    assert any(lists["collocates"].values())
    for word in model.wv.index_to_key[::13]:
        assert_same_list(lists["neighbours"][word], model.wv.most_similar(word), 3)
        assert_same_list(lists["collocates"][word], model.most_associated(word), 2)


def test_a_large_vocabulary_gives_a_modest_page_whose_lists_lead_nowhere_else(pmivec, small, monkeypatch):
    monkeypatch.setattr("gensim_pmivec.report._word_map.MAPPED_WORDS", 60)
    words = np.random.default_rng(0).permutation([f"word{n}" for n in range(14_000)] * 2).reshape(-1, 10)
    model = PMIVec(words.tolist(), **small)
    model.save("large")
    rarest = model.wv.index_to_key[-1]
    pmivec.json("report large -o page.html --word", rarest)
    html, lists = Path("page.html").read_text("utf-8"), lists_in("page.html")
    assert len(html) < 1_400_000 and "holds 10,000 of the model's 14,000 words" in html
    assert all(len(found) == 10 for found in lists["neighbours"].values())
    mapped = re.findall(r'data-word="\d+">(.*?)<', html)
    assert rarest in mapped
    for word in mapped[::5]:
        assert_same_list(lists["neighbours"][word], model.wv.most_similar(word), 3)
        assert_same_list(lists["collocates"][word], model.most_associated(word), 2)


def test_the_report_scores_the_users_sets_and_not_foreign_ones(pmivec):
    Path("good.csv").write_text("".join(f"a{n},a{n + 1},9\na{n},b{n},1\n" for n in range(9)))
    Path("rare&.txt").write_text("a1 a2 b1 b2\nq r s t\nu v w x\n")
    options = "--word-pairs good.csv --analogies rare&.txt"
    pmivec.json(f"report saved -o page.html {options}")
    html = Path("page.html").read_text("utf-8")
    good, rare = re.findall(r'(?s)<th scope="row">(.*?)</tr>', html)
    score = pmivec.json(f"evaluate saved {options}")["scores"]["good.csv, Spearman"]["value"]
    assert f"{score:.3f}" in good and 'class="bar"' in good
    assert rare.startswith("rare&amp;.txt") and "hardly covered" in rare and 'class="bar"' not in rare
    assert html.count("WordSim-353 is left out") == 1


def test_a_normalised_model_gets_a_report_without_collocates(pmivec, model):
    model.wv.unit_normalize_all()
    model.save("unit")
    pmivec.json("report unit -o page.html")
    assert list(lists_in("page.html")) == ["neighbours"]
    assert "normalised in place" in Path("page.html").read_text("utf-8")


def test_a_report_on_vectors_with_ngrams(pmivec, model):
    vectors = model.subword_vectors(spelling_weight=0.5)
    options = "--vectors subword --spelling-weight 0.5"
    pmivec.json(f"report saved -o page.html --word A1 --corpus topics.txt {options}")
    lists = lists_in("page.html")
    assert_same_list(lists["neighbours"]["a1"], vectors.most_similar("a1"), 3)
    assert_same_list(lists["collocates"]["a1"], model.most_associated("a1"), 2)
    rows = re.findall(r'<th scope="row">(.*?)<', Path("page.html").read_text("utf-8"))
    assert [row[:10] for row in rows] == ["Corpus PMI"] * 2


def test_in_a_browser_every_listed_word_can_be_followed(browser, pmivec, topics, small):
    marked = {"a1": "</script><img src=x>", "a2": "Größe", "a3": "new_york"}
    model = PMIVec([[marked.get(word, word) for word in words] for words in topics], **small)
    model.save("marked")
    pmivec.json("report marked -o page.html")
    browser.get(Path("page.html").resolve().as_uri())

    def find(selector):
        return browser.find_elements("css selector", selector)

    def search(keys):
        find("#search")[0].clear()
        find("#search")[0].send_keys(keys)
        return find("#chosen")[0].text

    for name, expected in ("neighbours", model.wv.most_similar), ("collocates", model.most_associated):
        assert search("GRÖßE") == "Größe"
        found = [button.text.rsplit("\n", 1) for button in find(f"#{name} button")]
        assert_same_list([(word, float(score)) for word, score in found], expected("Größe"), 2)
        find(f"#{name} button")[0].click()  # while the search box still has the focus
        assert find("#chosen")[0].text == found[0][0]
    assert search("New York") == "new_york"
    assert search(marked["a1"]) == marked["a1"] and not find("img")
    assert search("zebra\n") == "zebra" and not find(".words button")
    assert "Not among" in find("#detail")[0].text
    [label] = [label for label in find("#map text") if label.text == "c1"]
    label.click()
    assert find("#chosen")[0].text == "c1" and len(find("#links line")) == 10
    assert browser.get_log("browser") == []
