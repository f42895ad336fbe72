import os
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"

needs_libraries = pytest.mark.skipif(
    not os.environ.get("PMIVEC_ALL_EXAMPLES"), reason="set PMIVEC_ALL_EXAMPLES=1, with the extra `examples`"
)


@pytest.fixture
def printed_by(capsys):
    def run(name):
        runpy.run_path(str(EXAMPLES / f"{name}.py"))
        lines = (line.partition(":") for line in capsys.readouterr().out.splitlines())
        return {title.strip(): rest.replace(",", "").split() for title, _, rest in lines}

    return run


def test_lee(printed_by):
    neighbours = printed_by("lee")
    assert {"israeli", "israel", "gaza", "arafat"} & set(neighbours["palestinian"])
    assert {"eastern", "region", "operation"} <= set(neighbours["afghanistan"])


def test_update(printed_by):
    printed = printed_by("update")
    assert printed["Knows qantas"] == ["False"]
    assert {"maintenance", "workers", "unions", "airline"} & set(printed["Near qantas"])


def test_tagged(printed_by):
    expected = {"plant_NOUN": ["factory_NOUN", "mill_NOUN"], "plant_VERB": ["grow_VERB", "sow_VERB"]}
    assert printed_by("tagged") == expected


def test_graph(printed_by):
    assert float(*printed_by("graph")["Nodes put in their own community"]) > 0.95


def test_recommend(printed_by):
    assert [item[:3] for item in printed_by("recommend")["After socks and tea"]] == ["tea"] * 3


@needs_libraries
@pytest.mark.filterwarnings("ignore::RuntimeWarning:gensim.similarities.termsim")  # it mends its 0 / 0
def test_search(printed_by):
    printed = printed_by("search")
    for method in ("Word Mover's Distance", "Soft cosine"):
        # A story on that war may match by meaning, without the query's own words.
        assert {"taliban", "afghanistan", "qaeda"} & set("_".join(printed[method]).split("_"))
    assert any("gaza" in word or "israel" in word for word in printed["Annoy"])


@needs_libraries
@pytest.mark.parametrize("name", ["into_spacy", "into_torch"])
def test_other_libraries_give_gensims_cosine(printed_by, name):
    [theirs], [ours] = printed_by(name).values()
    assert float(theirs) == pytest.approx(float(ours), abs=0.002)
    assert float(ours) > 0.3


@needs_libraries
@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")  # of UMAP and pandas
def test_top2vec(printed_by):
    printed = printed_by("topics")
    assert int(*printed["Topics"]) > 2
    assert {"palestinian", "israeli", "hamas", "arafat", "jerusalem"} & set(printed["Nearest topic"])
