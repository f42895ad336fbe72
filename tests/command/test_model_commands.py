import base64
import hashlib
import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

from gensim_pmivec import PMIVec, evaluation
from gensim_pmivec._cli.terminal import columns


def test_similar(pmivec, model):
    found = pmivec.json("similar saved A1 b2 --minus a2 -n 3")["similar"]
    expected = model.wv.most_similar(["a1", "b2"], ["a2"], topn=3)
    assert [(entry["word"], entry["cosine"]) for entry in found] == expected
    lines = pmivec("similar saved a1 --vectors word").out.splitlines()
    assert [line.split()[0] for line in lines] == [word for word, _ in model.word_vectors.most_similar("a1")]


def test_pmi(pmivec, model):
    assert float(pmivec("pmi saved a1 b1").out) == pytest.approx(model.pmi("a1", "b1"), abs=1e-3)
    found = pmivec.json("pmi saved a1 -n 4")["associated"]
    assert [(entry["word"], entry["pmi"]) for entry in found] == model.most_associated("a1", 4)


def test_info(pmivec, model):
    facts = pmivec.json("info saved")
    assert facts["loss_history"] == model.loss_history
    assert facts["settings"]["vector_size"] == 12
    assert "40 words" in pmivec("info saved").out


def test_evaluate(pmivec, model):
    Path("pairs.csv").write_text("".join(f"a{n},a{n + 1},9\na{n},b{n},1\n" for n in range(9)))
    scores = pmivec.json("evaluate saved --word-pairs pairs.csv --corpus topics.txt")["scores"]
    assert scores.pop("pairs.csv, Spearman")["value"] > 0.8
    assert scores == evaluation.evaluate(model.wv, corpus="topics.txt").to_dict()


@pytest.mark.parametrize("name", ["vectors", "vectors.gz"])
@pytest.mark.parametrize("format", ["text", "binary", "keyedvectors"])
def test_export(pmivec, model, format, name):
    pmivec.json(f"export saved -o {name} --format {format} -n 30")
    if format == "keyedvectors":
        vectors = KeyedVectors.load(name)
    else:
        vectors = KeyedVectors.load_word2vec_format(name, binary=format == "binary")
    assert vectors.index_to_key == model.wv.index_to_key[:30]
    np.testing.assert_array_equal(vectors.vectors, model.wv.vectors[:30])


def test_export_for_the_projector(pmivec, model):
    pmivec.json("export saved -o out --format projector")
    np.testing.assert_array_equal(np.loadtxt("out/vectors.tsv", np.float32), model.wv.vectors)
    rows = Path("out/metadata.tsv").read_text().splitlines()
    assert [row.split("\t")[0] for row in rows] == ["word", *model.wv.index_to_key]


def test_a_word_that_a_format_cannot_hold_is_refused(pmivec, small):
    PMIVec([["new york", "paris"]], **small).save("cities")
    assert "'new york'" in pmivec.refusal("export cities -o out --format text")
    assert not Path("out").exists()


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
    assert page.tags.count("svg") >= 2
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


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("size", [2, 8])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_report_on_very_few_words(pmivec, count, size):
    words = ["東京", "मछली", "שלום"][:count]
    PMIVec([words * 9], vector_size=size, min_count=1, sample=0, workers=1).save("few")
    pmivec.json("report few -o few.html")
    labels = re.findall(r'data-word="\d">(.*?)<', Path("few.html").read_text(encoding="utf-8"))
    assert sorted(labels) == sorted(words)


def test_columns_line_up_in_any_script():
    assert columns([("東京", 1), ("e\u0301", 2), ("abc", 3)]) == "東京  1\ne\u0301     2\nabc   3"


def test_the_libraries_for_reports_are_imported_late():
    code = "import sys, gensim_pmivec._cli.main, gensim_pmivec._cli.report; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"jinja2", "matplotlib", "sklearn", "wcwidth"} & set(loaded.split())


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("similar saved a11", "near spellings: a1"),
        ("pmi saved a1 zebra", "'zebra' is not in the vocabulary"),
        ("similar saved a1 --minus a1", "cancel"),
        ("similar saved a1 -n 0", "-n"),
        ("info absent", "absent"),
        ("info topics.txt", "cannot open topics.txt"),
        ("evaluate saved --word-pairs topics.txt", "topics.txt"),
        ("export saved -o topics.txt --format text", "--force"),
        ("report saved -o saved --force", "also an input"),
        ("fly", "the commands are"),
    ],
)
def test_a_mistake_gets_one_line(pmivec, line, reason):
    assert reason in pmivec.refusal(line)
