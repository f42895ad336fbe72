"""Files as people have them, and messages that a shell's user can act on."""

import errno
import zipfile
from dataclasses import replace
from pathlib import Path

import click
import pandas as pd
import pytest
from gensim.models.word2vec import LineSentence

from gensim_pmivec import PMIVec, RawText, evaluation

SMALL = "--vector-size 4 --min-count 1 --workers 1 --epochs 1 --sample 0 -q"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text\nHallo, Welt\nguten Tag"),
        ("a.csv", "id,text,note\n1,Hallo Welt\n2,guten Tag,x"),
        ("a.csv", 'id,text\n1,"\\"Hallo\\", Welt"\n2,guten Tag'),
        ("a.csv", '"row\nnumber",text\n1,Hallo Welt\n2,guten Tag'),
        ("a.csv", "text,label\n# Hallo Welt,pos\nguten Tag,neg"),
        ("a.jsonl", '\ufeff{"text": "Hallo Welt"}\n{"text": NaN}\n{}\n\ufeff{"text": "guten Tag"}'),
    ],
)
def test_records_in_a_folder_that_spark_wrote(pmivec, name, content):
    Path("out").mkdir()
    Path("out/_SUCCESS").touch()
    Path("out", f".{name}.crc").write_bytes(b"crc\0\xff")
    Path("out", name).write_bytes(content.encode())
    pmivec.json(f"train out --field text -o new {SMALL}")
    assert set(PMIVec.load("new").wv.index_to_key) == {"hallo", "welt", "guten", "tag"}


def test_wildcards_that_the_shell_left(pmivec):
    for name in "b[1].txt", "a[1].txt", "dev1.txt", "dev2.txt":
        Path(name).write_text(f"{name[0]} x y\n" * 9)
    facts = pmivec.json(f"train ?[1].txt --held-out dev*.txt -o new {SMALL}")
    assert (facts["corpus_words"], len(facts["held_out_losses"])) == (54, 1)
    assert "*.md" in pmivec.refusal("train *.md -o other")
    assert "'*' is not in the vocabulary" in pmivec.refusal("similar saved *")


def test_unsegmented_text_is_refused_unless_it_is_meant(pmivec):
    Path("zh.txt").write_bytes("我们今天去图书馆看书 明天在家里休息\n".encode() * 9)
    assert "zh.txt has whole clauses" in pmivec.refusal(f"train zh.txt -o new {SMALL}")
    status, _, err = pmivec(f"train zh.txt -o new --tokenized {SMALL}")
    [warning] = err.splitlines()
    assert (status, "needs segmenting" in warning, "tokenizer=" in warning) == (0, True, False)


@pytest.mark.parametrize(
    "line",
    [
        "train a.zip -o new",
        "train a.zip -o new --tokenized",
        "train a.zip -o new --field text",
        "train topics.txt -o new --held-out a.zip",
        "evaluate saved --word-pairs a.zip",
        "evaluate saved --corpus a.zip",
    ],
)
def test_an_archive_is_called_one(pmivec, line):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write("topics.txt")
    assert pmivec.refusal(line) == "pmivec: a.zip is a zip archive, not text: unpack it first"


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cut_checkpoint_is_named_with_a_way_on(pmivec, kept):
    line = f"train topics.txt --checkpoint run {SMALL}"
    pmivec.json(f"{line} -o first")
    Path("run").write_bytes(Path("run").read_bytes()[: int(kept * Path("run").stat().st_size)])
    message = pmivec.refusal(f"{line} -o new --resume")
    assert "run is cut short" in message
    assert "--force in place of --resume" in message
    pmivec.json(f"{line} -o new --force")


@pytest.mark.parametrize("key", [str.encode, lambda word: (word,), lambda word: int(word, 16) / 2])
def test_queries_on_keys_that_are_not_strings(pmivec, model, topics, small, key):
    PMIVec([list(map(key, words)) for words in topics], **small).save("odd")

    def typed(word):
        return word if key is str.encode else str(key(word))

    for command, expected in ("similar", model.wv.most_similar), ("pmi", model.most_associated):
        listed = [line.split()[0] for line in pmivec(f"{command} odd -n 3", typed("a1")).out.splitlines()]
        assert listed == [typed(word) for word, _ in expected("a1", topn=3)]
        assert pmivec.json(f"{command} odd", typed("a1"))["words"]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"id,left,right,hers,his\n1,a1,a2,7,8\n", "with --pair-columns"),
        (b"caf\xe9,a1,7\n", "save it as UTF-8"),
    ],
)
def test_advice_on_a_test_set_needs_no_python(pmivec, content, advice):
    Path("pairs.csv").write_bytes(content)
    message = pmivec.refusal("evaluate saved --word-pairs pairs.csv")
    assert advice in message
    assert "=" not in message


def test_the_columns_of_test_sets_go_by_name_or_place(pmivec):
    Path("pairs.csv").write_text("id,left,right,hers,his\n1,a1,a2,7,8\n2,a1,b2,1,2\n")
    Path("questions.txt").write_text("topic a5 a6 b5 b3\nother a3 a4 b3 b4\n")
    sets = (
        "--word-pairs pairs.csv --pair-columns left,2,his --analogies questions.txt --analogy-columns 1,2,3,4"
    )
    scores = pmivec.json(f"evaluate saved {sets}")["scores"]
    assert scores["pairs.csv, Spearman"]["covered"] == scores["questions.txt, accuracy"]["covered"] == 2


def test_test_sets_from_pandas_and_with_decimal_commas(pmivec):
    frame = pd.DataFrame([(f"a{n}", f"{t}{n + 1}", 7.35 - 5 * (t == "b")) for n in range(9) for t in "ab"])
    frame.to_csv("a.csv")
    frame.to_csv("b.tsv", sep="\t", decimal=",", header=False, index=False)
    scores = pmivec.json("evaluate saved --word-pairs a.csv --word-pairs b.tsv")["scores"]
    assert scores["a.csv, Spearman"] == scores["b.tsv, Spearman"]
    assert scores["a.csv, Spearman"]["covered"] == 18


def test_control_characters_are_spelled_out_in_errors_and_warnings(pmivec):
    name = "a\x1b[2J\n  b.csv"
    assert r"a\x1b[2J\n  b.csv" in pmivec.refusal("train -o new", name)
    Path(name).write_text("left,right,grade\na1,a2,3\n")
    [warning] = pmivec("evaluate saved --word-pairs", name).err.splitlines()
    assert warning.startswith(r"pmivec: warning: a\x1b[2J\n  b.csv: taking")


def test_info_counts_the_text_of_every_update(pmivec, model):
    def size():
        model.save("updated")
        return pmivec("info updated").out.splitlines()[0].split(maxsplit=1)[1]

    for _ in range(2):
        model.build_vocab([["new", "words"]] * 5, update=True)
    assert size() == "7,220 words in 610 sentences"
    model._state = replace(model._state, earlier_text=(0, 0))  # as release 0.1 saved it
    assert size() == "at least 7,220 words"
    model.build_vocab([["new", "words"]] * 5)
    assert size() == "10 words in 5 sentences"


@pytest.mark.parametrize("reader", [RawText, LineSentence])
def test_a_corpus_is_split_as_it_was_for_a_model_from_python(pmivec, topics, small, reader):
    Path("prose.txt").write_text("".join(" ".join(words).capitalize() + ".\n" for words in topics))
    (model := PMIVec(reader("prose.txt"), **small)).save("prose")
    expected = evaluation.evaluate(model.wv, corpus=list(reader("prose.txt"))).to_dict()
    assert pmivec.json("evaluate prose --corpus prose.txt")["scores"] == expected


def test_a_model_with_no_recipe_asks_how_to_split_a_corpus(pmivec, topics):
    Path("prose.txt").write_text("".join(" ".join(words).capitalize() + ".\n" for words in topics))
    assert "--tokenized for white space alone" in pmivec.refusal("evaluate saved --corpus prose.txt")
    told = pmivec.json("evaluate saved --corpus prose.txt --no-tokenized")["scores"]
    assert told == pmivec.json("evaluate saved --corpus topics.txt")["scores"]


def test_a_table_of_events(pmivec):
    rows = [f"{visit},SKU-{visit % 2}00{n},{9 - n}" for n in range(3) for visit in range(9)]
    Path("events.csv").write_text("\n".join(["visit,sku,at", *rows]))
    facts = pmivec.json(f"train events.csv --item sku --session visit --time at -o new {SMALL}")
    assert (facts["corpus_sentences"], facts["settings"]["shuffle"]) == (9, "auto")
    assert pmivec.json("similar new SKU-1001")["words"] == ["SKU-1001"]
    assert "--item needs --session" in pmivec.refusal("train events.csv --item sku -o other")


def test_recent_events_in_a_table_without_a_header(pmivec):
    rows = [f"SKU-{n}::{visit}::2024-01-0{visit + 1}" for n in range(3) for visit in range(9)]
    Path("events.dat").write_text("\n".join(rows))
    facts = pmivec.json(f"train events.dat --item 0 --session 1 --time 2 --since 2024-01-04 -o new {SMALL}")
    assert facts["corpus_sentences"] == 6
    assert "--since needs --time" in pmivec.refusal(
        "train events.dat --item 0 --session 1 --since 5 -o other"
    )


def test_a_full_disk_behind_standard_output_is_named(pmivec, monkeypatch):
    def full(text):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(click, "echo", full)
    assert pmivec.refusal("info saved") == "pmivec: standard output: No space left on device"
