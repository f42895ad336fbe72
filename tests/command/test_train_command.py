import gzip
import json
import multiprocessing
import time
from pathlib import Path

import pytest
from checks import assert_same, counts_of

from gensim_pmivec import PMIVec
from gensim_pmivec._cli.main import main

SMALL = "--vector-size 12 --min-count 1 --workers 1 --epochs 2 --sample 0"


@pytest.mark.parametrize("source", ["topics.txt --tokenized", "folder", "raw.jsonl.gz --field text"])
def test_every_kind_of_text_gives_the_librarys_model(pmivec, source, topics, small):
    lines = [", ".join(sentence).upper() + "!" for sentence in topics]
    Path("folder").mkdir()
    Path("folder/1.txt").write_text("\n".join(lines[:100]))
    Path("folder/2.txt").write_text("\r\n".join(lines[100:]))
    with gzip.open("raw.jsonl.gz", "wt") as file:
        file.writelines(json.dumps({"text": line}) + "\n" for line in lines)
    facts = pmivec.json(f"train {source} -o new {SMALL}")
    assert (facts["vocabulary"], facts["corpus_words"], facts["corpus_sentences"]) == (40, 7200, 600)
    assert_same(PMIVec.load("new"), PMIVec(corpus_file="topics.txt", shuffle=True, **small))
    pmivec.json(f"train {source} -o ordered --no-shuffle {SMALL}")
    assert_same(PMIVec.load("ordered"), PMIVec(corpus_file="topics.txt", shuffle=False, **small))


def test_the_summary_and_the_progress_go_to_different_streams(pmivec):
    status, out, err = pmivec(f"train topics.txt -o new {SMALL}")
    assert status == 0
    assert "7,200 words in 600 sentences" in out
    assert "100%" in err
    assert pmivec(f"train topics.txt -o quiet -q {SMALL}").err == ""


def test_phrases(pmivec, topics):
    Path("city.txt").write_text("\n".join(" ".join(words) for words in [*topics, *[["New", "York"]] * 20]))
    pmivec.json(f"train city.txt -o new --phrases --phrase-threshold 5 {SMALL}")
    assert ("new_york", 20) in counts_of(PMIVec.load("new"))
    assert pmivec.json("similar new", "New York")["words"] == ["new_york"]


def test_early_stopping(pmivec, topics):
    Path("held.txt").write_text("\n".join(map(" ".join, topics[:40])))
    facts = pmivec.json(f"train topics.txt -o new {SMALL} --epochs 9 --held-out held.txt --min-delta 100")
    assert facts["stopped_early"]
    assert len(facts["loss_history"]) == len(facts["held_out_losses"]) == 2


def test_nothing_is_replaced_unasked(pmivec):
    before = Path("saved").read_bytes()
    assert "--force" in pmivec.refusal("train topics.txt -o saved")
    assert "also an input" in pmivec.refusal("train topics.txt -o topics.txt --force")
    assert Path("saved").read_bytes() == before
    pmivec.json(f"train topics.txt -o saved --force {SMALL} --vector-size 7")
    assert PMIVec.load("saved").vector_size == 7


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("absent.txt -o new", "absent.txt"),
        ("latin.txt -o nowhere/new", "no folder"),
        ("latin.txt -o .", "folder"),
        ("latin.txt -o new --window 0", "window"),
        ("latin.txt -o new", "latin.txt is not utf-8"),
        ("latin.txt -o new --tokenized", "latin.txt"),
        ("empty.txt -o new", "empty"),
        ("topics.txt -o new --min-count 9999", "min_count"),
        ("topics.txt -o new --epochs many", "--epochs"),
        ("topics.txt -o new --resume", "--resume needs --checkpoint"),
        ("topics.txt -o new --checkpoint new", "different names"),
        ("topics.txt", "--output"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(pmivec, line, reason):
    Path("latin.txt").write_bytes("un café noir".encode("latin-1"))
    Path("empty.txt").touch()
    before = set(Path().iterdir())
    assert reason in pmivec.refusal(f"train {line}")
    assert set(Path().iterdir()) == before


def test_a_killed_run_resumes_to_the_same_vectors(pmivec):
    line = f"train topics.txt -q {SMALL} --epochs 60 --resume"
    process = multiprocessing.Process(target=main, args=[f"{line} -o new --checkpoint run".split()])
    process.start()
    while process.is_alive() and not (Path("run").exists() and PMIVec.load("run").loss_history):
        time.sleep(0.002)
    process.kill()
    process.join()
    assert 0 < len(PMIVec.load("run").loss_history) < 60
    assert "window" in pmivec.refusal(f"{line} -o new --checkpoint run --window 3")
    pmivec.json(f"{line} -o new --checkpoint run")
    pmivec.json(f"{line} -o unbroken --checkpoint other")
    assert_same(PMIVec.load("new"), PMIVec.load("unbroken"))


def test_text_with_one_word_a_line_is_refused(pmivec, tmp_path):
    (tmp_path / "words.txt").write_text("one\ntwo\n" * 50)
    assert "--paragraphs" in pmivec("train words.txt -o out -q").err
    assert not (tmp_path / "out").exists()


def test_a_corpus_is_read_again_as_it_was_for_training(pmivec, tmp_path, topics_file):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "upper.txt").write_text(topics_file.read_text().upper())
    pmivec.json("train texts -o texts/out --tokenized --checkpoint run --sample 0 --workers 1")
    expected = pmivec.json("evaluate texts/out --corpus texts/upper.txt --tokenized")["scores"]
    assert pmivec.json("evaluate texts/out --corpus texts")["scores"] == expected
    assert pmivec.json("evaluate run --corpus texts/upper.txt")["scores"] == expected


def test_held_out_prose_goes_with_a_table(pmivec, tmp_path, topics_file):
    (tmp_path / "table.csv").write_text("text\n" + topics_file.read_text())
    assert pmivec.json("train table.csv --field text --held-out topics.txt -o out")["held_out_losses"]
