import subprocess
import sys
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
    assert pmivec("pmi saved a1 b1").out == f"{model.pmi('a1', 'b1'):.3f}\n"
    found = pmivec.json("pmi saved a1 -n 4")["associated"]
    assert [(entry["word"], entry["pmi"]) for entry in found] == model.most_associated("a1", 4)


def test_info(pmivec, model):
    facts = pmivec.json("info saved")
    assert facts["loss_history"] == model.loss_history
    assert facts["settings"]["vector_size"] == 12
    assert "40 words" in pmivec("info saved").out


def test_evaluate_says_which_sets_the_vocabulary_hardly_covers(pmivec):
    bare = pmivec("evaluate saved").out
    assert "WordSim-353 is left out: only 0.0%" in bare and "--word-pairs" in bare and "Score" not in bare
    Path("rare.csv").write_text("".join(f"a{n},b{n},{n}\nx{n},y{n},1\nz{n},a{n},2\n" for n in range(5)))
    table, notes = pmivec("evaluate saved --word-pairs rare.csv").out.split("\n\n")
    [row] = table.splitlines()[1:]
    assert row.startswith("rare.csv") and "5 of 15" in row
    assert "rare.csv, Spearman is hardly covered: only 40.0%" in notes
    result = pmivec.json("evaluate saved --word-pairs rare.csv")
    assert list(result["scores"]) == [*result["left_out"], "rare.csv, Spearman"]
    assert all("of its words are known" in score["note"] for score in result["scores"].values())


def test_evaluate(pmivec, model):
    Path("pairs.csv").write_text("".join(f"a{n},a{n + 1},9\na{n},b{n},1\n" for n in range(9)))
    scores = pmivec.json("evaluate saved --word-pairs pairs.csv --corpus topics.txt")["scores"]
    assert scores.pop("pairs.csv, Spearman") == evaluation.word_similarity(model.wv, "pairs.csv").to_dict()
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


def test_columns_line_up_in_any_script():
    assert columns([("東京", 1), ("e\u0301", 2), ("abc", 3)]) == "東京  1\ne\u0301     2\nabc   3"


def test_the_package_runs_as_a_module_and_imports_the_libraries_for_reports_late():
    command = [sys.executable, "-X", "importtime", "-m", "gensim_pmivec", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "train" in result.stdout
    imported = set(result.stderr.split())
    assert "gensim_pmivec._cli.main" in imported
    assert not {"matplotlib", "sklearn", "wcwidth"} & imported


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("similar saved a11", "near spellings: a1"),
        ("pmi saved a1 zebra", "'zebra' is not in the vocabulary"),
        ("similar saved a1 --minus a1", "cancel"),
        ("similar saved a1 -n 0", "-n"),
        ("info absent", "absent"),
        ("info topics.txt", "topics.txt is named as text"),
        ("evaluate saved --word-pairs topics.txt", "topics.txt"),
        ("export saved -o topics.txt --format text", "--force"),
        ("report saved -o saved --force", "also an input"),
        ("report saved -o topics.txt --force --analogies topics.txt", "also an input"),
        ("report saved -o page.html --word-pairs topics.txt", "topics.txt"),
        ("fly", "the commands are"),
    ],
)
def test_a_mistake_gets_one_line(pmivec, line, reason):
    assert reason in pmivec.refusal(line)


@pytest.mark.parametrize(
    "line", ["info {}", "similar {} a1", "evaluate {}", "train topics.txt -o new --start-from {}"]
)
def test_a_name_that_says_plain_vectors_is_never_unpickled(pmivec, line):
    Path("glove.50d.txt").write_bytes(Path("saved").read_bytes())
    assert "never unpickled" in pmivec.refusal(line.format("glove.50d.txt"))


@pytest.mark.parametrize("name", ["x.w2v", "news.v2"])
def test_only_a_start_needs_the_name_of_a_saved_model(pmivec, name):
    Path(name).write_bytes(Path("saved").read_bytes())
    assert pmivec.json(f"similar {name} a1") == pmivec.json("similar saved a1")
    assert "end its name in .model" in pmivec.refusal(f"train topics.txt -o new --start-from {name}")
