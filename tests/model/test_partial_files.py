"""A file that is written in place is whole, or is refused by its readers, wherever the writer is killed."""

import os
import sys
import tempfile
from itertools import count

import numpy as np
import pytest
from checks import in_child, needs_fork
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from saved import make

from gensim_pmivec import PMIVec, save_facebook_vectors
from gensim_pmivec.comparison import CorpusComparison, compare


def export(format, name="out"):
    return lambda: make.command(f"export model --format {format} -o {name} --force -q")


def load_model(name):
    return PMIVec.load(name).syn1neg


# The file's name, how to write it, and how to read numbers from it.
KINDS = {
    "model": ("out", lambda: PMIVec.load("model").save("out"), load_model),
    "large": ("out", lambda: PMIVec.load("model").save("out", sep_limit=0), load_model),
    "compressed": ("out.gz", lambda: PMIVec.load("model").save("out.gz"), load_model),
    "comparison": (
        "out",
        lambda: CorpusComparison.load("comparison").save("out"),
        lambda name: CorpusComparison.load(name).first.vectors,
    ),
    "text": ("out", export("text"), lambda name: KeyedVectors.load_word2vec_format(name).vectors),
    "binary": (
        "out",
        export("binary"),
        lambda name: KeyedVectors.load_word2vec_format(name, binary=True).vectors,
    ),
    "keyedvectors": ("out", export("keyedvectors"), lambda name: KeyedVectors.load(name).vectors),
    "fasttext": (
        "out",
        lambda: save_facebook_vectors(PMIVec.load("model").subword_vectors(bucket=20), "out"),
        lambda name: load_facebook_vectors(name).vectors,
    ),
    "projector": ("vectors.tsv", export("projector", "."), np.loadtxt),
}


@needs_fork
@pytest.mark.parametrize(
    ("kind", "is_empty"),
    [*((kind, False) for kind in KINDS), ("model", True), ("text", True), ("binary", True)],
)
def test_a_kill_leaves_a_whole_file_or_one_that_is_refused(
    topics, small, tmp_path, monkeypatch, kind, is_empty
):
    name, write, read = KINDS[kind]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "gettempprefix", lambda: name)  # an open temporary file is written in place
    versions = []
    for seed in 1, 2:
        settings = small | {"vector_size": 60, "seed": seed}
        PMIVec(topics[:80], **settings).save("model")
        if kind == "comparison":
            compare(topics[:80], topics[80:160], **settings).save("comparison")
        write()
        versions.append((read(name), (tmp_path / name).read_bytes()))
    (old, old_bytes), (new, _) = versions
    found = []

    def write_until(limit):
        changes, last = count(), [os.pread(file.fileno(), 1 << 20, 0)]

        def die(frame, event, function):
            if event == "c_return" and function.__name__ in ("write", "truncate", "flush", "seek"):
                before, last[0] = last[0], os.pread(file.fileno(), 1 << 20, 0)
                if before != last[0] and next(changes) == limit:
                    os._exit(9)

        sys.setprofile(die)
        write()

    with (tmp_path / name).open("r+b") as file:
        for limit in count():
            (tmp_path / name).write_bytes(b"" if is_empty else old_bytes)
            has_ended = in_child(lambda limit=limit: write_until(limit))
            try:
                numbers = read(name)
            except Exception:  # each reader has errors of its own
                found.append("refused")
            else:
                found.append("new" if np.array_equal(numbers, new) else "old")
                np.testing.assert_array_equal(numbers, new if is_empty or found[-1] == "new" else old)
            if has_ended or limit > 50:
                break
    assert "refused" in found and found[-1] == "new"
