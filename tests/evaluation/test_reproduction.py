import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

from gensim_pmivec import PMIVec
from gensim_pmivec.evaluation import word_similarity


@pytest.fixture
def reproduce(tmp_path, monkeypatch):
    """Run the command on a small random corpus, with test sets in the published layout."""
    rng = np.random.default_rng(0)

    def lines(name, count, line):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{line()}\n" for _ in range(count)))

    def text(length):
        return " ".join(f"w{n}" for n in rng.integers(150, size=length))

    lines("corpus.txt", 300, lambda: text(10))
    for name in "men", "ws353", "simlex999", "rw", "rg65", "mturk771":
        lines(f"wordsim/{name}.txt", 20, lambda: f"{text(2)} {rng.random()}")
    for name in "sts14/a.tsv", "sts14/b.tsv", "sts15/a.tsv", "sts16/a.tsv", "sick/SICK_test_annotated.txt":
        lines(f"sts/{name}", 20, lambda: f"{rng.random()}\t{text(3)}\t{text(3)}")
    for name in "mr", "cr", "mpqa", "subj":
        lines(f"classification/{name}/yes", 6, lambda: text(3))
        lines(f"classification/{name}/no", 6, lambda: text(3))
    monkeypatch.chdir(tmp_path)
    # At the end of the path, so that an installed package is still the one under test.
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path(__file__).parents[2])])

    def run(options, test_sets="."):
        monkeypatch.setattr(sys, "argv", ["", "corpus.txt", test_sets, "--out", "out", *options.split()])
        runpy.run_module("benchmarks.reproduction", run_name="__main__")
        return Path("out/results.md").read_text(encoding="utf-8")

    return run


def test_the_command_resumes_and_reports_what_it_measured(reproduce):
    first = reproduce("--models paper glove --tests MEN")
    vectors = Path("out/vectors/paper-O.kv")
    trained_at = vectors.stat().st_mtime_ns
    ours = KeyedVectors.load(str(vectors))
    men = word_similarity(ours, "wordsim/men.txt", measure="pearson")
    assert (
        f"| PMIVec paper (O) | {men.value:.3f} ({men.low:.3f} to {men.high:.3f}; 100%) | not run |" in first
    )
    assert "GloVe" not in first

    ours.save_word2vec_format("glove.txt")
    reproduce("--models sg-refined svd glove --glove glove.txt --tests MEN CR")
    last = reproduce("--models paper sg --tests PMI STS14 STS15 STS16 SICK")
    assert vectors.stat().st_mtime_ns == trained_at
    assert f"| GloVe | {men.value:.3f} " in last
    contrast = next(line for line in last.splitlines() if line.startswith("| PMIVec paper (O) | SG (I) |"))
    assert contrast.count("±") == 2
    assert Path("out/figure1.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_names_what_is_wrong(reproduce):
    with pytest.raises(SystemExit, match=r"sts lacks wordsim/men\.txt"):
        reproduce("--models", test_sets="sts")
    with pytest.raises(SystemExit, match=r"no word of corpus\.txt reaches"):
        reproduce("--models --min-count 9999")
    with pytest.raises(SystemExit, match=r"men\.txt must be word2vec text"):
        reproduce("--jose wordsim/men.txt")
    with pytest.raises(SystemExit, match="another corpus or min_count"):
        reproduce("--models --min-count 2")
    Path("corpus.txt").write_text(Path("corpus.txt").read_text().replace("w", "v"))
    with pytest.raises(SystemExit, match="another corpus or min_count"):
        reproduce("--models")


def test_changed_files_get_new_scores(reproduce):
    vectors = KeyedVectors(4)
    vectors.add_vectors([f"w{n}" for n in range(150)], np.zeros((150, 4)))
    men = Path("wordsim/men.txt")
    for seed, pairs in (0, 20), (1, 20), (1, 12):
        vectors.vectors[:] = np.random.default_rng(seed).normal(size=(150, 4))
        vectors.save_word2vec_format("glove.txt")
        men.write_text("\n".join(men.read_text().splitlines()[:pairs]))
        expected = word_similarity(vectors, men, measure="pearson").value
        assert f"| GloVe | {expected:.3f} " in reproduce("--models --glove glove.txt --tests MEN")


def test_the_sif_rows_are_the_models_own_sentence_vectors(reproduce):
    reproduce("--models sif --tests SICK")
    model = PMIVec(corpus_file="corpus.txt", sample=1e-4, workers=1)
    scaled = KeyedVectors.load("out/vectors/calibrated-sif.kv")
    words = ["w1", "w2", "w3"]
    [expected] = model.sentence_vectors([words], weighting="sif")
    np.testing.assert_allclose(scaled[words].mean(axis=0), expected, atol=1e-6)
