import json
import os
import re
from pathlib import Path

import numpy as np
import pandas
import pytest

from gensim_pmivec import DocumentEncoder, evaluation, workflows

TEXTS = {"a": "The cat\npurrs.", "b": None, "c": "A dog \x1b[2J barks at a cat.", "007": "Shares fell."}
DOCS = "enc docs.csv --field text"


@pytest.fixture
def encoder(pmivec):
    pandas.DataFrame({"id": list(TEXTS), "text": list(TEXTS.values())}).to_csv("docs.csv", index=False)
    assert pmivec.json("fit-encoder docs.csv --field text -o enc/")["dimensions"] == 256
    return DocumentEncoder.load("enc")


def test_fitting_gives_the_encoder_of_python_and_the_help_has_its_defaults(pmivec, encoder):
    assert np.array_equal(encoder.table.vectors, DocumentEncoder(TEXTS.values()).table.vectors)
    shown = dict(re.findall(r"--([\w-]+) N [^[]*\[default:\s+(\d+)\]", pmivec("fit-encoder --help").out))
    assert [shown[name] for name in ("vector-size", "min-count", "max-final-vocab")] == ["256", "1", "250000"]
    pmivec.json("fit-encoder docs.csv --field text -o enc --force --tokenized --bits 8 --vector-size 16")
    assert json.loads(Path("enc/config.json").read_text())["embedding_dtype"] == "int8"
    assert "no word of 'shares'" in pmivec.refusal(f"search {DOCS} shares")
    assert "Shares fell." in pmivec(f"search {DOCS} Shares -n 1").out


def test_encoding_keeps_every_row_and_says_whose_it_is(pmivec, encoder):
    assert pmivec.json(f"encode {DOCS} --id id -o v.npy")["zero_rows"] == 1
    pmivec.json(f"encode {DOCS} --id id -o v.parquet")
    table = pandas.read_parquet("v.parquet")
    assert np.array_equal(np.load("v.npy"), encoder.encode(TEXTS.values()))
    assert np.array_equal(np.stack(table.pop("vector")), np.load("v.npy"))
    rows = [{"id": id, "file": "docs.csv", "line": n} for id, n in zip(TEXTS, [2, 4, 5, 6], strict=True)]
    assert (
        [*map(json.loads, Path("v.rows.jsonl").read_text().splitlines())] == rows == table.to_dict("records")
    )


@pytest.mark.parametrize(
    "name, content, lines",
    [
        ("t.csv", 'text\ncat\n""\n\ndog\n', [2, 3, 5]),
        ("t.csv", "n,text\n1,cat\n,\n\n2,dog\n", [2, 3, 5]),
        ("t.tsv", "n\ttext\n1\tcat\n\t\n2\tdog\n", [2, 3, 4]),
        ("t.jsonl", '{"text": "cat"}\n\n{}\n{"text": "dog"}\n', [1, 3, 4]),
    ],
)
def test_an_empty_row_is_a_row_and_a_blank_line_is_not(pmivec, encoder, name, content, lines):
    Path(name).write_text(content)
    pmivec.json(f"encode enc {name} --field text -o v.npy")
    assert np.array_equal(np.load("v.npy"), encoder.encode(["cat", "", "dog"]))
    assert pandas.read_json("v.rows.jsonl", lines=True)["line"].tolist() == lines


def test_search_prints_safe_lines_and_names_an_unknown_query(pmivec, encoder):
    status, out, err = pmivec(f"search {DOCS} -n 1 purrs barks zebra")
    assert status == 0
    assert re.search(r"purrs\n1  0\.\d{3}  docs.csv:2  The cat purrs.\n", out)
    assert r"A dog \x1b[2J barks" in out
    assert "no word of 'zebra'" in err
    assert re.fullmatch(r"1  \S+  007  Shares fell.\n", pmivec(f"search {DOCS} --id id -n 1 shares").out)


def test_search_in_blocks_finds_what_one_search_does(encoder):
    texts = ["a cat", "fell"] * 9000 + ["dog", "dog barks"]
    texts[5] = "dog dog barks"
    Path("many.txt").write_text("\n".join(texts))
    [found] = workflows.search_documents(encoder, "many.txt", ["dog"], topn=3)
    assert [each["line"] - 1 for each in found] == [
        place for place, _ in encoder.search(["dog"], texts, 3)[0]
    ]
    assert [each["start"] for each in found] == ["dog", "dog dog barks", "dog barks"]


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="needs /dev/fd")
@pytest.mark.parametrize(
    "line", ["search enc {} cat --id id", "encode enc {} -o v.npy", "fit-encoder {} -o e"]
)
def test_a_pipe_is_read(pmivec, encoder, line):
    reading, writing = os.pipe()
    os.write(writing, Path("docs.csv").read_bytes())
    os.close(writing)
    pmivec.json(line.format(f"/dev/fd/{reading}"), "--field", "text", "--format", "csv")
    os.close(reading)


def test_search_is_scored_as_in_python(pmivec, encoder):
    Path("q.jsonl").write_text('{"n": 1, "q": "cat"}\n{"n": 2, "q": "shares"}\n')
    Path("qrels").write_text("1 0 c 2\n1 0 a 1\n2 0 007 1\n")
    line = f"evaluate-search {DOCS} --id id --queries q.jsonl --query-field q --query-id n --qrels qrels"
    expected = evaluation.document_search(encoder, TEXTS, {1: "cat", 2: "shares"}, "qrels")
    assert pmivec.json(line)["scores"] == expected.to_dict()
    for row, message in ("a,cat\n", "'a' is used twice"), (",cat\n", "docs.csv:2 has a text, but no id"):
        Path("docs.csv").write_text(f"id,text\n{row}a,dog\n")
        assert message in pmivec.refusal(line)


@pytest.mark.parametrize(
    "line, message",
    [
        ("fit-encoder docs.csv --field wrong -o enc", "--force"),
        ("fit-encoder docs.csv --field wrong -o docs.csv --force", "that is a file"),
        ("fit-encoder docs.csv --field wrong -o . --force", "holds an input"),
        ("fit-encoder docs.csv --field wrong -o no/enc", "there is no folder"),
        ("encode enc docs.csv --field wrong -o v.csv", ".npy or .parquet"),
        ("encode enc v.rows.jsonl --field text -o v.npy --force", "also an input"),
        ("encode enc docs.csv --field wrong -o v.npy", "v.rows.jsonl exists"),
        ("encode enc docs.csv --field id -o w.npy", "no record has a word"),
        ("search enc docs.csv v.rows.jsonl cat", "is a file"),
        ("search saved docs.csv cat", "an encoder is a folder"),
        ("similar enc cat", "is an encoder"),
        ("info enc/", "is an encoder"),
        ("train docs.csv --field text -o m --start-from enc", "is an encoder"),
    ],
)
def test_mistakes_are_named_and_write_nothing(pmivec, encoder, line, message):
    Path("v.rows.jsonl").write_text('{"text": "cat"}\n')
    Path("docs.csv").write_text("id,text\nx,cat\n")
    before = sorted(Path().rglob("*"))
    assert message in pmivec.refusal(line)
    assert sorted(Path().rglob("*")) == before


def test_a_folder_of_notes_is_searched_by_file(pmivec):
    Path("notes").mkdir()
    Path("notes/cats.md").write_text("The cat\npurrs.\n\nIt sleeps.\n")
    Path("notes/shares.md").write_text("Shares\nfell.\n")
    pmivec.json("fit-encoder notes --whole-files -o enc")
    [query] = pmivec.json("search enc notes --whole-files sleeps")["queries"]
    assert [result["start"] for result in query["results"]] == ["The cat purrs. It sleeps.", "Shares fell."]
