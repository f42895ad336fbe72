from pathlib import Path

import pytest
from checks import purity

from gensim_pmivec import PMIVec

COLUMNS = "--item sku --session visit"


@pytest.fixture
def events(pmivec, visits):
    rows = (f"v{number},{item}\n" for number, items in enumerate(visits) for item in items)
    Path("events.csv").write_text("".join(["visit,sku\n", *rows]))
    pmivec.json(f"train events.csv {COLUMNS} -o shop --vector-size 32 --epochs 2 -q")
    return PMIVec.load("shop")


@pytest.fixture
def edges(pmivec, communities):
    Path("edges.csv").write_text("".join(f"{a},{b}\n" for a, b in [("from", "to"), *communities]))


def test_recommend_gives_what_python_does(pmivec, events, visits):
    [expected] = events.recommend([["SKU-5", "SKU-7"]], 3)
    found = pmivec.json("recommend shop SKU-5 SKU-7 -n 3")["recommended"]
    assert [(row["item"], row["score"]) for row in found] == expected
    assert "does not know 'gone'" in pmivec("recommend shop gone").err
    Path("stock.txt").write_bytes(b"\xef\xbb\xbfSKU-9\r\n\r\nSKU-99\r\nSKU-5\r\n")
    assert pmivec("recommend shop SKU-5 --candidates stock.txt").out.split()[::2] == ["SKU-9", "SKU-99"]
    lines = pmivec(f"recommend shop --histories events.csv {COLUMNS} -n 1 --keep-seen").out.splitlines()
    assert len(lines) == len(visits)
    assert lines[9].split("\t")[:2] == ["v9", events.recommend([visits[9]], exclude_seen=False)[0][0][0]]


def test_sessions_are_evaluated_and_can_stop_a_run(pmivec, events):
    scores = pmivec.json(f"evaluate-sessions events.csv {COLUMNS} --vector-size 32 -q")["scores"]
    assert scores["Hit rate"]["value"] > 0.9 > 0.1 > scores["Hit rate, popularity"]["value"]
    Path("later.csv").write_text("".join(Path("events.csv").read_text().splitlines(True)[:601]))
    line = f"train events.csv {COLUMNS} -o m -q --epochs 50 --held-out later.csv --stop-on hit_rate"
    assert pmivec.json(line)["stopped_early"]


def test_an_edge_list_is_trained_on_and_evaluated(pmivec, edges):
    line = "train edges.csv --graph --q 0.5 --epochs 1 --vector-size 32 -o graph --checkpoint run -q"
    assert pmivec.json(line)["vocabulary"] == 120
    vectors = PMIVec.load("graph").wv
    assert purity(vectors) > 0.95
    Path("labels.txt").write_text("".join(f"{node} {node[0]}\n" for node in vectors.index_to_key))
    scores = pmivec.json("evaluate-graph edges.csv --labels labels.txt --epochs 1 -q")["scores"]
    assert scores["AUC"]["value"] > scores["AUC, degree"]["high"]
    assert scores["Micro-F1"]["value"] > 0.95


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("recommend saved", "either the items"),
        ("recommend saved --histories edges.csv", "--item and --session"),
        ("evaluate-sessions edges.csv", "--item and --session"),
        ("train edges.csv -o m --directed", "--directed needs --graph"),
        ("train edges.csv -o m --graph --phrases", "--phrases does not go with --graph"),
        ("train edges.csv -o m --graph --columns from,weight", "weight"),
    ],
)
def test_mistakes_get_one_line(pmivec, edges, line, cause):
    assert cause in pmivec.refusal(line)
