"""URLs: their secrets reach the server and nothing else, and a transport's failure is never silent."""

import logging
import os
import sys
import threading
import traceback
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from checks import assert_same
from gensim.models import Word2Vec
from gensim.models.word2vec import LineSentence
from hypothesis import given
from hypothesis import strategies as st

from gensim_pmivec import PMIVec, RawText, comparison, evaluation
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec.callbacks import Checkpoint

SMALL = "--vector-size 4 --min-count 1 --workers 1 --epochs 1 -q"
HIDDEN = "hunter" + "2"  # in two parts, since a traceback quotes the lines of this file


class Signed(SimpleHTTPRequestHandler):
    def do_GET(self):
        super().do_GET() if HIDDEN in self.path else self.send_error(403)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def url(pmivec, monkeypatch, caplog):
    """From the name of a file in the command's folder to its URL, with a password and a signature."""
    pytest.importorskip("requests")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    caplog.set_level(logging.DEBUG)
    Path("pairs.csv").write_text("word1,word2,score\na1,a2,9\na1,b1,1\nc1,c2,8\n")
    Path("bad.txt").write_bytes(b"caf\xe9 x\n")
    Path("empty.txt").touch()
    with HTTPServer(("127.0.0.1", 0), partial(Signed, directory=str(Path.cwd()))) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield lambda name: f"http://ann:{HIDDEN}@127.0.0.1:{server.server_port}/{name}?sig=a/b{HIDDEN}"
        server.shutdown()


@pytest.mark.parametrize(
    "line",
    [
        f"compare @topics.txt @topics.txt -o out {SMALL}",
        f"train @topics.txt --held-out @topics.txt -o out --checkpoint run --json {SMALL}",
        "report @saved -o out --corpus @topics.txt --word-pairs @pairs.csv",
        "evaluate @saved --word-pairs @pairs.csv --json",
        "info @saved --json",
        "export @saved --format keyedvectors -o out",
        "! train @bad.txt -o out",
        "! train @absent.txt -o out",
        "! train @pairs.csv -o out",
        "! train topics.txt -o @out",
        "! info @topics.txt",
        "! info saved @extra",
    ],
)
def test_the_command_keeps_no_secret_of_a_url(pmivec, url, caplog, line):
    arguments = [url(each[1:]) if each[0] == "@" else each for each in line.removeprefix("! ").split()]
    status, out, err = pmivec("", *arguments)
    assert bool(status) == line.startswith("!"), err
    assert HIDDEN not in out + err + caplog.text
    assert not [file for file in Path().iterdir() if HIDDEN.encode() in file.read_bytes()]


@pytest.mark.parametrize("name", ["absent.txt", "bad.txt", "empty.txt"])
def test_no_error_or_its_cause_holds_a_secret(url, model, caplog, name):
    for use in [
        PMIVec,
        PMIVec.load,
        model.save,
        lambda path: PMIVec(corpus_file=path),
        lambda path: PMIVec(LineSentence(path)),
        lambda path: PMIVec(RawText(path, format="csv", field="text")),
        lambda path: comparison.compare(path, path),
        lambda path: evaluation.corpus_pmi(path, ["a1"]),
        evaluation.read_word_pairs,
        evaluation.read_analogies,
        evaluation.read_labelled_sentences,
    ]:
        with pytest.raises(Exception) as caught:
            use(url(name))
        assert HIDDEN not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_a_model_from_a_url_is_saved_without_its_secrets(url, model):
    model.save("large", sep_limit=0)
    model.save("packed.gz")
    for loaded in PMIVec.load(url("large")), Word2Vec.load(url("large")), PMIVec.load(url("packed.gz")):
        assert_same(loaded, model)
        loaded.save("again")
        assert HIDDEN.encode() not in Path("again").read_bytes()


@given(st.text("a1/@:?#+= '", max_size=9), st.sampled_from(["ftp://ann:x{}@host/a", "s3://key:x{}@bucket/a"]))
def test_a_password_may_hold_any_sign(password, form):
    assert redact_url(form.format(password)) == form.partition("//")[0] + "//***@" + form.partition("@")[2]


def test_a_remote_checkpoint_is_not_wiped_unasked(url, topics, small):
    with pytest.raises(FileExistsError, match=r"saved\?\*\*\* exists"):
        PMIVec(topics, callbacks=[Checkpoint(url("saved"))], **small)


def test_azure_is_refused_at_once_with_a_way_on(model):
    for use in Checkpoint, RawText, model.save, PMIVec.load, lambda path: PMIVec(corpus_file=path):
        with pytest.raises(ValueError, match="https URL"):
            use("azure://container/blob")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
def test_a_failure_of_hdfs_is_an_error(model, tmp_path, monkeypatch):
    (tmp_path / "hdfs").write_text('#!/bin/sh\n[ "$2" = -put ] && wc -c || echo half\nexit 1\n')
    (tmp_path / "hdfs").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    for use in model.save, lambda path: list(RawText(path)):
        with pytest.raises(OSError, match=r"cannot (read|write) hdfs:///m"):
            use("hdfs:///m")
